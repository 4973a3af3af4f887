// expect: 3 states, 2 transitions
/* / rounds toward zero and % takes the sign of its left operand */
int m = -7, p = 7, two = 2;
active proctype P() { assert(m / two == -3 && m % two == -1 && p / -two == -3 && p % -two == 1) }
