"""What release 0.1.0 wrote, its faults included. Run this file with that release to write the fixtures again."""

import json
from pathlib import Path

import pytest

from strobe import Environment

FIXTURES = Path(__file__).parent / "fixtures" / "release-0.1.0"
ITEMS = """(define-record-type item (make n) item? (n n)) (define tea (make 1))
           (define t (make-hash-table (lambda (a b) (equal? a b)) hash))"""
PADDING = "(define mine (iota 100))"
BASE_DIGEST = slice(10, 26)  # of a snapshot

# The base's turns, the conversation's, a question and its answer.
CASES = {
    "merged-base": (
        ["(define next-id (delay (let ((n 0)) (lambda () (set! n (+ n 1)) n))))", "(force next-id)"],
        [PADDING],
        "(list (length mine) ((force next-id)) ((force next-id)))",
        [100, 1, 2],
    ),
    "library-closure": (
        ["(define doubles (stream-map (lambda (n) (* 2 n)) (stream-from 0)))", "(stream-ref doubles 2)"],
        ["(define thirds (stream-map (lambda (n) (/ n 3)) doubles))"],
        "(list (stream-ref thirds 3) (stream-ref doubles 5))",
        [2, 10],
    ),
    "custom-table-in-base": (
        [f"{ITEMS} (hash-table-set! t tea 1)"],
        ["(define k (make 2)) (hash-table-set! t k 5)"],
        "(hash-table-set! t k 6) (list (hash-table-ref t tea) (hash-table-ref t k) (hash-table-size t))",
        [1, 6, 2],
    ),
    "custom-table": (
        ["0"],
        [ITEMS, "(hash-table-set! t (list tea) 1) (hash-table-set! t car 2)"],
        "(hash-table-delete! t car) (list (hash-table-ref t (list tea)) (hash-table-size t))",
        [1, 1],
    ),
    "key-changed-after-removal": (
        ["(define key (list 1)) (define t (make-hash-table)) (hash-table-set! t key 1) (define pad (make-vector 400))"],
        ["(hash-table-delete! t key) (set-car! key 2)"],
        "(hash-table-size t)",
        0,
    ),
}


def after(environment, turns):
    for turn in turns:
        environment.eval(turn)
    return environment


def saved(name):
    return {part: bytes.fromhex(data) for part, data in json.loads((FIXTURES / f"{name}.json").read_text()).items()}


@pytest.mark.parametrize("name", CASES)
def test_a_base_has_the_digest_that_it_had(name):
    base = after(Environment(), CASES[name][0])
    assert base.snapshot(base=base)[BASE_DIGEST] == saved(name)["difference"][BASE_DIGEST]


@pytest.mark.parametrize("way", ["rebuilt base", "restored base", "whole"])
@pytest.mark.parametrize("name", CASES)
def test_it_opens_whole_and_can_be_saved_again(name, way):
    base_turns, _, question, answer = CASES[name]
    base = after(Environment(), base_turns) if way == "rebuilt base" else Environment.restore(saved(name)["base"])
    restored = Environment.restore(saved(name)["whole" if way == "whole" else "difference"], base=base)
    again = [Environment.restore(data, base=base) for data in (restored.snapshot(), restored.snapshot(base=base))]
    assert [each.eval(question) for each in (restored, *again)] == [answer] * 3


def write_fixtures():
    FIXTURES.mkdir(exist_ok=True)
    for name, (base_turns, turns, _, _) in CASES.items():
        base = after(Environment(), base_turns)
        conversation = after(base.fork(), turns)
        parts = {
            "base": base.snapshot(),
            "whole": conversation.snapshot(),
            "difference": conversation.snapshot(base=base),
        }
        (FIXTURES / f"{name}.json").write_text(json.dumps({part: data.hex() for part, data in parts.items()}, indent=1))


if __name__ == "__main__":
    write_fixtures()
