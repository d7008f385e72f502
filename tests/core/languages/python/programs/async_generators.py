import asyncio
import contextlib


async def count(limit):
    try:
        for number in range(limit):
            await asyncio.sleep(0)
            sent = yield number
            if sent:
                print("sent", sent)
    except KeyError:
        yield "caught"
    finally:
        await asyncio.sleep(0.001)
        print("closed")


async def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


async def stops():
    raise StopAsyncIteration
    yield


async def slow():
    try:
        await asyncio.sleep(60)
        yield
    except asyncio.CancelledError:
        print("cancelled inside")
        raise


@contextlib.asynccontextmanager
async def opened():
    try:
        yield "resource"
    except ValueError as error:
        print("swallowed", error)


async def attempt(awaitable):
    try:
        print(await awaitable)
    except Exception as error:
        print(type(error).__name__, error)


async def main():
    print([number async for number in count(3)], [n async for n in (n * 2 async for n in count(2))])
    numbers = count(5)
    print(aiter(numbers) is numbers, await anext(numbers), await numbers.asend("x"), await numbers.athrow(KeyError))
    print(await numbers.aclose(), await numbers.aclose(), await anext(numbers, "default"))
    await attempt(anext(numbers))
    await attempt(count(1).athrow(ValueError("early")))
    await attempt(count(1).aclose())
    await attempt(anext(stops()))
    await attempt(asyncio.wait_for(anext(slow()), 0.001))
    async with opened() as resource:
        raise ValueError(resource)
    for function in (aiter, anext):
        try:
            function([])
        except TypeError as error:
            print(error)


asyncio.run(main())

generator = stubborn()
for awaitable in (anext(generator), generator.aclose()):
    try:
        awaitable.send(None)
    except (StopIteration, RuntimeError) as error:
        print(repr(error))
