// expect: 2 states, 1 transitions
/* _last starts at 0, and after a rendezvous it names the receiver */
chan c = [0] of { bit }; bit got;
active proctype Pad() { end: false }
active proctype S() { c!1; end: false }
active proctype R() { c?got; end: false }
ltl starts_zero { _last == 0 }
ltl receiver { [] (got -> _last == 2) }
ltl never_sender { [] (_last != 1) }
