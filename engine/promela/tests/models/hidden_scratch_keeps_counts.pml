// expect: 8 states, 24 transitions
/* hidden variables that carry nothing from step to step tell no states apart */
hidden byte saved;
hidden int steps;
hidden byte seen[2];
byte a = 1, b = 2;
active [2] proctype P() {
  do
  :: d_step { saved = a; a = b; b = saved; steps++ }
  :: atomic { saved = _pid + a; seen[_pid] = a; assert(saved > 0) }; printf("%d\n", steps)
  od
}
