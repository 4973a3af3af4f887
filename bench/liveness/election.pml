/* Electing a leader on a ring of buffered channels, with the numbers dealt in every order. Every run ends. */

#ifndef N
#define N 6
#endif

mtype = { candidate, elected };
chan link[N] = [N] of { mtype, byte };
bool dealt[N];
byte leaders, informed;

active [N] proctype node() {
  byte own, heard;
  atomic {
    do
    :: own < N - 1 && !dealt[own] -> break
    :: own < N - 1 -> own++
    :: own == N - 1 -> if :: dealt[own] -> own = 0; do :: dealt[own] -> own++ :: else -> break od :: else fi; break
    od;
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
