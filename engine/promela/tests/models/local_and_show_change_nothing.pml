// expect: 13 states, 18 transitions
/* the local and show prefixes do not change the unreduced state space */
local byte a; show byte b;
active proctype P() { a = 1; b = a; assert(b == 1) }
active proctype Q() { assert(b <= 1) }
