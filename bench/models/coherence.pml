/* Caches that keep one line coherent through a directory. Rendezvous inside atomic sequences. */

#ifndef N
#define N 4
#endif

mtype = { invalid, shared, exclusive, revoke };

chan request = [N] of { mtype, byte };
chan command[N] = [0] of { mtype, bit };
chan reply = [0] of { bit };
mtype held[N] = invalid;
bit latest;

active [N] proctype cache() {
  bit value;
  bool waiting;
  mtype granted;
  do
  :: atomic { !waiting && held[_pid] == invalid -> request!shared, _pid; waiting = true }
  :: atomic { !waiting && held[_pid] != exclusive -> request!exclusive, _pid; waiting = true }
  :: atomic { held[_pid] == exclusive -> value = 1 - value; latest = value }
  :: atomic { held[_pid] != invalid -> assert(value == latest) }
  :: atomic { command[_pid]?revoke, _ -> held[_pid] = invalid; reply!value; value = 0 }
  :: atomic { command[_pid]?shared, value -> held[_pid] = shared; waiting = false }
  :: atomic { command[_pid]?exclusive, value -> held[_pid] = exclusive; waiting = false }
  od
}

active proctype directory() {
  mtype wanted;
  byte asker, other;
  bit memory;
  do
  :: request?wanted, asker ->
     for (other : 0 .. N - 1) {
       if
       :: held[other] == exclusive || held[other] == shared && wanted == exclusive ->
          command[other]!revoke, 0;
          reply?memory
       :: else
       fi
     }
     command[asker]!wanted, memory
  od
}
