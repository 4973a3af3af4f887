// expect: 2:26 error goto_loop: this jump leads back to itself with no statement between
active proctype P() { a: goto b; b: goto a }
