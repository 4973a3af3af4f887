// expect: 8 states, 9 transitions
/* leading declarations are evaluated inside the run step and cost no step of their own */
byte g = 1;
proctype W() { byte mine = g; assert(mine == 1) }
init { run W(); g = 2 }
