// expect: 12:17 error recursive_inline: the inline `loop` calls itself
// expect:   14:17 in this call of the inline `loop`
// expect:   help: use a loop, or `run` a process
// expect: 14:8 error argument_count: the inline `f` takes 1 argument, but is given 2
// expect:   11:8 it is defined here
// expect: 14:29 error argument_count: `W` takes 1 argument, but is given 2
// expect:   13:10 it is declared here
// expect: 14:42 warning argument_count: `W` takes 1 argument, but is given 0
// expect:   13:10 it is declared here
// expect:   help: the others are 0
inline f(a) { skip }
inline loop() { loop() }
proctype W(byte a) { skip }
init { f(1, 2); loop(); run W(1, 2); run W() }
