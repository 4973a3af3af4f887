// expect: 4 states, 3 transitions
/* field initialisers apply to every element of nested arrays of structures */
typedef Cell { byte v = 3; short w[2] = -1 }
typedef Row { Cell c[2]; bit used }
Row grid[2];
active proctype P() {
  grid[1].c[0].w[1] = 8;
  assert(grid[1].c[1].v == 3 && grid[1].c[0].w[0] == -1 && grid[0].c[0].w[1] == -1 && grid[1].c[0].w[1] == 8)
}
