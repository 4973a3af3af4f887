// expect: 11 states, 10 transitions
/* a finished process stays in _nr_pr until every younger process is gone */
bool go;
proctype Old() { skip }
proctype Young() { go }
init { atomic { run Old(); run Young() }; timeout; assert(_nr_pr == 3); go = true; _nr_pr == 1 }
