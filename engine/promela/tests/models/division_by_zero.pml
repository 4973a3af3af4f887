// expect: 1 states, 0 transitions
// expect: division_by_zero on line 5
/* dividing by a variable that holds zero must be reported as a model error */
byte d, r;
active proctype P() { r = 6 / d; assert(r != 99) }
