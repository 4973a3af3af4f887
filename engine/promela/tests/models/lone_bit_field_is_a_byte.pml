// expect: 6:72 warning truncation: this value may not fit `two`, which would keep only its low bits
// expect:   help: it holds 0 to 1
// expect: 8 states, 7 transitions
/* a message of one bit keeps a whole byte, but a bit beside other fields does not */
chan one = [1] of { bit }; chan two = [1] of { bit, bit };
active proctype P() { byte v = 2, w; one!v; one?w; assert(w == 2); two!w, 0; two?w, _; assert(w == 0) }
