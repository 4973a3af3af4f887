/* The black-white bakery lock, whose numbers are bounded. Its waits are loops, so cycles are everywhere. */

#ifndef N
#define N 3
#endif

bit colour, own_colour[N];
bool choosing[N], waiting[N], inside[N];
byte number[N], entries;

active [N] proctype baker() {
  byte other, most;
  do
  :: choosing[_pid] = true;
     own_colour[_pid] = colour;
     for (other : 0 .. N - 1) {
       atomic { if :: own_colour[other] == own_colour[_pid] && number[other] > most -> most = number[other] :: else fi }
     }
     number[_pid] = most + 1;
     most = 0;
     atomic { choosing[_pid] = false; waiting[_pid] = true };
     for (other : 0 .. N - 1) {
       do :: choosing[other] :: else -> break od;
       if
       :: own_colour[other] == own_colour[_pid] ->
          do
          :: number[other] != 0 && own_colour[other] == own_colour[_pid] &&
             (number[other] < number[_pid] || number[other] == number[_pid] && other < _pid)
          :: else -> break
          od
       :: else ->
          do :: number[other] != 0 && own_colour[_pid] == colour && own_colour[other] != own_colour[_pid] :: else -> break od
       fi
     }
     atomic { waiting[_pid] = false; inside[_pid] = true };
     entries = (entries + 1) % 4;
     entries < 4 -> inside[_pid] = false;
     colour = 1 - own_colour[_pid];
     number[_pid] = 0
  od
}

ltl in_order { [] ((waiting[0] && !choosing[1] && number[1] == 0) -> (!inside[1] W inside[0])) }
ltl served { [] (choosing[0] -> <> inside[0]) }
