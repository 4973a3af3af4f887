// expect: 5 states, 4 transitions
/* a poll may leave out the last fields */
chan c = [1] of { byte, byte };
active proctype P() { c!1, 2; c?[1]; assert(!c?[2]) }
