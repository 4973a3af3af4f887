// expect: 16 states, 15 transitions
/* a declaration after the first statement is an assignment step, repeated each time control passes it */
active proctype P() {
  byte n = 1;
  n = 5;
  do
  :: n < 7 -> byte copy = n; byte zero; assert(copy == n && zero == 0); zero = 9; n++
  :: else -> break
  od
}
