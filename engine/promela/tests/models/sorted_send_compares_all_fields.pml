// expect: 10 states, 9 transitions
/* !! inserts before the first larger message, comparing field by field, even in an unsorted queue */
chan c = [4] of { byte, byte };
active proctype P() { c!2, 5; c!1, 0; c!!2, 3; c!!2, 7; c?2, 3; c?2, 5; c?1, 0; c?2, 7 }
