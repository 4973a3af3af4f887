// expect: 5 states, 4 transitions
/* an escape is tested at a goto that ends an atomic sequence */
byte x;
active proctype P() { { atomic { x = 1; goto out } } unless { x == 1 -> x = 2 }; out: assert(x == 2) }
