// expect: 4:43 error undeclared_name: `N` is not declared
// expect:   help: if `N` is a macro, put spaces around the `..`, or it is not expanded
#define N 3
active proctype P() { byte i; for (i : 1..N) { skip } }
