// expect: 3 states, 2 transitions
// expect: d_step_blocks on line 5
/* a d_step may wait on its first statement, but blocking on a later one is an error */
byte x;
active proctype P() { d_step { x == 1; x = 2; x == 3; x = 4 } }
active proctype Q() { x = 1 }
