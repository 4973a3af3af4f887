// expect: 6 states, 5 transitions
/* when sender and receiver escapes favour different channels, the sender's escape decides */
chan a = [0] of { bit }; chan b = [0] of { bit };
byte took;
active proctype S() { { a!0 } unless { b!0 } }
active proctype R() { { b?0 -> took = 2 } unless { a?0 -> took = 1 }; assert(took == 2) }
