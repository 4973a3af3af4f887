// expect: 5 states, 4 transitions
/* an escape on the guard of one option pre-empts the whole choice */
byte x;
active proctype P() { if :: { x == 0 -> x = 1 } unless { x == 0 -> x = 2 } :: x = 3 fi; assert(x == 2) }
