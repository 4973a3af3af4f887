// expect: 10 states, 10 transitions
/* a run in which every process has ended is fair, so its last state can break a liveness claim */
byte owner;
active proctype A() { owner = 10 }
active proctype B() { owner = 20 }
ltl a_wins { <> [] (owner == 10) }
