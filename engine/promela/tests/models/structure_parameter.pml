// expect: 12 states, 15 transitions
/* a structure is passed by value, and the parameter gets no channel of its own */
typedef Port { byte id = 7; chan c = [1] of { byte } }
proctype W(Port p; byte extra) { p.c!p.id + extra; p.id = 0 }
init { Port p; run W(p, 1); p.c?8; assert(p.id == 7) }
