// expect: 2 states, 2 transitions
/* np_ must be false at a progress label even when the claim has no accept label */
byte x;
active proctype P() { do :: x = 1; progress: x = 0 od }
never mismatch { do :: np_ == (x == 1) -> break :: else od }
