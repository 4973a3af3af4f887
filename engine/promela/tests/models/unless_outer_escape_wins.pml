// expect: 6 states, 5 transitions
/* an executable escape pre-empts the main sequence, and the outermost escape pre-empts inner ones */
byte x, took;
active proctype P() {
  { { x = 1; took = 1 } unless { x == 1 -> took = 2 } } unless { x == 1 -> took = 3 };
  assert(took == 3)
}
