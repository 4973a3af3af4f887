// expect: 7 states, 8 transitions
/* only a use of the channel breaks a claim, though SPIN objects to the second claim itself */
chan c = [1] of { bit };
active [2] proctype P() { xs c; skip }
