// expect: 6 states, 12 transitions
/* a cycle that passes no progress label is an error, and weak fairness can rule it out */
bit t;
active proctype Idle() { do :: t = 1 - t od }
active proctype Work() { do :: skip; progress_made: skip; t = 0 od }
