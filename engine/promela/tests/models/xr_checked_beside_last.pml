// expect: 5 states, 4 transitions
// expect: xr_xs on line 6
/* a claim is checked in a model that reads _last too, where SPIN drops the check along with its reduction */
chan c = [1] of { bit };
active proctype P() { xr c; c!1; end: false }
active proctype Q() { c?1; _last == 1 }
