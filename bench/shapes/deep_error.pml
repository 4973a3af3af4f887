/* A sequence number wraps after 100,000 messages. */
chan line = [2] of { int };

active proctype sender() {
    int next;
end:
    do
    :: line!next; next = (next + 1) % 100000
    od
}

active proctype receiver() {
    int got, last = -1;
    do
    :: line?got; assert(got > last); last = got
    od
}
