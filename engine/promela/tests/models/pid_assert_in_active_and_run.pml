// expect: 11 states, 14 transitions
// expect: assertion on line 5
/* an assertion on _pid is checked in each instance of a proctype that is both active and run */
init { run Twin() }
active proctype Twin() { assert(_pid == 1) }
