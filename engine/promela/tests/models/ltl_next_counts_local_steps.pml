// expect: 7 states, 8 transitions
/* X counts every step, local ones too, so partial-order reduction must be off for it */
byte x;
active proctype G() { x = 1 }
active proctype L() { byte t; t = 1 }
ltl still_zero { X (x == 0) }
ltl one_by_third { X X X (x == 1) }
