// expect: 5 states, 4 transitions
/* right shift keeps the sign, bytes widen before shifting, and + binds tighter than a shift */
int neg = -8, one = 1, r; byte y = 128;
active proctype P() {
  assert(neg >> 1 == -4 && y << 1 == 256 && one << 1 + 1 == 4);
  r = one << 31; assert(r < 0)
}
