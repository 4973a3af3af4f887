// expect: 13 states, 18 transitions
/* a goto from one atomic sequence into another keeps control, and one to the label before it does not */
byte x;
active proctype P() {
  atomic { x = 1; goto inside };
  atomic { x = 9; inside: x = 2; x = 0 };
again: atomic { x++; if :: x < 2 -> goto again :: else fi; x = 0 }
}
active proctype Spy() { assert(x != 2) }
