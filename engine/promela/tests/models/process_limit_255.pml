// expect: 255 states, 254 transitions
// expect: too_many_processes on line 5
/* creating the 256th process is an error, not a blocked run */
proctype W() { end: false }
init { end: do :: run W() od }
