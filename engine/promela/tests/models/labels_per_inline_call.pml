// expect: 13 states, 12 transitions
/* each call of an inline has its own labels, even in inner blocks, where SPIN jumps into the last call */
byte x;
inline count_to(n) { skip; atomic { skip; top: x++ }; if :: x < n -> goto top :: else fi }
active proctype P() { count_to(2); count_to(4); assert(x == 4) }
