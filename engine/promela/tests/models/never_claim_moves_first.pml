// expect: 4 states, 3 transitions
/* the claim's first step sees the initial state, and a blocked claim just drops the run */
byte x;
active proctype P() { x = 1; x = 2 }
never starts_late { x == 1; x == 2 }
never in_step { x == 0; x == 1; x == 2 }
