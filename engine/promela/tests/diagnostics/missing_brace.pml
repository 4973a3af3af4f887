// expect: 10:14 error unclosed: `do` ends with `od`, not `fi`
// expect:   10:3 the `do` is here
// expect:   help: write `od`
// expect: 11:10 error unclosed: this `{` has no `}`
// expect:   12:1 expected `}` before this
// expect:   help: add the missing `}`
// expect: 14:3 error unclosed: this `do` has no `od`
// expect:   help: add `od` at the end
active proctype P() {
  do :: skip fi;
  atomic { skip
}
active proctype Q() {
  do :: skip
