/* A shop sends a payment again if the bank is slow to answer. The bank cannot tell the copy from a new payment. */

mtype = { pay, done };

chan requests = [2] of { mtype, byte };
chan replies = [2] of { mtype, byte };
byte charged;

active proctype shop() {
  requests ! pay, 7;
  if
  :: replies ? done, 7
  :: empty(replies) ->
     requests ! pay, 7;
     replies ? done, 7;
     assert(charged == 1)
  fi
}

active proctype bank() {
  byte order;
end:
  do
  :: requests ? pay, order ->
     charged++;
     replies ! done, order
  od
}
