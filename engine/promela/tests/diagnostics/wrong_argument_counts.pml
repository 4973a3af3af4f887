// expect: 3:15 error argument_count: the macro `ADD` takes 2 arguments, but is given 1
#define ADD(a, b) a + b
init { assert(ADD(1)) }
