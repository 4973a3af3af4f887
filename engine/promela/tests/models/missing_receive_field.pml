// expect: 3 states, 2 transitions
// expect: message_arity on line 5
/* a receive with fewer fields than the channel carries is an error */
chan c = [1] of { byte, byte };
proctype R(chan q) { byte v; q?v }
init { c!1, 2; run R(c) }
