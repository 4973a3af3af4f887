// expect: 8 states, 10 transitions
/* run yields the new pid inside an expression, and active and init processes are numbered in source order */
proctype W() { end: false }
active proctype First() { assert(_pid == 0) }
init { byte v; assert(_pid == 1); v = 10 + (run W()); assert(v == 12) }
