"""The agents that the shards' tests talk to. Each worker imports this file."""

import logging
import os
import signal
from functools import partial
from pathlib import Path

import strobe
from strobe.agents.storage.encoding import PIECE
from strobe.agents.storage.flush import StoreFlush
from strobe.store.sql import SqlStore

COUNTER = "(define count 0) (define (bump!) (set! count (+ count 1)) count)"
CLERK = f"""{COUNTER}
    (define (ticket . seconds) (bump!) (apply ask 'office 'order '(bump!) seconds))
    (define (pass-on m)
      (list (kqmlmsg 'answer (self) (message-sender m) (bump!)) (kqmlmsg 'order (self) 'office '(bump!))))
    (set! evaluate-kqmlmsg
          (let ((as-before evaluate-kqmlmsg))
            (lambda (m) (if (eq? (message-performative m) 'pass-on) (pass-on m) (as-before m)))))"""
BROKER = """
    (define (on-request m)
      (start-contract-net '(dear cheap middling) (message-content m)
                          (lambda (bids) (car (sort bids (lambda (a b) (< (message-content a) (message-content b))))))
                          (lambda (outcomes) (reply m 'inform outcomes)))
      (reply m 'agree 'searching))"""

GAZETTE = """
    (define heard '())
    (define (follow!)
      (start-subscription 'sensor 'heat (lambda (m) (set! heard (cons (message-content m) heard))) list))"""
# It notes the answers that no question awaits.
POLLSTER = """
    (define strays '())
    (set! evaluate-kqmlmsg
          (let ((as-before evaluate-kqmlmsg))
            (lambda (m)
              (if (eq? (message-performative m) 'answer)
                  (begin (set! strays (cons (message-content m) strays)) '())
                  (as-before m)))))"""


def setup(society):
    def ask_within(partner):
        return society.ask(strobe.Message.call("bump!", sender=partner, receiver="office")).content

    grants = {"pid": os.getpid, "die": die, "die-once": die_once, "die-after-commit": die_after_commit}
    society.agent("office", COUNTER, grants=grants)
    further = {"ask-within": ask_within, "die-after-a-piece": die_after_a_piece}
    clerk = society.agent("clerk", CLERK, grants=grants | further, reach=["office", "mute", "bob"])
    society.agent("sensor", "(define (on-subscribe m) (reply m 'agree 'gladly))", grants=grants, reach="all")
    society.agent("gazette", GAZETTE, reach=["sensor"])
    society.agent("pollster", POLLSTER, grants=grants, reach=["bob"])
    society.agent("mute", handler=lambda message: None)
    society.agent("stock", "", shared={"left": 5})
    society.agent("booth", "", max_conversations=3)
    society.agent("broker", BROKER, reach="all")
    for name, price in (("dear", 9), ("cheap", 1), ("middling", 5)):
        society.agent(name, handler=partial(bid, price))
    return clerk


def stall(price, notices, society):
    """Each process adds what it logs to the file `notices`."""
    if notices is not None:
        logging.getLogger("strobe").addHandler(Appender(notices))
    society.agent("stall", f"(define sold 0) (define (price) {price}) (define (buy!) (set! sold (+ sold 1)) sold)")


class Appender(logging.Handler):
    def __init__(self, path):
        super().__init__()
        self._path = path

    def emit(self, record):
        with self._path.open("a") as file:
            print(record.getMessage(), file=file)


def bid(price, message):
    if message.performative == "cfp":
        return message.reply("propose", str(price))
    return message.reply("inform", "delivered") if message.performative == "accept-proposal" else None


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(mark):
    if _is_first_time(mark):
        die()


def die_after_commit(mark):
    """The worst moment: the round is durable, and the caller has not heard."""
    commit = StoreFlush.write

    def commit_and_die(flush):
        commit(flush)
        die()

    if _is_first_time(mark):
        StoreFlush.write = commit_and_die


def die_after_a_piece(mark):
    """Part of a large body is then durable, and its turn is not."""
    commit = SqlStore.commit

    def commit_and_die(store, changes, revision):
        commit(store, changes, revision)
        if any(change.key.kind == PIECE and change.data for change in changes):
            die()

    if _is_first_time(mark):
        SqlStore.commit = commit_and_die


def _is_first_time(mark):
    first = not Path(mark).exists()
    Path(mark).touch()
    return first


def traced(path, society):
    """Each process exports its spans to the file, in batches that only a flush sends in time."""
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter

    from strobe.integrations.opentelemetry import instrument

    def line(span):
        return f"{span.context.trace_id} {span.name}\n"

    exporter = ConsoleSpanExporter(out=open(path, "a"), formatter=line)  # noqa: SIM115
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=600_000))
    instrument(society, provider)
    setup(society)
