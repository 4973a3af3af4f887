// expect: 4 states, 3 transitions
// expect: trace on line 6
/* it is an error when the events of a notrace block all happen in order */
mtype = { req, ack };
chan c = [2] of { mtype };
active proctype P() { c!req; c!ack }
notrace { c!req; c!ack }
