/* Two users can both see the lock free before either takes it. */

#ifndef N
#define N 3
#endif

bool locked;
byte inside;

active [N] proctype user() {
trying:
  !locked -> locked = true;
critical:
  inside++;
  assert(inside == 1);
  inside--;
  locked = false;
  goto trying
}
