// expect: 19:20 error type: `unsigned` needs a width
// expect:   help: write `unsigned x : 3`; in a message, use `byte`, `short` or `int`
// expect: 19:45 error out_of_range: the width of an `unsigned` must be from 1 to 31, but is 40
// expect: 21:17 error type: a parameter cannot be an array, or a structure that holds one
// expect: 22:8 error type: `a` is an array, and needs an index
// expect:   help: write `a[0]` for its first element
// expect: 22:15 error type: `x` is not an array
// expect: 22:27 error type: `x` is not a structure, so it has no fields
// expect: 22:34 error type: `t` is a structure, not a single value
// expect:   help: name a field, as in `t.a`
// expect: 22:41 error type: `x` is not a channel
// expect: 22:46 error type: `ack` is an `mtype` name, not a variable
// expect: 22:59 error type: `_` can be written, but not read
// expect: 22:62 error type: `_pid` is predefined, and cannot be used here
// expect: 22:79 error not_constant: the length of an array must be a constant
// expect:   help: name a constant with `#define`
// expect: 22:85 error out_of_range: the length of an array must be at least 1, but is 0
typedef T { byte a }
byte a[2], x; T t; unsigned u; unsigned w : 40;
mtype = { ack };
proctype W(byte list[2]) { skip }
init { a = 1; x[1] = 1; x.a = 1; t = 1; x!1; ack = 1; x = _; _pid = 1; byte b[x], c[0] }
