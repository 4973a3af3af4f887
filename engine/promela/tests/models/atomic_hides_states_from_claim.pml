// expect: 3 states, 2 transitions
/* a claim does not see the states inside an unbroken atomic sequence */
byte x;
active proctype P() { atomic { x = 1; x = 2 } }
ltl never_one { [] (x != 1) }
ltl never_two { [] (x != 2) }
