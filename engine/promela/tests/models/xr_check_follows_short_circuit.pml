// expect: 3 states, 2 transitions
/* a channel that a condition does not get as far as testing is not checked against xr */
chan c[2] = [1] of { bit };
active proctype Owner() { chan mine = c[0]; xr mine; end: mine?_ }
active proctype Other() { byte i = 2; assert(i >= 2 || len(c[i]) == 0) }
