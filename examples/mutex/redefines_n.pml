/* The racy lock, with nobody to race against. */

#undef N
#define N 1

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
