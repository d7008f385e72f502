"""Tasks, with an order of events that does not depend on the speed of the host."""

import asyncio


async def work(name, passes, fails=False):
    try:
        for _ in range(passes):
            await asyncio.sleep(0)
    except asyncio.CancelledError as error:
        print(name, "cancelled", error.args)
        raise
    print(name, "ends")
    if fails:
        raise ValueError(name)
    return name


async def attempt(awaitable):
    try:
        print(repr(await awaitable))
    except BaseException as error:
        print("raised", repr(error))


async def gathering():
    await attempt(asyncio.gather(work("a", 3), work("b", 1), asyncio.sleep(0.001, "c")))
    await attempt(asyncio.gather(work("a", 1, True), work("b", 2), return_exceptions=True))
    await attempt(asyncio.gather(work("a", 1, True), work("b", 2)))
    await attempt(asyncio.gather())
    together = asyncio.gather(work("a", 9), work("b", 9))
    await asyncio.sleep(0)
    together.cancel()
    await attempt(together)
    for next_one in asyncio.as_completed([work("slow", 9), work("quick", 1)]):
        await attempt(next_one)
    tasks = [asyncio.create_task(work(name, passes), name=name) for name, passes in [("x", 1), ("y", 9)]]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    print([task.get_name() for task in done], [task.get_name() for task in pending], len(asyncio.all_tasks()))
    await asyncio.wait(pending)


async def cancelling():
    task = asyncio.create_task(work("a", 9))
    task.add_done_callback(lambda task: print("callback", task.cancelled()))
    await asyncio.sleep(0)
    print(task.cancel("why"), task.cancelling(), task.done())
    await attempt(task)
    print(task.cancel())
    inner = asyncio.create_task(work("shielded", 5))
    outer = asyncio.shield(inner)
    outer.cancel()
    await attempt(outer)
    await attempt(inner)
    await attempt(asyncio.wait_for(asyncio.sleep(60), 0.001))
    await attempt(asyncio.wait_for(work("in time", 1), 60))
    await attempt(asyncio.wait_for(work("never starts", 1), 0))
    try:
        async with asyncio.timeout(60) as far, asyncio.timeout(0.001) as near:
            while True:
                await asyncio.sleep(0)
    except TimeoutError:
        print(far.expired(), near.expired(), asyncio.current_task().cancelling())


async def futures():
    loop = asyncio.get_running_loop()
    future = loop.create_future()
    try:
        future.result()
    except asyncio.InvalidStateError as error:
        print(error, future)
    loop.call_later(0.001, future.set_result, 5)
    print(await future, future, future.exception(), await asyncio.to_thread(max, 1, 2))
    start = loop.time()
    await asyncio.sleep(0.01)
    print(loop.time() - start >= 0.009, asyncio.iscoroutinefunction(work), asyncio.iscoroutine(work))
    coroutine = work("nested", 0)
    try:
        asyncio.run(coroutine)
    except RuntimeError as error:
        print(error, asyncio.iscoroutine(coroutine))
    await coroutine


async def groups():
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(work(name, 1)) for name in "ab"]
    print([task.result() for task in tasks])
    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(work("bad", 1, True))
            group.create_task(work("long", 99))
            await work("body", 99)
    except* ValueError as errors:
        print(repr(errors), asyncio.current_task().cancelling())


async def locks():
    async def hold(lock, name):
        async with lock:
            print(name, "in", lock.locked())
            await asyncio.sleep(0)
        print(name, "out")

    for lock in (asyncio.Lock(), asyncio.Semaphore(2)):
        tasks = [asyncio.create_task(hold(lock, name)) for name in "abcde"]
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        tasks[2].cancel()
        await asyncio.wait(tasks)
        print(lock.locked())
    event, condition, items = asyncio.Event(), asyncio.Condition(), []

    async def watch():
        await event.wait()
        async with condition:
            print(await condition.wait_for(lambda: items))

    watcher = asyncio.create_task(watch())
    event.set()
    await asyncio.sleep(0)
    async with condition:
        items.append(1)
        condition.notify_all()
    await watcher
    for action in (asyncio.Lock().release, asyncio.BoundedSemaphore().release, asyncio.Queue().get_nowait):
        try:
            action()
        except Exception as error:
            print(repr(error))


async def queues():
    async def consume(queue):
        while True:
            print("got", await queue.get(), queue.qsize())
            queue.task_done()

    for queue in (asyncio.Queue(2), asyncio.LifoQueue(), asyncio.PriorityQueue()):
        consumer = asyncio.create_task(consume(queue))
        for item in (2, 3, 1):
            await queue.put(item)
        await queue.join()
        consumer.cancel()


async def leaves_a_task():
    task = asyncio.create_task(work("left", 99))
    await asyncio.sleep(0)
    return task.done()


for main in (gathering, cancelling, futures, groups, locks, queues, leaves_a_task):
    print(main.__name__, asyncio.run(main()))
try:
    asyncio.get_running_loop()
except RuntimeError as error:
    print(error)
loop = asyncio.new_event_loop()
print(loop.run_until_complete(work("by hand", 1)))
loop.close()
