// expect: 25 states, 38 transitions
// expect: assertion on line 5
/* a new process gets pid _nr_pr, so two runs in a row can return the same number */
proctype W() { skip }
init { pid a, b; a = run W(); b = run W(); assert(a != b) }
