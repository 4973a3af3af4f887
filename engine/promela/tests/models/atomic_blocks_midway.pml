// expect: 10 states, 11 transitions
/* an atomic sequence that blocks lets others in, and is exclusive again once it resumes */
byte x; bool go;
active proctype A() { atomic { x = 1; go; x = 2; x = 3 } }
active proctype B() { x == 1; go = true; assert(x != 2) }
