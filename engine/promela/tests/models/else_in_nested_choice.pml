// expect: 8 states, 9 transitions
/* an else in a nested choice does not see the options that come after that choice */
byte x;
active proctype P() { if :: if :: else -> x = 1 :: x > 0 fi :: x = 2 fi; if :: d_step { else -> x = 3 } :: x = 4 fi }
