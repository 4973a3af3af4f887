// expect: 8 states, 7 transitions
/* set_priority changes who may take the very next step */
byte n;
active proctype A() priority 3 { set_priority(1, 7); assert(n == 2) }
active proctype B() priority 2 { assert(_priority == 7 && get_priority(0) == 3); n = 1; n = 2 }
