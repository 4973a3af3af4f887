// expect: 17 states, 16 transitions
/* for re-reads its upper bound on every round and leaves the counter one past it */
byte i, hi = 2, n;
active proctype P() { for (i : 1 .. hi) { hi = 3; n++ }; assert(n == 3 && i == 4) }
