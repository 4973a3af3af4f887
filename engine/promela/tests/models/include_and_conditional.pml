// expect: 3 states, 2 transitions
/* #include resolves beside the model, and #if evaluates C expressions with unknown names as 0 */
#include "include_and_conditional.h"
#if defined(SLOTS) && SLOTS * 2 > 5 && !NOT_DEFINED
byte mode = 1;
#elif SLOTS
byte mode = 2;
#else
this is not Promela
#endif
active proctype P() { assert(mode == 1 && ring[SLOTS - 1] == 0) }
