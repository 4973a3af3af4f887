/* A bug that is out of reach of a complete search and of random simulation: racewalk check --hunt examples/large/radio.pml
 *
 * A radio hops between four channels, and logs each packet of an unbroken streak. The log overflows after LOG packets,
 * each of which takes four steps, so no run fails in fewer than 5,000. One wrong channel ends the streak, and the right
 * one differs from packet to packet: a random run has one chance in 4^1250, and no fixed order of choices gets there.
 *
 * Each of the six sensors can set its reading to any of 256 values, whatever the others do. So the readings alone make
 * 256^6 states, which is over 2 * 10^14. */

#ifndef LOG
#define LOG 1250
#endif

#define HOP ((streak * streak / 7 + streak / 3) % 4)
#define NOISE (reading[0] + reading[1] + reading[2] + reading[3] + reading[4] + reading[5])

byte reading[6];
short streak;

active [3] proctype indoors() {
  do
  :: reading[_pid]++
  :: reading[_pid] = 3 * reading[_pid]
  od
}

active proctype radio() {
  byte channel;
  do
  :: if
     :: channel = 0
     :: channel = 1
     :: channel = 2
     :: channel = 3
     fi;
     if
     :: channel == HOP && NOISE < 1400 -> streak++
     :: else -> streak = 0
     fi;
     assert(streak < LOG)
  od
}

active [3] proctype outdoors() {
  do
  :: reading[_pid - 1]++
  :: reading[_pid - 1] = 5 * reading[_pid - 1]
  od
}
