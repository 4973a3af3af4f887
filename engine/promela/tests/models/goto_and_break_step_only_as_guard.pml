// expect: 7 states, 6 transitions
/* goto and break after a statement cost no step; as the first statement of an option they cost one */
byte x;
active proctype P() {
  x = 1; goto a;
a: b: do :: x = 2; break od;
  do :: break od;
  if :: goto c fi;
c: x = 3
}
