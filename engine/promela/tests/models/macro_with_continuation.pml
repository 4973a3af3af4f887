// expect: 6 states, 5 transitions
/* function macros expand as text across backslash line ends, with ## pasting */
#define SWAP(a, b) tmp = a; \
                   a = b;   \
                   b = tmp
#define VAR(n) v##n
#define SUM(a, b) a + b
byte v1 = 1, v2 = 2, tmp;
active proctype P() { SWAP(VAR(1), VAR(2)); assert(v1 == 2 && SUM(1, 2) * 2 == 5) }
