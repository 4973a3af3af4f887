// expect: 11:6 error syntax: expected an expression, but found `=`
// expect:   help: write `x = x + 1` for `x += 1`, and so on
// expect: 12:9 error syntax: expected `;` or `->`, but found `x`
// expect: 13:12 error syntax: expected `)`, but found `=`
// expect:   help: to compare two values, write `==`
// expect: 14:7 error syntax: `0x10` is not a whole number in decimal
// expect: 15:3 error undeclared_name: `y` is not declared
// expect:   help: a name must be declared before it is used
byte x;
active proctype P() {
  x += 1;
  x = 1 x = 2;
  assert(x = 2);
  x = 0x10;
  y = 3
}
