/* A ring of cyclers, each of which starts its task in turn, once the task's last run has ended. */

#ifndef N
#define N 15
#endif

bool running[N];
byte turn;

active [N] proctype cycler() {
  do
  :: turn == _pid && !running[_pid] -> running[_pid] = true; turn = (_pid + 1) % N
  od
}

active proctype tasks() {
  byte task;
  do
  :: atomic { select (task : 0 .. N - 1); if :: running[task] -> running[task] = false :: else fi; task = 0 }
  od
}

ltl keeps_order { [] (turn == 1 -> (turn != 3 W turn == 2)) }
