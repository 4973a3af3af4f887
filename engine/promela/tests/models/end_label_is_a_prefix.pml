// expect: 2 states, 1 transitions
/* any label that starts with end makes blocking there a valid stop */
chan c = [0] of { bit };
active proctype A() { endless_wait: c?_ }
active proctype B() { skip; end2: false }
