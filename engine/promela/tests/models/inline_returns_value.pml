// expect: 5 states, 4 transitions
/* return in an inline assigns to the variable that the call is assigned to */
inline larger(a, b) { if :: a > b -> return a :: else -> return b fi }
active proctype P() { byte m; m = larger(3, 7); assert(m == 7) }
