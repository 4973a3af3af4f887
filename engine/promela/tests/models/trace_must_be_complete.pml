// expect: 4 states, 3 transitions
// expect: invalid_end_state
/* a run that leaves a process may stop only where the trace block ends or has an end label */
chan c = [2] of { byte, byte };
active proctype P() { c!1, 5; if :: c!2, 6 :: skip fi; end: false }
trace { end: do :: c!1, _; c!2, _ od }
