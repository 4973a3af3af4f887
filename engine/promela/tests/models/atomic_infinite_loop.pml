// expect: 1 states, 0 transitions
// expect: endless_atomic on line 5
/* a loop that never leaves an atomic sequence stores no states, so only the depth limit stops the search */
bit x;
active proctype P() { atomic { do :: x = 1 - x od } }
