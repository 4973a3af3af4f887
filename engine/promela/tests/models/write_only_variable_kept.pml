// expect: 7 states, 6 transitions
/* with -o2 a variable that is never read still tells states apart */
byte log;
active proctype P() { if :: log = 1 :: log = 2 fi; skip }
