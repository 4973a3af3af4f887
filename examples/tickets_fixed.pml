/* The kiosks of tickets.pml, with the check and the taking made one indivisible step. */

byte seats = 1;
byte tickets = 0;

active [2] proctype kiosk() {
  if
  :: atomic { seats > 0 -> seats = seats - 1 };
     tickets = tickets + 1;
     assert(tickets <= 1)
  :: else -> skip
  fi
}
