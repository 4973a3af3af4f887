// expect: 3 states, 2 transitions
/* -> and U group to the left, unlike in most textbooks */
byte x;
active proctype P() { x = 2 }
ltl implies_chain { x == 7 -> x == 8 -> x == 9 }
ltl until_chain { x == 0 U x == 1 U x == 2 }
