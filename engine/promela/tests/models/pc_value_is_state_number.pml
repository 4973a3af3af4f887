// expect: 3 states, 2 transitions
/* pc_value(pid) is the statement's number in its proctype, counted from 1 in source order */
byte x;
active proctype P() { x = 1; x = 2; end: false }
never mismatch { do :: pc_value(0) != x + 1 -> break :: else od }
