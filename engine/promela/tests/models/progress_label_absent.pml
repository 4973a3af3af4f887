// expect: 4 states, 4 transitions
/* with no progress label at all, every infinite run is a non-progress cycle */
bit turn;
active [2] proctype P() { do :: turn == _pid -> turn = 1 - _pid od }
