// expect: 21:16 error redeclared: `ack` is already declared
// expect:   21:11 the earlier declaration
// expect:   help: rename one of them
// expect: 22:19 error redeclared: `t` is already declared
// expect:   23:27 in this call of the inline `f`
// expect:   23:24 the earlier declaration
// expect:   help: rename one of them
// expect: 23:21 error redeclared: `x` is already declared
// expect:   20:6 the earlier declaration
// expect:   help: rename one of them
// expect: 23:44 error redeclared: `here` is already declared
// expect:   23:32 the earlier declaration
// expect:   help: rename one of them
// expect: 24:17 error redeclared: `P` is already declared
// expect:   23:10 the earlier declaration
// expect:   help: rename one of them
// expect: 26:5 error redeclared: `safe` is already declared
// expect:   25:5 the earlier declaration
// expect:   help: rename one of them
byte x;
mtype = { ack, ack };
inline f() { byte t; t++ }
proctype P() { byte x, t; f(); here: skip; here: skip }
active proctype P() { skip }
ltl safe { true }
ltl safe { false }
