// expect: 13:31 warning ignored: this `*/` closes no comment, and is ignored
// expect:   help: comments do not nest, so the first `*/` ends one
// expect: 10 states, 9 transitions
/* what SPIN lets pass between statements */
typedef Pair { byte a
               byte b; }
mtype { red green, }
inline bump(v) { v++ }
active proctype P() {
  Pair p
  atomic { p.a++ } bump(p.b) bump(p.b);;
  if :: p.a == 0 -> :: else p.a++ fi
  /* p.a++ /* not this one */ */
  { p.a
    !p.b } unless
  { p.b == 2 }
  assert p.a == 2
done:
}
