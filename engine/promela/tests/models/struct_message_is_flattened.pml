// expect: 10 states, 9 transitions
/* a structure travels as its leaf fields in order and can be received field by field */
typedef In { byte a[2] }
typedef Msg { byte tag; In body }
chan c = [2] of { Msg };
active proctype P() {
  Msg m, n; byte x, y, z;
  m.tag = 1; m.body.a[0] = 2; m.body.a[1] = 3;
  c!m; c!m; c?n; c?x, y, z;
  assert(n.body.a[1] == 3 && x == 1 && y == 2 && z == 3)
}
