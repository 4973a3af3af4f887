/* A lift that sweeps up and down. Passengers call it over a rendezvous channel, and may stay away for ever. */

#ifndef FLOORS
#define FLOORS 9
#endif

chan button = [0] of { byte };
bool called[FLOORS], open, up;
byte floor, pending;

active proctype cabin() {
  do
  :: pending > 0 ->
     if
     :: called[floor] -> open = true; atomic { called[floor] = false; pending-- }; open = false
     :: else
     fi;
     if :: floor == 0 -> up = true :: floor == FLOORS - 1 -> up = false :: else fi;
     floor = (up -> floor + 1 : floor - 1)
  od
}

active proctype panel() {
  byte wanted;
  do
  :: atomic { button?wanted -> if :: !called[wanted] -> called[wanted] = true; pending++ :: else fi; wanted = 0 }
  od
}

active [FLOORS] proctype passenger() {
  do
  :: !called[_pid - 2] -> button!_pid - 2
  od
}

ltl arrives { [] (called[0] -> <> (floor == 0 && open)) }
