// expect: 5:38 error undeclared_name: `t` is not declared
// expect:   4:22 this one is known only up to the end of its block or inline
/* a variable declared in an inline is out of scope after the call */
inline make() { byte t = 1; t++ }
active proctype P() { make(); assert(t == 2) }
