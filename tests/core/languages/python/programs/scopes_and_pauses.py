"""Corners of scopes, patterns and generators, where the order of evaluation or of binding shows."""


def failed_pattern():
    first = "kept"
    match [1, 4]:
        case [first, 3] | [3, first]:
            pass
    print(first)
    match [1, 4]:
        case [first, 3] | [1, first] if first < 0:
            pass
    print(first)


def assigned_during_a_pause():
    value, items = 1, [1]

    def generator():
        table = {}
        table[(yield)] = value
        items[0] += yield
        yield table

    running, old = generator(), items
    next(running)
    value = 5
    running.send("key")
    items = [10]
    print(running.send(1), old, items)


def thrown():
    def catching():
        try:
            yield
        except KeyError as error:
            print(repr(error.__context__))
            try:
                yield
            except IndexError as other:
                print(repr(other.__context__))
        try:
            yield
        except GeneratorExit as error:
            print(repr(error.__context__))

    running = catching()
    next(running)
    try:
        raise ValueError("the caller's")
    except ValueError:
        running.throw(KeyError("first"))
        running.throw(IndexError("second"))
        running.close()


def finished_coroutine():
    async def nothing():
        pass

    coroutine = nothing()
    coroutine.close()
    try:
        coroutine.throw(KeyError())
    except RuntimeError as error:
        print(error)


def finished_asynchronous_generator():
    async def stream():
        yield

    finished = stream()
    for step in (finished.aclose, lambda: finished.athrow(KeyError())):
        try:
            step().send(None)
        except StopIteration as stop:
            print(stop.value)


def prepared_namespace():
    inner = outer = "function"

    class Prepared(type):
        @classmethod
        def __prepare__(cls, name, bases):
            return {"inner": "namespace"}

    class Reader(metaclass=Prepared):
        print(inner, outer)


failed_pattern()
assigned_during_a_pause()
thrown()
finished_coroutine()
finished_asynchronous_generator()
prepared_namespace()

exec("name = 'global'\ndef f():\n  (name): int\n  print(name)\nf()", {})
exec("def f(x):\n  if x == 1: pass\n" + "  elif x == 2: return\n" * 1000 + "  else: print('last')\nf(0)", {})
for source in [
    "def f():\n  try: pass\n  except* KeyError: return",
    "for a in ():\n  try: pass\n  except* KeyError as error: break",
    "try: pass\nexcept* KeyError:\n  for a in (): break",
    "def f(a):\n  global a",
    "def f(a):\n  def g(a):\n    nonlocal a",
]:
    try:
        exec(source, {})
        print("accepted")
    except SyntaxError as error:
        print(error.msg)
