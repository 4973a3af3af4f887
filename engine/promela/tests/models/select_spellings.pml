// expect: 303 states, 308 transitions
/* only a select with two plain numbers and a name without an underscore, outside inlines, is one step */
byte a, b_c;
inline pick() { select (a : 1 .. 2) }
active proctype P() { select (a : 1..2); select (b_c : 1 .. 2); select (a : 1 .. 1 + 1); pick(); select (a : 0 .. 33) }
