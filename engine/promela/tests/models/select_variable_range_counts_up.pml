// expect: 15 states, 14 transitions
/* select with a variable bound counts up step by step, and other processes and claims see each value */
byte v = 9, hi = 3;
active proctype P() { select (v : 1 .. hi); assert(v >= 1 && v <= 3) }
ltl no_pass_through { [] (v == 1 -> [] (v == 1)) }
