// expect: 5 states, 4 transitions
// expect: uninitialized_channel on line 6
/* a local channel is destroyed with its process, and using a kept reference is an error */
chan keep;
proctype Owner() { chan mine = [1] of { bit }; keep = mine }
init { run Owner(); _nr_pr == 1; keep!1 }
