// expect: 3 states, 2 transitions
// expect: invalid_end_state
/* a provided clause is tested before every step, so it can freeze a process in mid-body */
byte x;
active proctype P() provided (x < 2) { x++; x++; assert(false) }
