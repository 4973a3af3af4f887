// expect: 15:3 error misplaced: `break` can only be in a `do` or a `for` loop
// expect: 16:19 error misplaced: the label `first` cannot be on the first statement of a block, an inline or an `unless`
// expect:   help: put it before the braces, or put `skip;` before it
// expect: 17:3 error d_step_jump: this jumps into a `d_step`
// expect:   help: use `atomic`, which allows jumps
// expect: 18:3 error misplaced: a declaration cannot have a label
// expect:   help: move the label to the next statement
// expect: 19:3 error misplaced: `return` can only be in an inline whose call is assigned to a variable
// expect: 21:9 error misplaced: a never claim only watches, so it cannot send or receive
// expect: 21:14 error misplaced: this has a value only inside a process
// expect: 22:18 error type: a temporal formula is true or false of a run, and has no value
// expect:   help: put brackets around the comparison that the operator applies to
byte x; chan c = [1] of { bit };
active proctype P() {
  break;
  atomic { first: x++ };
  goto inside; d_step { x++; inside: x++ };
  late: byte y;
  return 1
}
never { c?1; _pid == 0 }
ltl mixed { 1 + (<> x) }
