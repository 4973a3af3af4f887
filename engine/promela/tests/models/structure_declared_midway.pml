// expect: 13 states, 12 transitions
/* a structure declared after the first statement costs a step, but gets its values only once */
typedef T { byte v = 1 }
active proctype P() { byte n; do :: n < 2 -> T t; t.v++; n++; assert(t.v == n + 1) :: else -> break od }
