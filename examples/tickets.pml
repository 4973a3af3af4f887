/* Two kiosks sell the last seat of a concert. Each checks that a seat is left, and then takes it. */

byte seats = 1;
byte tickets = 0;

active [2] proctype kiosk() {
  if
  :: seats > 0 ->
     seats = seats - 1;
     tickets = tickets + 1;
     assert(tickets <= 1)
  :: else -> skip
  fi
}
