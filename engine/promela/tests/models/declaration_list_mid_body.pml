// expect: 6 states, 5 transitions
/* a declaration list after the first statement costs one step per variable */
active proctype S() { skip; byte a, b = 2; assert(b == 2 && a == 0) }
