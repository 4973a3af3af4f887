// expect: 3 states, 2 transitions
/* names count down within one mtype declaration, and a later declaration takes the higher numbers */
mtype = { a, b, c };
mtype = { d, e };
mtype unset;
active proctype P() { assert(c == 1 && b == 2 && a == 3 && e == 4 && d == 5 && unset == 0) }
