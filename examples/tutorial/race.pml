/* Two gates count the visitors of a park. */

byte visitors, finished;

active [2] proctype gate() {
  byte count;
  count = visitors;
  visitors = count + 1;
  finished++;
  assert(finished < 2 || visitors == 2)
}
