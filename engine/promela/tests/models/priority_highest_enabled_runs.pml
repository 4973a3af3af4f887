// expect: 9 states, 8 transitions
/* only the highest-priority process that can move does move; a blocked one yields */
byte n; bool go;
active proctype Low() priority 1 { assert(n == 1); go = true; assert(n == 2) }
active proctype High() priority 5 { n = 1; go; n = 2 }
