"""Exception groups and `except*`."""


def attempt(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__, error)


def refused(function, *args, **kwargs):
    """Prints only the class of the error, where its wording depends on the version."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        print(type(error).__name__)
    else:
        print("accepted")


def tree():
    return ExceptionGroup("top", [ValueError(1), ExceptionGroup("inner", [TypeError(2), ValueError(3)]), KeyError(4)])


group = tree()
group.add_note("note")
print(group, group.message, len(group.exceptions), group.split(ValueError), group.subgroup(OSError))
print(group.subgroup(lambda error: error.args == (2,)), group.subgroup(Exception) is group)
print(group.subgroup(KeyError).__notes__, type(BaseExceptionGroup("", [ValueError()])), ExceptionGroup[ValueError])
attempt(BaseExceptionGroup, "a", [KeyboardInterrupt()])
attempt(ExceptionGroup, "a", [KeyboardInterrupt()])
attempt(ExceptionGroup, "a", [])
attempt(ExceptionGroup, "a", [1])
attempt(ExceptionGroup, "a", {ValueError()})
attempt(ExceptionGroup, 1, [ValueError()])
refused(group.split, 3)


class Coded(ExceptionGroup):
    def __new__(cls, message, errors, code):
        made = super().__new__(cls, message, errors)
        made.code = code
        return made

    def derive(self, errors):
        return Coded(self.message, errors, self.code)


print([part.code for part in Coded("c", [ValueError(), TypeError()], 7).split(ValueError)])


def handle(error, action):
    try:
        try:
            raise error
        except* ValueError as caught:
            print("values", repr(caught))
            if action == "again":
                raise
            if action == "new":
                raise OSError("new") from None
        except* TypeError as caught:
            print("types", repr(caught))
        finally:
            print("finally")
    except Exception as left:
        print("left", repr(left), repr(left.__context__))


for action in ["nothing", "again", "new"]:
    handle(tree(), action)
    handle(ValueError(5), action)
    handle(KeyError(6), action)
handle(ExceptionGroup("all", [ValueError(7)]), "new")


def catches(types):
    try:
        raise ValueError
    except* types:
        pass


attempt(catches, ExceptionGroup)
attempt(catches, 3)
for jump in ["break", "continue", "return", "for y in x: break"]:
    for name in ["", " as error"]:
        source = f"def f():\n for x in ():\n  try: pass\n  except* OSError{name}:\n   {jump}"
        refused(exec, source, {})
