/* Electing a leader on a ring of buffered channels, with the numbers dealt in every order. Every run ends. */

#ifndef N
#define N 6
#endif

mtype = { candidate, elected };
chan link[N] = [N] of { mtype, byte };
bool dealt[N] = { true, false };
byte leaders, informed;

active [N] proctype node() {
  byte own, heard;
  atomic {
    /* The ring has no beginning, so node 0 may as well have the number 0. */
    if
    :: _pid > 0 -> select (own : 1 .. N - 1); do :: dealt[own] -> own = (own + 1) % N :: else -> break od
    :: else
    fi;
    dealt[own] = true
  }
  link[(_pid + 1) % N]!candidate, own;
  do
  :: link[_pid]?candidate, heard ->
     if
     :: heard > own -> link[(_pid + 1) % N]!candidate, heard
     :: heard == own -> leaders++; link[(_pid + 1) % N]!elected, own
     :: else
     fi
  :: link[_pid]?elected, heard ->
     if :: heard != own -> link[(_pid + 1) % N]!elected, heard :: else fi;
     informed++;
     break
  od
}

ltl settles { <> [] (leaders == 1 && informed == N) }
