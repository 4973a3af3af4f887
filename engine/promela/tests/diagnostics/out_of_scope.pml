// expect: 11:16 error undeclared_name: `t` is not declared
// expect:   9:22 this one is known only up to the end of its block or inline
// expect: 11:21 error undeclared_name: `mine` is not declared
// expect:   10:21 this one is local to `Q`
// expect: 11:29 error undeclared_name: `Q` is not declared
// expect:   help: it is a process type: start one with `run Q(...)`
// expect: 11:34 error undeclared_name: `later` is not declared
// expect:   help: a name must be declared before it is used
inline make() { byte t = 1; t++ }
proctype Q() { byte mine; mine++ }
init { make(); t++; mine++; Q++; later++ }
byte later;
