/* A ticket lock. Waiting blocks, so only taking a ticket needs fairness. */

#ifndef N
#define N 7
#endif

byte next_ticket, serving, counter;
bool waiting[N];

active [N] proctype worker() {
  byte ticket, seen;
  do
  :: atomic { ticket = next_ticket; next_ticket = (next_ticket + 1) % N; waiting[_pid] = true };
     serving == ticket;
     waiting[_pid] = false;
     seen = counter;
     atomic { counter = (seen + _pid) % 3; seen = 0 };
inside:
     atomic { serving = (ticket + 1) % N; ticket = 0 }
  od
}

ltl served { [] (waiting[0] -> <> !waiting[0]) }
ltl enters { [] <> worker[0]@inside }
