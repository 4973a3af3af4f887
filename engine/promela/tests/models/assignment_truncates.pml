// expect: 14:7 warning truncation: 3 does not fit `b`, and becomes 1
// expect:   help: it holds 0 to 1
// expect: 14:14 warning truncation: 2 does not fit `f`, and becomes 0
// expect:   help: it holds 0 to 1
// expect: 16:7 warning truncation: -1 does not fit `y`, and becomes 255
// expect:   help: it holds 0 to 255
// expect: 16:15 warning truncation: -1 does not fit `u`, and becomes 7
// expect:   help: it holds 0 to 7
// expect: 12 states, 11 transitions
/* a stored value keeps only its low bits (bool too), while expressions are computed as int */
bit b; bool f; byte y = 255; short s = 32767; unsigned u : 3 = 7;
active proctype P() {
  assert(y + 1 == 256);
  b = 3; f = 2; y++; s++; u = u + 2;
  assert(b == 1 && f == 0 && y == 0 && s == -32768 && u == 1);
  y = -1; u = -1;
  assert(y == 255 && u == 7)
}
