// expect: 6 states, 7 transitions
/* an accept label in an ordinary process is an error when a cycle passes it, with no claim present */
bool stop;
active proctype P() { accept_spin: do :: !stop :: stop -> break od }
active proctype Q() { stop = true }
