// expect: 3 states, 2 transitions
/* P[pid]@label is true just before the labelled statement runs, and P[pid]:var reads a local */
active proctype Pad() { end: false }
active proctype P() { byte v; v = 1; here: v = 2; end: false }
ltl before { [] (P[1]@here -> (P[1]:v == 1)) }
ltl reached { <> P@here }
ltl not_two { [] (P[1]:v != 2) }
