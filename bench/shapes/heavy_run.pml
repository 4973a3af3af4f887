/* A server that starts a process for each request, some of which start another. */
#define REQUESTS 7
byte load, served;

proctype logger(byte id) { load++; served = (served + id) % 5; load-- }

proctype handler(byte id) {
    load++;
    if
    :: id % 3 == 0 -> run logger(id)
    :: else
    fi;
    assert(load > 0);
    load--
}

init {
    byte id;
    for (id : 1 .. REQUESTS) { _nr_pr < 8 -> run handler(id) }
}
