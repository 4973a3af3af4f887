// expect: 7 states, 6 transitions
/* timeout is true only when nothing else can move, and removing a finished process counts as a move */
byte n;
active proctype Watch() { timeout; assert(n == 2 && _nr_pr == 1) }
active proctype Work() { n++; n++ }
