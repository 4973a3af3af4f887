// expect: 19:3 error undeclared_name: `stok` is not declared
// expect:   help: did you mean `stock`?
// expect: 20:8 error unknown_field: `Seat` has no field `takne`
// expect:   help: did you mean `taken`?
// expect: 21:3 error undeclared_name: there is no inline `restok`
// expect:   help: did you mean `restock`?
// expect: 22:7 error undeclared_name: there is no process type `casheir`
// expect:   help: did you mean `cashier`?
// expect: 23:3 error undeclared_name: there is no inline `asert`
// expect:   help: did you mean `assert`?
// expect: 24:13 error unknown_label: there is no label `agian`
// expect:   help: did you mean `again`?
byte stock;
typedef Seat { bit taken }
Seat seat;
inline restock() { stock++ }
proctype cashier() { skip }
init {
  stok = 1; stok++;
  seat.takne = 1;
  restok();
  run casheir();
  asert(stock == 1);
again: goto agian
}
