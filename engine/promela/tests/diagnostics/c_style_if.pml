// expect: 8:26 error syntax: expected `::`, but found `(`
// expect:   help: write `if :: guard -> statements :: else -> statements fi`
// expect: 9:20 error syntax: expected a name, but found `chan`
// expect:   help: put `;` between declarations of different types
// expect: 10:10 error syntax: expected a name, but found `byte`
// expect:   help: an inline's parameters have no types
byte x;
active proctype P() { if (x > 0) { x-- } }
proctype Q(byte a, chan c) { skip }
inline f(byte a) { a++ }
