// expect: 4 states, 3 transitions
/* inside d_step a choice always goes to the first executable option */
byte x;
active proctype P() {
  d_step { x = 9; if :: x < 5 -> x = 1 :: x = 2 :: x = 3 fi };
  assert(x == 2)
}
