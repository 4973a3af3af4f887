/* A cook and a baker each need the pan and the lid, and take them in a different order. */

bool pan_taken, lid_taken;

active proctype cook() {
  atomic { !pan_taken -> pan_taken = true };
  atomic { !lid_taken -> lid_taken = true };
  lid_taken = false;
  pan_taken = false
}

active proctype baker() {
  atomic { !lid_taken -> lid_taken = true };
  atomic { !pan_taken -> pan_taken = true };
  pan_taken = false;
  lid_taken = false
}
