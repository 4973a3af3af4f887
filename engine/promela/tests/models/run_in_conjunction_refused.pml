// expect: 6:18 error misplaced: `run` cannot be combined with the rest of this statement
// expect:   help: make it a statement of its own, or write `p = run ...` first
/* run may not be combined with another condition */
byte x;
proctype W() { skip }
init { x == 0 && run W() }
