// expect: 5 states, 4 transitions
/* an else that opens an escape waits for the other options, though SPIN's verifier always takes it too */
byte x;
active proctype P() { { x = 1 } unless { if :: x == 0 -> x = 2 :: else -> x = 3 fi }; assert(x == 2) }
