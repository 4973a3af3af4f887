// expect: 7 states, 8 transitions
/* jumping into the middle of an atomic sequence makes the rest of it exclusive */
byte x;
active proctype A() { goto mid; atomic { x = 9; mid: x = 1; x = 2; x = 0 } }
active proctype Spy() { assert(x == 0) }
