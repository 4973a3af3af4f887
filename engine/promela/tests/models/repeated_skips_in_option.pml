// expect: 10 states, 9 transitions
/* in the middle of an option, a skip after a skip or a printf is no step */
byte x;
active proctype P() { if :: skip; skip; printf("."); skip; x++; skip; skip fi; skip; skip; x++ }
