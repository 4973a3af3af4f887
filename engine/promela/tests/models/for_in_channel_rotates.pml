// expect: 20 states, 19 transitions
/* for (m in c) visits each message by receiving and re-sending it, leaving the order unchanged */
typedef M { byte v }
chan c = [3] of { M };
active proctype P() {
  M m; byte digits;
  m.v = 1; c!m; m.v = 2; c!m;
  for (m in c) { digits = digits * 10 + m.v };
  c?m; assert(digits == 12 && m.v == 1 && len(c) == 1)
}
