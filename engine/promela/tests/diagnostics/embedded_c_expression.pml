// expect: 3:14 error embedded_c: embedded C (`c_expr`) is not supported
// expect:   help: write this part of the model in Promela
init { if :: c_expr { now.x > 0 } fi }
