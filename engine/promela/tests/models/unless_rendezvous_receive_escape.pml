// expect: 9 states, 8 transitions
// expect: assertion on line 7
/* a rendezvous receive in an escape does not pre-empt the receiver's own local steps */
chan c = [0] of { bit };
byte took;
active proctype S() { end: c!0 }
active proctype R() { { took = 1 } unless { c?0 -> took = 2 }; assert(took == 2) }
