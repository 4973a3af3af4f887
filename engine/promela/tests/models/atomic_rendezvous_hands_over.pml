// expect: 12 states, 16 transitions
/* a rendezvous from one atomic sequence into another passes exclusivity to the receiver */
chan c = [0] of { bit };
byte x, y;
active proctype S() { atomic { x = 1; c!0; assert(y == 2) } }
active proctype R() { atomic { c?0; y = 1; y = 2; x = 0 } }
active proctype Spy() { assert(x == 0 && y != 1) }
