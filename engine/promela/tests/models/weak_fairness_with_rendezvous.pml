// expect: 10 states, 18 transitions
/* weak fairness forces a rendezvous that stays possible */
chan c = [0] of { bit }; bit t; bool done;
active proctype Flip() { do :: t = 1 - t od }
active proctype S() { c!1 }
active proctype R() { c?_; done = true }
ltl happens { <> done }
