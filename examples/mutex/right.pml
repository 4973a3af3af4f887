/* Testing the lock and taking it are one step. */

#ifndef N
#define N 3
#endif

bool locked;
byte inside;

active [N] proctype user() {
trying:
  atomic { !locked -> locked = true };
critical:
  inside++;
  assert(inside == 1);
  inside--;
  locked = false;
  goto trying
}
