// expect: 14 states, 13 transitions
/* for (i in arr) runs over the indexes when the elements are structures */
typedef Seat { bit taken }
Seat row[3];
active proctype P() { byte i, n; for (i in row) { n++ }; assert(n == 3) }
