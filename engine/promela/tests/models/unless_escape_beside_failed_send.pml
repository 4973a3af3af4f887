// expect: 4 states, 3 transitions
/* one executable option of an escape is enough, though SPIN's verifier forgets it when a send beside it fails */
chan c = [0] of { bit };
byte x;
active proctype P() { { x = 1 } unless { if :: c!1 :: x = 2 fi }; assert(x == 2) }
