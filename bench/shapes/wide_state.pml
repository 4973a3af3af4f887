/* A state of 2 KB: three writers fill a table of pages, each from its own end. */
#define PAGES 2040
#define STEPS 60
byte page[PAGES];
byte turn;

active [3] proctype writer() {
    byte done, i;
    do
    :: d_step {
           done < STEPS;
           for (i : 0 .. 10) { page[(_pid * STEPS + done) * 11 + i] = page[(_pid * STEPS + done) * 11 + i] + 1 + (i + _pid) % 7 };
           i = 0; done++; turn = (turn + _pid) % 3
       }
    :: else -> break
    od;
    assert(page[_pid * STEPS * 11] > 0 && turn < 3)
}
