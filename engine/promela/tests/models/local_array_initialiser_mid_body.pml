// expect: 5 states, 4 transitions
/* an array declared after the first statement must have all its elements initialised */
active proctype P() { skip; byte a[3] = 7; assert(a[0] == 7 && a[2] == 7) }
