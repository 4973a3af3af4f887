// expect: 13 states, 12 transitions
/* the manual's grammar lets the counter of a for loop be an array element */
byte k[2];
active proctype P() { for (k[1] : 0 .. 2) { skip } }
