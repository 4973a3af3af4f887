// expect: 3 states, 3 transitions
/* two paths through one atomic sequence are two transitions even when they end in the same state */
byte x;
active proctype S() { atomic { skip; if :: x = 1 :: x = 1 fi; x = 2; x = 3 } }
