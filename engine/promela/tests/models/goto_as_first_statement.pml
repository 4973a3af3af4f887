// expect: 3 states, 2 transitions
/* a goto that opens a process body costs no step */
byte x;
active proctype S() { goto a; a: x = 1 }
