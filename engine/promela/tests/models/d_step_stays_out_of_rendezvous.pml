// expect: 3 states, 2 transitions
/* SPIN's verifier runs this d_step in the middle of the send, after which the sender takes its own message */
chan c = [0] of { bit };
active proctype S() { end: c!1; c?1; assert(false) }
active proctype P() { d_step { assert(true) } }
