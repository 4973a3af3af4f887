// expect: 4 states, 3 transitions
/* the outer escape wins over one that opens a block, where SPIN's verifier takes both */
byte x;
active proctype P() { { { { x = 1 } unless { x = 2 } } } unless { x = 3 }; assert(x == 3) }
