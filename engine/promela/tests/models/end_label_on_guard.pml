// expect: 2 states, 1 transitions
/* an end label on the first statement of an option marks the place after that statement */
byte x;
active proctype Marked() { if :: end: x == 0 -> false fi }
