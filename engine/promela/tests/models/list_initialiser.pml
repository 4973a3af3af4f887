// expect: 3 states, 2 transitions
/* the last value of a list fills the rest of the array, in every element of an array of structures too */
typedef T { byte v[3] = { 0, 5 } }
T t[2]; byte a[4] = { 1, 0, 2 };
active proctype P() { assert(a[0] == 1 && a[1] == 0 && a[3] == 2 && t[1].v[0] == 0 && t[1].v[1] == 5 && t[0].v[2] == 5) }
