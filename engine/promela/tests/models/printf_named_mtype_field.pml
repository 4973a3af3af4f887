// expect: 4 states, 3 transitions
/* %e prints the name from the named mtype set its argument belongs to */
mtype = { yes, no };
mtype:coin = { heads, tails };
typedef Toss { mtype:coin side }
active proctype P() { Toss t; t.side = tails; printf("%e\n", t.side) }
