// expect: 4 states, 3 transitions
/* an inline argument is pasted without brackets, so operator precedence reaches into it */
byte r;
inline twice(e) { r = e * 2 }
active proctype P() { twice(1 + 2); assert(r == 5) }
