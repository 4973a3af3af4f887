/* Two clerks move money between the same accounts in opposite directions. Each locks its source account first, so
   each can end up waiting for the other. No assertion is needed to find that. */

bool locked[2];
byte balance[2] = 10;

inline lock(account) {
  atomic { !locked[account] -> locked[account] = true }
}

active [2] proctype clerk() {
  byte from = _pid, to = 1 - _pid;
  lock(from);
  lock(to);
  balance[from]--;
  balance[to]++;
  locked[to] = false;
  locked[from] = false
}
