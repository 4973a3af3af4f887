// expect: 10 states, 9 transitions
/* select over a small constant range is one choice, so no other value is ever visible */
byte v = 9;
active proctype P() { select (v : 1 .. 3); assert(v >= 1 && v <= 3) }
ltl no_pass_through { [] (v == 1 -> [] (v == 1)) }
