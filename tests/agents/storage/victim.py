"""A process that works on a store until it is killed: `python -m tests.agents.storage.victim STORE FIRST_ROUND`.

It prints the number of each round that has been acknowledged, and starts with the round that was not.
"""

import sys
from itertools import count

import strobe

PARTNERS = [f"p{n}" for n in range(6)]
# Each turn changes its conversation and the shared state, and sends a message that changes another conversation.
# One partner's checkpoints, and some of its deltas, are large enough to go in pieces.
TILL = """
(define total 0)
(define notes (make-vector 3 #f))
(define (note! slot size) (vector-set! notes slot (make-bytevector size (modulo total 256))))
(define (evaluate-kqmlmsg m)
  (set! total (+ total 1))
  (note! 0 800)
  (when (eq? (message-sender m) 'p0)
    (case (modulo total 8) ((1) (note! 1 400000)) ((4 6) (note! 2 140000))))
  (shared-set! 'turns (+ 1 (shared-ref 'turns)))
  (list (reply m 'executed total) (kqmlmsg 'order (self) 'ledger '(set! entries (+ entries 1)))))
"""
LEDGER = "(define entries 0) (define (evaluate-kqmlmsg m) (evaluate-content (message-content m)) '())"


def open_society(store):
    society = strobe.Society(store=store, memory_budget=10_000, keep_turns=3)
    till = society.agent("till", TILL, shared={"turns": 0}, reach=["ledger"])
    return society, till, society.agent("ledger", LEDGER)


def is_whole(environment):
    return environment.eval("(or (= total 0) (equal? (vector-ref notes 0) (make-bytevector 800 (modulo total 256))))")


def play(society, number):
    messages = [strobe.Message("order", sender=name, receiver="till", id=str(number)) for name in PARTNERS]
    replies = society.ask_many(messages) if number % 2 else map(society.ask, messages)
    totals = [reply.content for reply in replies]
    if totals != [str(number)] * len(PARTNERS):
        raise AssertionError(f"round {number} gave {totals}")


if __name__ == "__main__":
    society, *_ = open_society(sys.argv[1])
    print("ready", flush=True)
    for number in count(int(sys.argv[2])):
        play(society, number)
        print(number, flush=True)
        society.run(max_messages=7)
