/* Ten million levels of one state each. */
int n;

active proctype counter() {
    do
    :: d_step { n < 10000000; n++ }
    :: else -> break
    od
}
