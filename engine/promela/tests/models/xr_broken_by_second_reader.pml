// expect: 10 states, 12 transitions
// expect: xr_xs on line 6
/* a receive by another process on a channel claimed with xr is an error */
chan c = [2] of { bit };
active proctype Owner() { xr c; c?_ }
active proctype Other() { xs c; c!0; c!1; c?_ }
