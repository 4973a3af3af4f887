// expect: 7 states, 8 transitions
/* a claim that counts steps, as X does, is only checked correctly without partial-order reduction */
byte x;
active proctype G() { x = 1 }
active proctype L() { byte t; t = 1 }
never first_step_sets_x { true; x == 1 }
