// expect: 15 states, 20 transitions
// expect: assertion on line 6
/* a hidden variable matters if the atomic sequence that uses it can block halfway; SPIN misses the failure */
hidden byte saved;
bool go;
active proctype P() { atomic { if :: saved = 1 :: saved = 2 fi; go; assert(saved == 1) } }
active proctype Q() { go = true }
