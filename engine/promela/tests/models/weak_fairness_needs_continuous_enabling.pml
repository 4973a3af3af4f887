// expect: 18 states, 38 transitions
/* weak fairness forces a process that stays enabled to move, but not one that is enabled on and off */
bit flag; bool steady, flicker;
active proctype Flip() { do :: flag = 1 - flag od }
active proctype A() { steady = true }
active proctype B() { flag == 1 -> flicker = true }
ltl steady_runs { <> steady }
ltl flicker_runs { <> flicker }
