// expect: 8 states, 7 transitions
/* ?< > and ??< > assign the variables but leave the message in the channel */
chan c = [2] of { byte, byte };
active proctype P() {
  byte v;
  c!1, 5; c!2, 6;
  c?<1, v>; assert(v == 5);
  c??<2, v>; assert(v == 6 && len(c) == 2)
}
