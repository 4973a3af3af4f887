/* Each step sorts a list, in some hundred statements. */
#define N 12
byte list[N];
byte rounds;

active [3] proctype sorter() {
    byte i, j, held, mine;
    do
    :: atomic {
           mine < 14 ->
           list[(rounds + _pid) % N] = (list[mine % N] + _pid + 1) % 4;
           for (i : 0 .. N - 2) {
               for (j : 0 .. N - 2 - i) {
                   if
                   :: list[j] > list[j + 1] -> held = list[j]; list[j] = list[j + 1]; list[j + 1] = held
                   :: else
                   fi
               }
           };
           assert(list[0] <= list[N - 1]);
           i = 0; j = 0; held = 0; mine++; rounds++
       }
    :: else -> break
    od
}
