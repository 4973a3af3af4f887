// expect: 4 states, 3 transitions
/* a send and its matching receive are one transition with no stored state between them */
chan c = [0] of { bit };
active proctype S() { c!1 }
active proctype R() { c?_ }
