// expect: 4 states, 3 transitions
/* always, eventually, until, stronguntil, weakuntil, release, implies and equivalent are operators inside ltl */
byte x;
active proctype P() { x = 1; x = 2 }
ltl a { always ((x == 1) implies eventually (x == 2)) }
ltl b { ((x < 2) until (x == 2)) equivalent ((x < 2) stronguntil (x == 2)) }
ltl c { (x < 5) weakuntil (x == 9) }
ltl d { (x == 2) release (x < 2) }
