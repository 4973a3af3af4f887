/* Diners around a table, each of whom picks up the lower-numbered chopstick first. Many processes, arrays. */

#ifndef N
#define N 8
#endif

#define LEFT  _pid
#define RIGHT ((_pid + 1) % N)

bool taken[N], eating[N];

active [N] proctype diner() {
  byte first = (LEFT < RIGHT -> LEFT : RIGHT);
  byte second = LEFT + RIGHT - first;
  do
  :: atomic { !taken[first] -> taken[first] = true };
     atomic { !taken[second] -> taken[second] = true };
     eating[_pid] = true;
     assert(!eating[RIGHT]);
     eating[_pid] = false;
     taken[second] = false;
     taken[first] = false;
     skip;
     skip
  od
}
