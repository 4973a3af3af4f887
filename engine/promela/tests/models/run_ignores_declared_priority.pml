// expect: 5 states, 4 transitions
/* the priority in a proctype's heading is only for its active processes */
proctype W() priority 5 { assert(_priority == 1) }
init { run W() }
