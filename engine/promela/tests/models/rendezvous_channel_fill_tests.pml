// expect: 9 states, 8 transitions
/* a rendezvous channel has len 0 and is both empty and nfull, even with a sender waiting */
chan r = [0] of { bit }; chan b = [1] of { bit };
active proctype S() { end: r!1 }
active proctype P() { assert(len(r) == 0); empty(r); nfull(r); nfull(b); b!1; full(b); nempty(b) }
