"""Chains of `yield from`, whose outer generators only pass things on."""

import sys


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except BaseException as error:
        return type(error).__name__, str(error), repr(error.__context__)


def leaf(chain):
    received = None
    while received != "stop":
        try:
            received = yield received, [link.gi_running for link in chain], repr(sys.exc_info()[1])
        except KeyError as error:
            received = error.args
        if received == "fail":
            raise ValueError("in the leaf")
        if received == "again":
            received = attempt(next, chain[-1])
    return "leaf"


def relay(inner, name):
    try:
        result = yield from inner
    except ValueError as error:
        result = yield name, "caught", repr(error), repr(error.__context__)
    finally:
        print("leaving", name)
    yield name, result
    return name


def handling(inner):
    try:
        raise OSError("outer")
    except OSError:
        return (yield from inner)


def build():
    chain = []
    chain.append(leaf(chain))
    for name in "ab":
        chain.append(relay(chain[-1], name))
    chain.append(handling(chain[-1]))
    chain.append(relay(chain[-1], "c"))
    return chain


for script in (
    [None, 1, 2, "stop", None, None, None, None],
    [None, 1, "again", "fail", 5, None, None, None, None],
):
    chain = build()
    for sent in script:
        print(attempt(chain[-1].send, sent), [link.gi_running for link in chain])

# Any link may be driven by itself, and the others find it where it has got to.
chain = build()
for link, sent in [(4, None), (4, 1), (1, 2), (4, 3), (0, "stop"), (4, None), (2, None), (4, None), (4, None)]:
    print(attempt(chain[link].send, sent))

chain = build()
print(next(chain[-1]), next(chain[-1]), chain[-1].throw(KeyError(1))[:2], next(chain[-1]))
chain[-1].close()
print([attempt(next, link) for link in chain])


def walk(depth):
    if depth:
        yield from walk(depth - 1)
        yield depth
        yield from walk(depth - 1)


def nested(depth):
    yield from nested(depth - 1) if depth else range(3)
    yield depth


print(list(walk(5)), sum(nested(120)))


def twice(inner):
    for attempts in range(3):
        try:
            yield from inner
        except ValueError:
            yield "refused", attempts


def reentering():
    yield 1
    yield 2
    yield next(outer)
    yield 3


inner = reentering()
outer = twice(inner)
print(next(outer), next(outer), next(inner), list(outer))
