import contextlib
import io
import sys
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress


@contextmanager
def managed(name, catches=(), raises=None):
    print("enter", name)
    try:
        yield name
    except catches as error:
        print(name, "caught", repr(error))
    finally:
        print("exit", name)
        if raises:
            raise raises


def chain_of(error):
    if error is None:
        return []
    return [repr(error), *chain_of(None if error.__suppress_context__ else error.__context__)]


@contextmanager
def reported():
    try:
        yield
    except BaseException as error:
        print(chain_of(error))


with managed("a", KeyError) as name:
    raise KeyError(name)
with reported(), managed("b"):
    raise StopIteration(1)
with reported(), managed("c", raises=OSError("late")):
    raise ValueError("early")


@managed("decorator")
def decorated():
    return 1


print(decorated(), decorated(), decorated.__name__)


@contextmanager
def yielding(times):
    for _ in range(times):
        with suppress(KeyError):
            yield


for times in (0, 2):
    with reported(), yielding(times):
        pass

with reported(), ExitStack() as stack:
    stack.callback(print, "last", end="!\n")
    stack.enter_context(managed("d", raises=KeyError("third")))
    stack.enter_context(managed("e", raises=OSError("second")))
    raise ValueError("first")
with reported(), ExitStack() as stack:
    stack.enter_context(managed("f", raises=KeyError("after")))
    stack.push(lambda *details: True)
    raise ValueError("suppressed")
with ExitStack() as stack:
    stack.enter_context(managed("g"))
    later = stack.pop_all()
print("still open")
later.close()
with reported():
    ExitStack().enter_context(1)

with contextlib.closing(io.StringIO()) as file, contextlib.nullcontext(4) as four:
    print(file.closed, four, isinstance(file, contextlib.AbstractContextManager))
print(file.closed)

with contextlib.redirect_stdout(io.StringIO()) as outer:
    print("one", 1)
    with contextlib.redirect_stdout(io.StringIO()) as nested, contextlib.redirect_stderr(nested):
        sys.stdout.write("two")
        print("three", file=sys.stderr)
    print("four")
print(repr(outer.getvalue()), repr(nested.getvalue()))


@asynccontextmanager
async def connected(name):
    with managed(name, KeyError):
        yield name


async def farewell(word):
    print(word)


async def numbers():
    with managed("numbers"):
        yield 1


@connected("around")
async def main():
    async with AsyncExitStack() as stack:
        stack.push_async_callback(farewell, "bye")
        stack.enter_context(managed("plain"))
        raise KeyError(await stack.enter_async_context(connected("h")))
    async with contextlib.aclosing(numbers()) as items:
        print(await anext(items))
    async with connected("i"):
        raise StopAsyncIteration("through")


with reported():
    main().send(None)
