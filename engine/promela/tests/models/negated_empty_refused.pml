// expect: 4 states, 3 transitions
/* !empty(c) is a syntax error; nempty(c) must be written */
chan c = [1] of { bit };
active proctype P() { c!1; !empty(c) }
