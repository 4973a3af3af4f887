// expect: 4 states, 3 transitions
/* non-ASCII text is allowed in comments and printf strings */
byte x; /* 在庫の数 – größe */
active proctype P() {
  x = 1; // ещё один шаг ✓
  printf("残り %d\n", x)
}
