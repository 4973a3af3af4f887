// expect: 2 states, 1 transitions
// expect: invalid_end_state
/* a finished process whose provided clause is false is not removed */
byte x;
active proctype W() { _nr_pr == 1 }
active proctype P() provided (x == 0) { x = 1 }
