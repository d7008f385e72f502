"""Forking against making a Lua runtime with the same functions, and what an idle fork weighs."""

from importlib.metadata import version
from itertools import repeat

from lupa import LuaRuntime

from bench.footprint import with_definitions
from bench.report import duration, rounded
from bench.timing import equals, timed

FEW, MANY = 200, 100_000
FORKS, RUNTIMES = 100_000, 100
LUA_SOURCE = "\n".join(f"function f{n}(x) return x + {n} end" for n in range(FEW))


def fork_repeatedly(env):
    for _ in repeat(None, FORKS):
        child = env.fork()
    return child.call(f"f{FEW - 1}", 1)


def make_runtimes():
    for _ in repeat(None, RUNTIMES):
        runtime = LuaRuntime()
        runtime.execute(LUA_SOURCE)
    return runtime.eval(f"f{FEW - 1}(1)")


def test_fork(race, figure, peer):
    peer("lupa", version("lupa"))
    small, large, check = with_definitions(FEW), with_definitions(MANY), equals(FEW)
    few, many, lua = race(
        lambda: fork_repeatedly(small),
        timed(lambda: fork_repeatedly(large), check),
        timed(make_runtimes, check),
        check=check,
    )
    few, many, lua = few / FORKS, many / FORKS, lua / RUNTIMES
    for count, ours in [(FEW, few), (MANY, many)]:
        name = f"`fork()` of {count:,} definitions, speed over a new lupa runtime"
        figure(name, lua / ours, "×", f"{duration(ours)}; lupa {duration(lua)}", at_least=200, headline=count == MANY)
    figure(f"`fork()` of {MANY:,} definitions, time over {FEW}", many / few, "×", "the two rows above", at_most=1.25)


def test_idle_fork(footprint, figure):
    resident, traced = footprint("fork", 200_000)
    detail = f"resident {rounded(resident)} B; tracemalloc {rounded(traced)} B"
    figure("Idle fork", max(resident, traced), " B", detail, at_most=256, headline=True)
