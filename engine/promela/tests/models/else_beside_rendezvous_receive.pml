// expect: 10 states, 9 transitions
// expect: assertion on line 7
/* else next to a rendezvous receive can be taken even though a sender is waiting */
chan c = [0] of { bit };
byte took;
active proctype S() { end: c!1 }
active proctype R() { if :: c?_ -> took = 1 :: else -> took = 2 fi; assert(took == 1) }
