// expect: 9 states, 8 transitions
/* each expansion of an inline gets its own copy of a variable declared in its body */
byte sum;
inline add(v) { byte t = 1; t = t + v; sum = sum + t }
active proctype P() { add(2); add(3); assert(sum == 7) }
