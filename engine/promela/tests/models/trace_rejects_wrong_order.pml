// expect: 4 states, 3 transitions
// expect: trace on line 6
/* a channel operation that a trace block watches but cannot match is an error */
mtype = { req, ack };
chan c = [2] of { mtype };
active proctype P() { c!req; c!req }
trace { do :: c!req; c!ack od }
