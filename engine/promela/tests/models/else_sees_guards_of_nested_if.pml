// expect: 5 states, 4 transitions
/* else is judged against every guard of its control state, including those of an if nested in guard position */
byte x = 2, took;
active proctype P() {
  if
  :: if :: x == 1 -> took = 1 :: x == 2 -> took = 2 fi
  :: else -> took = 3
  fi;
  assert(took == 2)
}
