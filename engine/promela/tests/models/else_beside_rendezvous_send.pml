// expect: 8 states, 9 transitions
/* else next to a rendezvous send is taken only when no receiver is ready */
chan c = [0] of { bit };
byte took;
active proctype S() { if :: c!1 -> took = 1 :: else -> took = 2 fi; assert(took == 1) }
active proctype R() { end: c?_ }
