// expect: 6 states, 5 transitions
/* a run may stop only where the trace block ends or has an end label */
chan c = [2] of { byte, byte };
active proctype P() { c!1, 5; if :: c!2, 6 :: skip fi }
trace { end: do :: c!1, _; c!2, _ od }
