// expect: 5:23 error embedded_c: embedded C (`c_code`) is not supported
// expect:   help: write this part of the model in Promela
/* embedded C would run arbitrary code on a shared server, so it is refused by name */
int x;
active proctype P() { c_code { now.x = 1; }; assert(x == 1) }
