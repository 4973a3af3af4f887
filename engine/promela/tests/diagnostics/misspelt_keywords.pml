// expect: 8:3 error syntax: `btye` is not a type or a keyword
// expect:   help: did you mean `byte`?
// expect: 9:9 error syntax: expected `;` or `->`, but found `{`
// expect:   help: did you mean `atomic`?
// expect: 11:1 error syntax: expected a declaration or a process, but found `actve`
// expect:   help: did you mean `active`?
active proctype P() {
  btye x;
  atomc { x++ }
}
actve proctype Q() { skip }
