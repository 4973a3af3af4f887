// expect: 3 states, 4 transitions
/* enabled(pid) is true exactly when that process has an executable statement */
bool go;
active proctype Wait() { do :: go od }
active proctype Open() { go = true }
never mismatch { do :: enabled(0) != go -> break :: else od }
never ever_enabled { do :: enabled(0) -> break :: else od }
