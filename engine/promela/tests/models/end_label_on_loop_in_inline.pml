// expect: 1 states, 0 transitions
// expect: invalid_end_state
/* an end label on the loop that opens an inline does not cover the wait before its first round */
chan c = [0] of { bit };
inline serve() { end: do :: c?_ od }
active proctype P() { serve() }
