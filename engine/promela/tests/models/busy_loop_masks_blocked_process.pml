// expect: 2 states, 2 transitions
/* a process stuck for ever is no invalid end state while another keeps looping */
bool never_set; bit tick;
active proctype Clock() { do :: tick = !tick od }
active proctype Stuck() { never_set }
