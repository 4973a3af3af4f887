// expect: 4 states, 3 transitions
/* an option that cannot block makes a d_step executable, though SPIN's verifier looks only at the conditions */
byte x;
active proctype P() { d_step { if :: x > 1 :: x = 1 fi }; assert(x == 1) }
