// expect: 5 states, 4 transitions
/* int arithmetic wraps at 32 bits without an error */
int big = 2147483647, k = 65536;
active proctype P() { big++; k = k * k; assert(big == -2147483647 - 1 && k == 0) }
