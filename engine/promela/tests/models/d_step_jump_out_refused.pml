// expect: 5:39 error d_step_jump: this jumps out of a `d_step`
// expect:   help: use `atomic`, which allows jumps
/* a goto that leaves a d_step is refused */
byte x;
active proctype P() { d_step { x = 1; goto out; x = 2 }; x = 3; out: x = 4 }
