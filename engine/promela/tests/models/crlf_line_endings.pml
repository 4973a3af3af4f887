// expect: 5 states, 4 transitions
/* CRLF line ends work as separators, after // comments and after a continuation backslash */
#define TWO 1 + \
  1
byte x // counter
active proctype P() {
  x = TWO
  x++
  assert(x == 3)
}
