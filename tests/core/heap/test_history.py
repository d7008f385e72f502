"""History gives way, oldest first, before the limit on memory is reached."""

import pytest

from strobe import Environment, Limits, OutOfMemory

pytestmark = pytest.mark.heavy("megabytes of data")

LIMITS = Limits(memory=4 << 20)
SLOTS = 100_000  # a fifth of the limit
WAYS = {
    "item": lambda env, n: env.__setitem__("doc", (n,) * SLOTS),
    "define": lambda env, n: env.eval(f"(define doc (make-vector {SLOTS} {n}))"),
    "set!": lambda env, n: env.eval(f"(set! doc (make-vector {SLOTS} {n}))"),
    "eval": lambda env, n: env.eval(f"(eval '(set! doc (make-vector {SLOTS} {n})))"),
    "callback": lambda env, n: env.call("store", n),
    "after del": lambda env, n: (env.__delitem__("doc"), env.__setitem__("doc", (n,) * SLOTS)),
    "closure": lambda env, n: env.eval(
        f"(define doc (let ((v (make-vector {SLOTS} {n}))) (vector {n} (lambda () v))))"
    ),
}


def numbers(env, name="doc"):
    return env.eval(f"(map (lambda (v) (vector-ref v 0)) (environment-history (interaction-environment) '{name}))")


@pytest.fixture(params=["root", "fork"])
def env(request):
    env = Environment(LIMITS)
    env["doc"] = (0,)
    env = env if request.param == "root" else env.fork()
    env["store"] = lambda n: env.__setitem__("doc", (n,) * SLOTS)
    return env


@pytest.mark.parametrize("way", WAYS)
def test_the_latest_values_stay(env, way):
    for n in range(1, 21):
        WAYS[way](env, n)
        kept = numbers(env)
        assert kept == list(range(n + 1))[-len(kept) :]
        assert len(kept) >= min(n + 1, 4)


def test_the_oldest_go_first_whatever_their_name_and_slight_ones_stay(env):
    for n, name in enumerate(["price", "price", "old", "old", "new", "new", "new", "other"]):
        env[name] = (n,) * (1 if name == "price" else SLOTS)
    assert [numbers(env, name) for name in ("price", "old", "new")] == [[0, 1], [3], [5, 6]]


def test_it_gives_way_in_the_middle_of_a_turn(env):
    for n in range(5):
        env["doc"] = (n,) * SLOTS
    assert env.eval("(length (map - (iota 55000)))") == 55_000


def test_many_slight_values_give_way_too():
    env = Environment(Limits(memory=1 << 20))
    for n in range(8):
        env.eval(" ".join(f"(define x{index} (make-vector 20 {n}))" for index in range(1500)))
    assert numbers(env, "x0")[-2:] == [6, 7]


def test_a_turn_that_fails_all_the_same_takes_no_history_with_it(env):
    for n in range(1, 5):
        env["doc"] = (n,) * SLOTS
    with pytest.raises(OutOfMemory):
        env.eval(f"(define more (map (lambda (n) (make-vector {SLOTS} n)) (iota 5)))")
    assert numbers(env) == [0, 1, 2, 3, 4]


def test_a_forked_environment_leaves_its_owner_room(env):
    env.eval("(define what-if (fork-environment))")
    for n in range(20):
        env.eval(f"(eval '(define doc (make-vector {SLOTS} {n})) what-if) (set! doc (make-vector {SLOTS} {n}))")
    assert env.eval("(eval '(vector-ref doc 0) what-if)") == 19


def test_a_restored_environment_with_a_lower_limit(env):
    for n in range(1, 5):
        env["doc"] = (n,) * SLOTS
    restored = Environment.restore(env.snapshot(), limits=Limits(memory=2 << 20))
    restored["small"] = 1
    assert numbers(restored) == [3, 4]
