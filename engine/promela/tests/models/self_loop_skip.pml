// expect: 1 states, 1 transitions
/* a loop whose only option is skip is a legal model */
active proctype P() { do :: skip od }
