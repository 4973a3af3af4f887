// expect: 4 states, 3 transitions
/* U needs its right side to happen, W does not, and V needs its right side up to and including the release */
byte x;
active proctype P() { x = 1; x = 2 }
ltl strong { (x < 5) U (x == 9) }
ltl weak { (x < 5) W (x == 9) }
ltl until_excludes { (x < 2) U (x == 2) }
ltl release_includes { (x == 2) V (x < 2) }
ltl release_holds { (x == 1) V (x < 2) }
