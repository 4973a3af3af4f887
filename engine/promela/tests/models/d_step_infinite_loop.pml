// expect: 1 states, 0 transitions
// expect: endless_atomic on line 5
/* a loop that never leaves a d_step must not hang the checker */
bit x;
active proctype P() { d_step { do :: x = 1 - x od; skip } }
