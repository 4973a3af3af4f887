// expect: 9:6 error duplicate_else: this choice has more than one `else`
// expect:   8:22 the other `else`
// expect:   help: an `if` or `do` that opens an option adds its guards to the outer choice
/* two else guards that meet in one control state through nesting are refused */
byte x;
active proctype P() {
  if
  :: if :: x == 1 :: else -> x = 2 fi
  :: else -> x = 3
  fi
}
