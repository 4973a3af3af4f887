// expect: 2 states, 1 transitions
// expect: d_step_blocks on line 7
/* in a d_step a nested choice lends its guards to the outer one, and there is no way back once one is taken */
byte x;
active proctype P() {
  d_step { skip; if :: if :: x > 0 fi :: x = 1 fi };
  d_step { skip; if :: if :: x = 2 fi; x > 2 :: x = 3 fi }
}
