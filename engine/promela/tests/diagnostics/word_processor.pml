// expect: 10:11 error stray_character: a full-width space (U+3000) can only be in a comment or a string
// expect:   help: replace it with an ordinary space
// expect: 11:10 error stray_character: the curly quote “ (U+201C) can only be in a comment or a string
// expect:   help: replace it with `"`
// expect: 12:7 error stray_character: the full-width character ； (U+FF1B) can only be in a comment or a string
// expect:   help: replace it with `;`
// expect: 13:12 error stray_character: the dash – (U+2013) can only be in a comment or a string
// expect:   help: replace it with `-`
active proctype P() {
  /* 在庫 */　skip;
  printf(“hello”);
  skip；
  assert(1 – 1 == 0)
}
