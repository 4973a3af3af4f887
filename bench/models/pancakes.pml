/* Every order that flipping the top of a stack of pancakes can reach. One process, loops inside d_step. */

#ifndef N
#define N 10
#endif

byte stack[N];

init {
  byte low, high, held;
  d_step {
    for (low : 0 .. N - 1) { stack[low] = low }
    low = 0
  }
  do
  :: atomic {
       select (high : 1 .. N - 1);
       d_step {
         do
         :: low < high -> held = stack[low]; stack[low] = stack[high]; stack[high] = held; low++; high--
         :: else -> break
         od;
         low = 0; high = 0; held = 0
       }
     }
  od
}
