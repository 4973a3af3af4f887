/* Twenty claims about a ticket lock. */
#define N 4
byte next, serving, inside;
bool waits[N], holds[N];

active [N] proctype thread() {
    byte ticket;
    do
    :: atomic { ticket = next; next = (next + 1) % (2 * N); waits[_pid] = true };
       ticket == serving;
       atomic { waits[_pid] = false; holds[_pid] = true; inside++ };
       atomic { holds[_pid] = false; inside-- };
       serving = (serving + 1) % (2 * N)
    od
}

ltl served0 { [] (waits[0] -> <> holds[0]) }
ltl leaves0 { [] (holds[0] -> <> !holds[0]) }
ltl alone0 { [] (holds[0] -> inside == 1) }
ltl patient0 { [] (waits[0] -> (waits[0] U holds[0])) }
ltl apart0 { [] !(holds[0] && holds[1]) }
ltl served1 { [] (waits[1] -> <> holds[1]) }
ltl leaves1 { [] (holds[1] -> <> !holds[1]) }
ltl alone1 { [] (holds[1] -> inside == 1) }
ltl patient1 { [] (waits[1] -> (waits[1] U holds[1])) }
ltl apart1 { [] !(holds[1] && holds[2]) }
ltl served2 { [] (waits[2] -> <> holds[2]) }
ltl leaves2 { [] (holds[2] -> <> !holds[2]) }
ltl alone2 { [] (holds[2] -> inside == 1) }
ltl patient2 { [] (waits[2] -> (waits[2] U holds[2])) }
ltl apart2 { [] !(holds[2] && holds[3]) }
ltl served3 { [] (waits[3] -> <> holds[3]) }
ltl leaves3 { [] (holds[3] -> <> !holds[3]) }
ltl alone3 { [] (holds[3] -> inside == 1) }
ltl patient3 { [] (waits[3] -> (waits[3] U holds[3])) }
ltl apart3 { [] !(holds[3] && holds[0]) }
