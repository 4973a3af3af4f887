// expect: 5 states, 4 transitions
/* an escape can fire between the statements of an atomic sequence but not inside a d_step */
byte x, y;
active proctype P() {
  { atomic { x = 1; x = 2 } } unless { x == 1 };
  { d_step { y = 1; y = 2 } } unless { y == 1 };
  assert(x == 1 && y == 2)
}
