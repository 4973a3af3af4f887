/* Go-back-N over links that lose messages. Buffered channels. */

#ifndef WINDOW
#define WINDOW 3
#endif
#ifndef ACKS
#define ACKS WINDOW
#endif
#define MODULUS (WINDOW + 1)

chan data = [WINDOW] of { byte };
chan acks = [ACKS] of { byte };
byte sent_upto, delivered;

active proctype sender() {
  byte base, outstanding, cursor, ack;
  do
  :: outstanding < WINDOW -> outstanding++; sent_upto = (base + outstanding) % MODULUS
  :: cursor < outstanding && nfull(data) -> data!(base + cursor) % MODULUS; cursor++
  :: cursor > 0 -> cursor = 0
  :: acks?ack ->
     d_step {
       ack = (ack + MODULUS - base) % MODULUS;
       assert(ack <= outstanding);
       base = (base + ack) % MODULUS;
       outstanding = outstanding - ack;
       cursor = 0;
       ack = 0
     }
  od
}

active proctype receiver() {
  byte number;
  do
  :: data?number ->
     if
     :: number == delivered -> assert(delivered != sent_upto); delivered = (delivered + 1) % MODULUS
     :: else
     fi;
     number = 0;
     acks!delivered
  od
}

active proctype noise() {
  do
  :: data?_
  :: acks?_
  od
}
