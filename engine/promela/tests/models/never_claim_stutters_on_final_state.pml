// expect: 3 states, 2 transitions
/* a run that ends or deadlocks repeats its last state for ever, so a claim can still cycle or finish */
byte x;
active proctype P() { x = 1 }
never cycles { x == 0; accept: do :: x == 1 od }
never finishes { x == 0; x == 1; x == 1; x == 1; x == 1; x == 1 }
