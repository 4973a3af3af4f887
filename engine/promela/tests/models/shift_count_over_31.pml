// expect: 4 states, 3 transitions
/* a shift count above 31 is undefined in C; on x86-64 SPIN uses it modulo 32 */
int one = 1, n = 33, r;
active proctype P() { r = one << n; assert(r == 2) }
