// expect: 8 states, 9 transitions
// expect: assertion on line 7
/* after a rendezvous send to a plain receiver the sender's atomic sequence is interruptible */
chan c = [0] of { bit };
byte x;
active proctype S() { atomic { c!0; x = 1 } }
active proctype R() { c?0; assert(x == 1) }
