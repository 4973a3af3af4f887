// expect: 4 states, 3 transitions
/* a choice that opens a d_step is also resolved to its first executable option */
byte x;
active proctype P() { d_step { if :: x = 1 :: x = 2 fi }; assert(x == 1) }
