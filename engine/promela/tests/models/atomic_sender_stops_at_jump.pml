// expect: 6 states, 6 transitions
/* a rendezvous sender that loses control stands at the jump that ends its atomic sequence */
chan c = [0] of { bit };
byte x;
active proctype S() { atomic { if :: c!1 :: c!0 fi }; atomic { c!1; goto out }; x = 5; out: x++ }
active proctype R() { end: do :: c?_ od }
