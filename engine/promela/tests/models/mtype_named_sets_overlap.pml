// expect: 3 states, 2 transitions
/* each named mtype is numbered from 1 on its own, so names from different sets can be equal */
mtype = { plain };
mtype:colour = { red, green };
mtype:size = { small, medium, large };
active proctype P() { mtype:colour k = green; assert(k == 1 && plain == 1 && large == 1 && red == 2 && small == 3) }
