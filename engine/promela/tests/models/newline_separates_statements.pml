// expect: 6 states, 5 transitions
/* a line end after a complete statement is a separator, so a leading minus starts a new statement */
byte x, y
active proctype P() {
  x = 5 -
      1
  y = 5
      - 1
  assert(x == 4 && y == 5)
}
