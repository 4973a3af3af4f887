// expect: 3 states, 2 transitions
/* [] x > 0 without brackets must not pass while x stays 0 */
byte x;
active proctype P() { x = 0 }
ltl bare { [] x > 0 }
ltl bracketed { [] (x > 0) }
