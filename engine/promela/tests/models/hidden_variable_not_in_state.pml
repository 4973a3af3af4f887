// expect: 7 states, 6 transitions
// expect: assertion on line 5
/* a hidden variable is left out of state matching, so states that differ only in it are merged */
hidden byte h;
active proctype P() { if :: h = 1 :: h = 2 fi; assert(h == 1) }
