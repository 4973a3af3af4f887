// expect: 19 states, 26 transitions
// expect: assertion on line 4
/* a model that mentions _last has the last mover in its state */
active [2] proctype P() { skip; d_step { skip; assert(_last == _pid) } }
