// expect: 8 states, 7 transitions
/* ?[ ] tests only the head message, removes nothing and assigns nothing */
chan c = [2] of { byte, byte };
active proctype P() {
  byte v = 9;
  c!1, 5; c!2, 6;
  assert(c?[1, v]); assert(!(c?[2, v])); assert(c??[2, v]);
  assert(v == 9 && len(c) == 2)
}
