/* The lock is never free, and the end label makes that look like a valid end. */

#ifndef N
#define N 3
#endif

bool locked = true;
byte inside;

active [N] proctype user() {
trying:
end:
  atomic { !locked -> locked = true };
critical:
  inside++;
  assert(inside == 1);
  inside--;
  locked = false;
  goto trying
}
