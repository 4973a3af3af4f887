/* A server that starts a process for each request. Processes come and go, and channels travel in messages. */

#ifndef CLIENTS
#define CLIENTS 3
#endif
#define MOST_HANDLERS 3

chan requests = [2] of { chan, byte };

proctype handler(chan back; byte question) {
  byte answer;
  answer = question + 1;
  back!answer
}

active [CLIENTS] proctype client() {
  chan mine = [1] of { byte };
  byte question, answer;
  do
  :: select (question : 0 .. 2);
     requests!mine, question;
     mine?answer;
     assert(answer == question + 1);
     d_step { question = 0; answer = 0 }
  od
}

active proctype server() {
  chan back;
  byte question;
  do
  :: atomic {
       _nr_pr <= CLIENTS + MOST_HANDLERS && nempty(requests) ->
       requests?back, question;
       run handler(back, question)
     }
  od
}
