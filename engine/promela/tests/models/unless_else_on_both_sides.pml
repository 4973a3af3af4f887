// expect: 5 states, 4 transitions
/* an escape that opens with an else is always executable, so it pre-empts an else of the main sequence */
byte x;
active proctype P() { { if :: x > 0 :: else -> x = 1 fi } unless { if :: x > 0 :: else -> x = 2 fi }; assert(x == 2) }
