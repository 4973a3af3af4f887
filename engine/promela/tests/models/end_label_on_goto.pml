// expect: 3 states, 2 transitions
// expect: invalid_end_state
/* an end label on a goto keeps that goto as a step and does not mark its target */
bool go;
active proctype P() { skip; end: goto wait; wait: go }
