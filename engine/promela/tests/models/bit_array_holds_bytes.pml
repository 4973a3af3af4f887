// expect: 4 states, 3 transitions
/* the verifier stores elements of a bit array as bytes, so they are not cut to one bit */
bit a[2];
active proctype P() { a[0] = 2; assert(a[0] == 2) }
