// expect: 10:6 error unclosed: this `if` has no `fi`
// expect:   13:3 expected `fi` before this
// expect:   help: add the missing `fi`
// expect: 18:6 error unclosed: this `if` has no `fi`
// expect:   21:3 expected `fi` before this
// expect:   help: add the missing `fi`
byte x;
active proctype P() {
  do
  :: if
     :: x > 0 -> x--
     :: else
  od
}
active proctype Q() {
  if
  :: x > 0 ->
     if
     :: x > 1 -> x--
  :: else
  fi
}
