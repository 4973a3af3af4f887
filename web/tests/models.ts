/** Its shortest failing run has 10,000 steps and 2,000 messages. */
export const LONG_RUN = `chan link = [1] of { short };
short sent, got;

active proctype pump() {
  do
  :: sent < 2000 ->
     link ! sent;
     sent++;
     got == sent
  od
}

active proctype drain() {
  got = 0;
  do
  :: atomic { link ? got; got++; assert(got < 2000 || sent < 2000) }
  od
}
`;

/** It has billions of states and no error. Its steps are slow, so that it does not run out of memory either. */
export const ENDLESS = `int seed;
active [2] proctype stir() {
  int round;
  do
  :: d_step { for (round : 1 .. 20000) { seed = 69069 * seed + 1 }; round = 0 }
  :: seed > 0 -> seed--
  od
}`;
