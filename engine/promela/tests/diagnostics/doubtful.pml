// expect: 8:20 warning not_constant: the length of an array is fixed at 2, the first value of this variable
// expect: 9:60 warning ignored: the format has no `%d` for this value
// expect: 9:69 warning field_count: the messages of `c` have 2 fields, but this one has 1
// expect: 10:15 warning unreachable_label: no process ever waits at `guard`, so this is always false
// expect:   help: if the label is on the first statement of an option, put it before the `if` or `do`
// expect: 3 states, 2 transitions
chan c = [1] of { byte, byte };
byte n = 2; byte a[n];
active proctype P() { if :: guard: n > 0 fi; printf("n\n", n); end: c?n }
ltl p { [] !P@guard }
