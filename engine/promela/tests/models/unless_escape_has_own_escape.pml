// expect: 4 states, 3 transitions
/* the first statement of an escape is pre-empted by an escape of its own */
byte x;
active proctype P() { { x = 1 } unless { { x = 2 } unless { x = 3 } }; assert(x == 3) }
