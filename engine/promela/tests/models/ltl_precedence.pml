// expect: 4 states, 3 transitions
/* [] and <> bind tightest, then U, then &&, then -> */
byte x;
active proctype P() { x = 1; x = 2 }
ltl always_before_until { [] (x < 2) U (x == 2) }
ltl always_before_implies { [] (x == 0) -> (x == 9) }
ltl eventually_before_and { <> (x == 2) && (x == 0) }
ltl until_before_and { (x == 0) && (x < 2) U (x == 2) }
