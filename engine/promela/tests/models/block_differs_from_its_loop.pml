// expect: 11 states, 16 transitions
/* standing before braces or an inline call is another state than standing at the loop inside */
bit x;
inline flip() { do :: x = 1 - x :: break od }
active proctype P() { flip(); { do :: x = 1 - x :: break od } }
