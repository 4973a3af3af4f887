/* Workers pass jobs round bounded queues for ever, and a watchdog takes stock. Only fairness lets it finish, so the
   unfair cycles form a few huge components. */

#ifndef N
#define N 4
#endif
#define JOBS_EACH 4

byte queue[N] = JOBS_EACH, rounds;
bool counting;

active [N] proctype worker() {
  do
  :: atomic { queue[_pid] > 0 -> queue[_pid]-- };
     if
     :: queue[(_pid + 1) % N]++
     :: queue[(_pid + 2) % N]++
     fi
  od
}

active proctype watchdog() {
  byte at, seen;
  do
  :: counting = true;
     for (at : 0 .. N - 1) { seen = (seen + queue[at]) % 8 }
     counting = false;
     rounds = (rounds + (seen == N * JOBS_EACH % 8)) % 2;
     seen = 0;
     rounds < 2
  od
}

ltl finishes { [] (counting -> <> !counting) }
