/* The racy lock, without the assertion that gave it away. */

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
  inside--;
  locked = false;
  goto trying
}
