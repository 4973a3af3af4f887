// expect: 4 states, 3 transitions
// expect: invalid_end_state
/* a run may stop once a notrace block can no longer match, but not halfway through it */
chan c = [2] of { byte };
active proctype P() { c!1; if :: c!3 :: skip fi; end: false }
notrace { c!1; c!2 }
