// expect: 2 states, 2 transitions
/* np_ is false exactly while some process stands at a progress label */
byte x;
active proctype P() { do :: x = 1; progress: x = 0 od }
never always_np { do :: true :: np_ -> break od; accept: do :: np_ od }
never tracks_label { accept: do :: np_ == (x == 0) od }
