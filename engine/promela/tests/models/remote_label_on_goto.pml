// expect: 14 states, 17 transitions
// expect: assertion on line 5
/* a goto whose label another process watches is a step */
active proctype P() { skip; here: goto there; there: skip }
active proctype Q() { end: P@here -> assert(false) }
