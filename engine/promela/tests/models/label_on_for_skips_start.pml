// expect: 16 states, 15 transitions
/* a jump to the label of a for loop does not set the counter again */
byte i, rounds, n;
active proctype P() {
again: for (i : 1 .. 2) { n++ };
  rounds++;
  if :: rounds < 2 -> goto again :: else fi;
  assert(n == 2)
}
