// expect: 5 states, 4 transitions
/* printf and printm each cost one step and print nothing during verification */
mtype = { on, off };
active proctype P() {
  mtype m = off;
  printf("%d %u %x %o %c %e 100%%\n", -3, 3, 255, 8, 65, m);
  printm(m); printf("\n")
}
