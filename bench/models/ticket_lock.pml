/* A ticket lock whose holders update a shared counter in two steps. Shared variables only. */

#ifndef N
#define N 5
#endif

byte next_ticket, serving, counter, inside;

active [N] proctype worker() {
  byte ticket, seen;
  do
  :: atomic { ticket = next_ticket; next_ticket = (next_ticket + 1) % N };
     serving == ticket;
     inside++;
     assert(inside == 1);
     seen = counter;
     counter = (seen + 1) % 4;
     seen = 0;
     inside--;
     serving = (ticket + 1) % N;
     ticket = 0
  od
}
