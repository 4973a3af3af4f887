// expect: 1 states, 0 transitions
// expect: array_index on line 5
/* an index equal to the array length is an error, even in a read */
byte a[2], i = 2, r;
active proctype P() { r = a[i] }
