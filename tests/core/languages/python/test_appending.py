"""A text that is built by appending costs what is appended, and is in every way the text that CPython builds."""

import asyncio
import random

import pytest

from strobe import ConversionError, Environment, EvalError, LimitError, Limits
from tests.core.snapshots.test_chains import Log
from tests.core.snapshots.test_python_model import rebased

BASE = """
class Desk: pass
desk, kept = Desk(), {}
log = "a start " * 150
log += "of the base"
desk.log = kept["log"] = old = log
"""
PLACES = ["log", "desk.log", "kept['log']", "old"]
LINE = "a line of about forty characters, again\n"


def holding(source, **limits):
    environment = Environment(language="python", limits=Limits(**limits))
    environment.eval(source)
    return environment


def random_piece(chance):
    letters = chance.choice(["ab\n"] * 12 + ["aé"] * 3 + ["a€\U0001f642"])
    return "".join(chance.choices(letters, k=chance.choice([0, 1, 1, 7, 40, 40, 200, 500])))


def random_change(chance):
    place, other, piece = chance.choice(PLACES), chance.choice(PLACES), repr(random_piece(chance))
    return chance.choice(
        [f"{place} += {piece}"] * 6
        + [
            f"{place} = {place} + {piece} + '.'",
            f"{place} = {other} + {piece}",
            f"piece = {piece}; log = f'{{log}}{{piece}}!'",
            f"for _ in range(30): {place} += {piece}[:30]",
            f"{place} = {piece} + {other}[:-3]",
            f"{place} += {other}[-900:]",
        ]
    )


def random_reading(chance):
    place, other, piece = chance.choice(PLACES), chance.choice(PLACES), repr(random_piece(chance)[:3])
    start, end = chance.randrange(-2000, 4000), chance.randrange(-2000, 4000)
    return (
        f"{place}, len({place}), {place}[{start}:{end}], {place}[{start} % len({place})], {piece} in {place}, "
        f"{place}.endswith({piece}), {place}.startswith({other}[9:{end}], 9), {place} == {other}, {place} < {other}, "
        f"{{{place}: 1}}.get(''.join([{other}[:5], {other}[5:]]))"
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_turns_give_what_cpython_does(seed):
    chance, names, log = random.Random(seed), {}, Log(holding(BASE))
    exec(BASE, names)
    for _ in range(60):
        change, detour, reading = random_change(chance), random_change(chance), random_reading(chance)
        match chance.randrange(9):
            case 0:
                log.environment.fork().eval(f"{detour}\n{reading}")
            case 1:
                parent, log.environment = log.environment, log.environment.fork()
                parent.eval(detour)
            case 2:
                with pytest.raises(EvalError, match="KeyError"):
                    log.environment.eval(f"{detour}\n{reading}\nraise KeyError")
            case 3:
                log.reload()
            case 4:
                log.environment = Environment.restore(log.environment.snapshot())
                log.checkpoint()
            case 5:
                log.take_back(detour)
            case 6:
                newer = holding(BASE)
                (log.environment, conflicts), log.base = rebased(log.environment, log.base, newer), newer
                assert not conflicts
                log.checkpoint()
        exec(change, names)
        assert log.environment.eval(f"{change}\n{reading}") == eval(reading, names), f"seed {seed}: {change}"
        log.save()


@pytest.mark.heavy("holds a large text")
@pytest.mark.parametrize(
    "turn",
    ["log += line", "log = log + line", "desk.log += line", "kept['log'] += line", "log = f'{log}{line}'"],
)
def test_a_turn_that_appends_and_reads_the_ends_costs_little(turn):
    log = Log(holding(f"{BASE}line = {LINE!r}\nlog = desk.log = kept['log'] = line * 25_000"))
    place = turn.split()[0]
    reading = f"len({place}), {place}[-50:], {place}[:3], {place}[-1], {place}.endswith(line), {place} == '' or 0"
    for count in range(25_001, 25_100):
        expected = count * len(LINE), (LINE * 2)[-50:], "a l", "\n", True, 0
        assert log.environment.eval(f"{turn}\n{reading}") == expected
        assert log.environment.usage.fuel < 5000
        assert log.save() < 1000
    assert log.environment.usage.memory < 30_000


@pytest.mark.heavy("holds a large text")
def test_the_copy_that_a_search_makes_is_not_kept():
    async def pause():
        await asyncio.sleep(0)

    base = holding(f"log = {LINE!r} * 25_000")
    base["pause"] = pause
    environment = base.fork()
    assert environment.eval("log += 'tea'\n'tea' in log")
    assert asyncio.run(environment.eval_async("log += 's'\n'teas' in log\nawait pause()\nlog.count('teas')")) == 1
    assert environment.usage.memory < 10_000
    assert len(environment.snapshot(base=base)) < 1000


@pytest.mark.heavy("builds a large text")
@pytest.mark.parametrize(
    "source",
    [
        "s = ''\nfor _ in range({}): s += 'a line'",
        "s = ''\nfor n in range({}):\n    if not s.endswith('?') and s[n:n + 1] != '?': s += 'a line'",
        "s, at = 'a line' * {} + '?', 0\nwhile at := s.find('a', at) + 1: pass",
    ],
)
def test_a_loop_is_linear(source):
    few, many = (holding(source.format(count)).usage.fuel for count in (10_000, 100_000))
    assert many < 13 * few


@pytest.mark.heavy("builds a large text")
def test_shared_pieces_do_not_make_a_text_larger_than_the_limit():
    environment = holding("piece = 'x' * 100_000\nlog = piece * 2\nfor _ in range(20): log += piece", memory=4_000_000)
    with pytest.raises(LimitError, match="memory"):
        environment.eval("for _ in range(30): log += piece")
    restored = Environment.restore(environment.snapshot(), limits=Limits(memory=1_500_000))
    for source in "log.upper()", "log[1:]", "log += 'x'", "raise ValueError(log)":
        with pytest.raises(LimitError, match="memory"):
            restored.eval(source)


@pytest.mark.heavy("spells 50 GB")
def test_many_versions_of_a_text_are_compared_in_bounded_room():
    source = "log = 'x' * 5_000_000\nversions = [log := log + 'y' for _ in range(10_000)]"
    first, second = holding(source), holding(source)
    assert not first.diff(second)
    second.eval("versions[-1] += 'z'")
    assert first.diff(second).changed == ["versions"]
    with pytest.raises((ConversionError, LimitError)):
        first["versions"]


@pytest.mark.heavy("builds a large text")
def test_reading_again_and_again_fits_in_a_small_limit():
    source = "log = 'x' * 1_000_000\nfor _ in range(50):\n    log += 'y'\n    assert 'z' not in log"
    assert holding(source, memory=3_500_000).eval("len(log)") == 1_000_050


@pytest.mark.heavy("builds a large text")
def test_very_many_pieces():
    environment = holding("piece, log = 'x' * 400, ''\nfor _ in range(100_000): log += piece")
    restored = Environment.restore(environment.snapshot())
    assert restored.eval("len(log), log[17], log == piece * 100_000") == (40_000_000, "x", True)


def test_how_a_text_was_put_together_is_no_difference():
    whole, pieces = holding("log = 'ab' * 1000"), holding("log = 'ab' * 600\nlog += 'ab' * 400")
    assert not whole.diff(pieces)
    assert holding("log = 'ab' * 600\nlog += 'ba' * 400").diff(pieces).changed == ["log"]


def test_an_upgrade_to_a_base_that_builds_a_text_otherwise():
    old, new = holding("piece = 'ab' * 1000"), holding("piece = 'ab' * 600\npiece += 'ab' * 400")
    for first, second in (old, new), (new, old):
        environment = first.fork()
        environment.eval("log = 'c' * 3000 + piece\nmore = piece + 'd'")
        assert rebased(environment, first, second)[0].eval("log, more") == ("c" * 3000 + "ab" * 1000, "ab" * 1000 + "d")


def test_a_text_crosses_to_the_host_in_an_error_and_as_an_argument():
    environment, seen = holding(BASE), []
    environment["show"] = seen.append
    with pytest.raises(EvalError, match=r"^ValueError: a start a start"):
        environment.eval("show({log: [log]})\nraise ValueError(log)")
    assert seen == [{(log := "a start " * 150 + "of the base"): [log]}]
