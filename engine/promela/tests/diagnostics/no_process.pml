// expect: 3:10 error no_process: no process runs at the start of this model
// expect:   help: write `active proctype`, or add `init { run ... }`
proctype P() { skip }
