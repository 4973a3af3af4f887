// expect: 2 states, 1 transitions
// expect: uninitialized_channel on line 6
/* sending on a chan variable that was never given a channel is an error, not a block */
chan real = [1] of { bit };
chan unset;
active proctype P() { real!1; unset!1 }
