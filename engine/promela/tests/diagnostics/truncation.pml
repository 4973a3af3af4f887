// expect: 11:10 warning truncation: 256 does not fit `x`, and becomes 0
// expect:   help: it holds 0 to 255
// expect: 14:7 warning truncation: this value may not fit `x`, which would keep only its low bits
// expect:   help: it holds 0 to 255
// expect: 14:16 warning truncation: this value may not fit `b`, which would keep only its low bits
// expect:   help: it holds 0 to 1
// expect: 14:21 warning truncation: 300 does not fit `c`, and becomes 44
// expect:   help: it holds 0 to 255
// expect: 15 states, 14 transitions
int big; short s; bit flags[2]; chan c = [1] of { byte };
byte x = 256;
active proctype P() {
  bool b;
  x = big; b = x; c!300;
  x++; x = x + 1; x = x * 2 - 1; x = big % 10; x = big & 255; x = s >> 8; x = _pid; b = flags[0]; b = !x; b = 1 - b
}
