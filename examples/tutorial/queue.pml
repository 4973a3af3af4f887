/* The gates draw numbers, and are served in that order. */

bool waiting[2];
byte inside, drawn, served;

active [2] proctype gate() {
  byte number;
  do
  :: waiting[_pid] = true;
     atomic { number = drawn; drawn = (drawn + 1) % 2 };
     number == served;
     waiting[_pid] = false;
     inside++;
     inside--;
     served = (served + 1) % 2
  od
}

/* racewalk: always inside <= 1
   racewalk: waiting[0] leads to !waiting[0] */
