/* 200 stations pass three tokens round a ring. */
#define N 200
bit token[N];

active [N] proctype station() {
end:
    do
    :: d_step { token[_pid] && !token[(_pid + 1) % N]; token[_pid] = 0; token[(_pid + 1) % N] = 1 }
    od
}

init { d_step { token[0] = 1; token[70] = 1; token[140] = 1 } }
