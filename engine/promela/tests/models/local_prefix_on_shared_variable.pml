// expect: 12 states, 13 transitions
// expect: assertion on line 6
/* local on a variable that is really shared lets reduction skip the failing order */
local byte a;
active proctype Q() { a = 1 }
active proctype P() { assert(a == 0); a = 0 }
