// expect: 5 states, 4 transitions
/* eval(x) is matched against the value x had before the same receive overwrites it */
chan c = [1] of { byte, byte };
active proctype P() { byte x = 1; c!7, 1; c?x, eval(x); assert(x == 7) }
