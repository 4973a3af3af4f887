// expect: 8:25 error undeclared_name: `step` is not declared
// expect:   9:18 in this call of the macro `BUMP`
// expect:   10:18 in this call of the macro `TWICE`
// expect:   11:31 in this call of the inline `work`
// expect:   help: a name must be declared before it is used
// expect: 11:45 error undeclared_name: `z` is not declared
// expect:   help: a name must be declared before it is used
#define BUMP(v) v = v + step
#define TWICE(v) BUMP(v); BUMP(v)
inline work(n) { TWICE(n) }
active proctype P() { byte x; work(x); work(z) }
