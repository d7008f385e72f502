"""What a turn of a dialogue costs that narrows a stored constraint problem, at two sizes of the problem."""

from time import process_time

from bench.disk import bytes_written
from bench.report import duration, rounded
from strobe import Message, Society

KNOWLEDGE = """
:- use_module(library(clpfd)).
:- constrain(slots, Slots, (length(Slots, {}), Slots ins 0..1000000, all_different(Slots))).
"""
SIZES = [100, 10_000]


def cost_of_a_turn(file, size, turns):
    with Society(store=file) as society:
        society.agent("planner", knowledge=KNOWLEDGE.format(size))

        def narrow(bound):
            content = f":- constrain(slots, [First|_], First #> {bound})."
            message = Message("assertion", sender="ann", receiver="planner", content=content, language="prolog")
            return society.ask(message).performative

        assert narrow(0) == "ack"
        start, before = process_time(), bytes_written()
        assert all(narrow(bound) == "ack" for bound in range(1, turns + 1))
        cost = (process_time() - start) / turns, (bytes_written() - before) / turns
        assert narrow(1_000_000) == "failure"
    return cost


def test_narrowing(figure, full, tmp_path):
    small, large = (cost_of_a_turn(tmp_path / f"{size}.db", size, 2_000 if full else 200) for size in SIZES)
    name = f"Narrowing a bound among {SIZES[1]:,} variables, over among {SIZES[0]}"
    figure(f"{name}: time", large[0] / small[0], "×", f"{duration(large[0])} and {duration(small[0])}", at_most=2)
    detail = f"{rounded(large[1] / 1e3)} kB and {rounded(small[1] / 1e3)} kB"
    figure(f"{name}: bytes written", large[1] / small[1], "×", detail, at_most=2)
