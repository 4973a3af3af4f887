// expect: 15:9 warning macro_redefined: this replaces an earlier definition of `N`
// expect:   14:9 the earlier definition
// expect:   help: to make this one a default, put it under `#ifndef N`
// expect: 16:2 error directive: `#DEFINE` is not a directive
// expect:   help: did you mean `define`?
// expect: 17:10 error missing_file: cannot find the included file `no_such_file.h`
// expect:   help: put it beside this file, or give its folder with -I
// expect: 18:2 error directive: expected a value in this condition
// expect: 20:2 error directive: this `#else` has no `#if`
// expect: 21:2 error user: #error too small
// expect: 22:2 error unclosed: this conditional has no `#endif`
// expect: 23:1 error unclosed: this comment is never closed
// expect:   help: end it with `*/`
#define N 1
#define N 2
#DEFINE M 3
#include "no_such_file.h"
#if N +
#endif
#else
#error too small
#ifdef N
/* never closed
