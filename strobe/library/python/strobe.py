"""What Strobe gives its guests. Its submodules `protocols`, `timers`, `prolog` and `planning` have the rest."""

import _literals

__all__ = [
    "AskError",
    "Message",
    "Pair",
    "Symbol",
    "Term",
    "Variable",
    "ask",
    "call",
    "evaluate",
    "evaluate_message",
    "generator_evaluator",
    "partners",
    "read",
    "reply",
    "self",
    "shared",
    "source",
    "suspend",
]


def suspend(value=None, /):
    """Commits the turn, whose result is `Suspended(value)`. Gives the answer with which the host resumes it."""
    return _pausing(_granted("suspend"), value)


def _pausing(function, *arguments):
    return _import("_event_loop").pausing(function, *arguments)


def _scheme(procedure, *arguments):
    """Calls a procedure of Scheme's library on data, and gives its result as data."""
    return _from_scheme(_granted(procedure)(*[_to_scheme(each) for each in arguments]))


def _agent_grant(who, name):
    if _granted("%agent-name") is False:
        raise RuntimeError(f"{who}: this environment belongs to no agent")
    return _granted(name)


def _checked_text(role, text):
    if not isinstance(text, str):
        raise TypeError(f"{role} must be a str, not {type(text).__name__}")
    return _concatenate("", text)


def _finished(result):
    """Runs a coroutine to its end, so that whatever the society calls may be an `async def`."""
    return _run_main(result) if type(result) is _CoroutineType else result


# The values of Scheme and Prolog that Python has no type for. They cross to the host as its classes of these names.


class _Value:
    __slots__ = ()

    def _fields(self):
        return tuple([getattr(self, name) for name in self.__match_args__])

    def __eq__(self, other):
        return self._fields() == other._fields() if type(other) is type(self) else NotImplemented

    def __hash__(self):
        return hash(self._fields())

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self._fields()))})"


class Symbol(_Value):
    """A symbol of Scheme, or an atom of Prolog. It is not equal to its name, which `str` gives."""

    __slots__ = __match_args__ = ("name",)

    def __init__(self, name):
        self.name = _checked_text("a symbol's name", name)

    def __hash__(self):
        return hash(self.name)  # which the host counts on, for the keys of a dict that it gives

    def __str__(self):
        return self.name


class Variable(_Value):
    """An unbound variable of Prolog."""

    __slots__ = __match_args__ = ("name",)

    def __init__(self, name):
        self.name = _checked_text("a variable's name", name)

    def __str__(self):
        return self.name


class Term(_Value):
    """A compound term of Prolog."""

    __slots__ = __match_args__ = ("name", "args")

    def __init__(self, name, *args):
        self.name, self.args = _checked_text("a term's name", name), args

    def _fields(self):
        return self.name, *self.args


class Pair(_Value):
    """A pair that does not start a proper list."""

    __slots__ = __match_args__ = ("car", "cdr")

    def __init__(self, car, cdr):
        self.car, self.cdr = car, cdr


# Messages. The host checks all that is sent, so nothing here is a safeguard.


def read(text, language="python"):
    """The data that the text spells, in "python" or "scheme". Nothing in it is run."""
    if language not in ("python", "scheme"):
        raise ValueError(f"language must be 'python' or 'scheme', not {language!r}")
    text = _checked_text("text", text)
    return _literals.read(text) if language == "python" else _scheme("%text->content", text)


class call:
    """The content that calls a function on data, in whichever language its receiver speaks."""

    __slots__ = ("arguments", "function")

    def __init__(self, function, /, *arguments):
        self.function, self.arguments = _checked_text("a function's name", function), arguments

    def __repr__(self):
        return _literals.write_call(self.function, self.arguments)


def _written(content, receivers):
    """Gives the text and the language of content for these receivers."""
    grant = _granted("%agent-language")
    language = "python" if grant is False else _from_scheme(grant(receivers))
    return _written_in(content, language), language


def _written_in(content, language):
    if isinstance(content, str):
        return _concatenate("", content)
    if language == "python":
        return repr(content)
    is_call = type(content) is call
    text = (
        _scheme("%call->text", content.function, [*content.arguments])
        if is_call
        else _scheme("%content->text", content)
    )
    if "#<" in text:
        try:
            read(text, language)
        except SyntaxError:
            raise TypeError(f"an agent that speaks Scheme cannot be sent {content!r}") from None
    return text


class Message:
    """A speech act. Content that is a str is its text; any other is written in the receiver's language."""

    __slots__ = __match_args__ = ("performative", "sender", "receiver", "content", "language")

    def __init__(self, performative, *, receiver, content="", sender=None):
        self.performative, self.receiver = (
            _checked_text("performative", performative),
            _checked_text("receiver", receiver),
        )
        self.sender = _own_name() if sender is None else _checked_text("sender", sender)
        self.content, self.language = _written(content, [self.receiver])

    @property
    def value(self):
        """The content read as data, never run. Content that is neither Python nor Scheme stays text."""
        return read(self.content, self.language) if self.language in ("python", "scheme") else self.content

    def __repr__(self):
        ends = f"sender={self.sender!r}, receiver={self.receiver!r}"
        return f"Message({self.performative!r}, {ends}, content={self.content!r})"


def _message(performative, sender, receiver, content, language):
    made = object.__new__(Message)
    made.performative, made.sender, made.receiver, made.content, made.language = (
        performative,
        sender,
        receiver,
        content,
        language,
    )
    return made


def _incoming(performative, sender, content, language):
    return _message(performative, sender, _own_name(), content, language)


def _messages_in(result):
    result = _finished(result)
    if result is None:
        return []
    messages = [result] if isinstance(result, Message) or not _is_iterable(result) else [*result]
    if isinstance(result, str) or not all(isinstance(each, Message) for each in messages):
        raise TypeError(f"expected a Message, a list of them or None as the result, not {type(result).__name__}")
    return messages


def _outgoing(result):
    """Gives what the host takes: five texts for each message."""
    return [
        tuple([_checked_text(f"a message's {name}", getattr(each, name)) for name in Message.__match_args__])
        for each in _messages_in(result)
    ]


def reply(message, performative, value=None):
    """The answer to a message, with the value's `repr` as its content."""
    if not isinstance(message, Message):
        raise TypeError(f"reply() takes a Message, not {type(message).__name__}")
    # The answer in a third language is in that language too, so its text goes as it is.
    is_text = isinstance(value, str) and message.language not in ("python", "scheme", "")
    content, language = (value, message.language) if is_text else (repr(value), "python")
    return _message(_checked_text("performative", performative), message.receiver, message.sender, content, language)


def self():
    """The agent's name."""
    return _from_scheme(_granted("symbol->string")(_agent_grant("self", "%agent-name")))


_own_name = self


def partners():
    """This partner, and then the others whom its turns may address."""
    return [each.name for each in _from_scheme(_agent_grant("partners", "%agent-partners")())]


# The evaluator.


def evaluate(text):
    """Runs the text in the conversation's globals, and gives its last statement's value if that is an expression."""
    return _finished(_evaluate(False, _checked_text("text", text)))


# Partners read this source and run it again, so it mentions public names only.
def evaluate_message(message):
    """Takes each message of a conversation, and gives the messages to send. Assign to it to replace it."""
    import strobe

    match message.performative:
        case "assertion":
            strobe.evaluate(message.content)
            return strobe.reply(message, "ack")
        case "request":
            return strobe.reply(message, "answer", strobe.evaluate(message.content))
        case "order":
            return strobe.reply(message, "executed", strobe.evaluate(message.content))
        case "ack" | "answer" | "executed" | "inform" | "agree":
            return None
        case "refuse" | "failure" | "reject-proposal" | "not-understood":
            return None
    return strobe.reply(message, "answer", ["no-such-performative", message.performative])


_STANDARD_EVALUATOR = evaluate_message


def _is_evaluator_replaced():
    return evaluate_message is not _STANDARD_EVALUATOR


class generator_evaluator:
    """An evaluator from a generator function of the first message. Each `yield` sends, and gives the next message."""

    __slots__ = ("_dialogue", "_function", "_is_running")

    def __init__(self, function):
        if not callable(function):
            raise TypeError(f"generator_evaluator() takes a generator function, not {type(function).__name__}")
        self._function, self._dialogue, self._is_running = function, None, False

    def __call__(self, message):
        # It is found running if it waits in an `ask`, or if what followed the reply has failed.
        if self._is_running and _granted("null?")(_granted("%questions")) is False:
            raise RuntimeError("the dialogue is waiting for the reply to an ask")
        dialogue, self._dialogue, self._is_running = self._dialogue, None, True
        if dialogue is None:
            dialogue, message = self._function(message), None
        try:
            sent, self._dialogue = dialogue.send(message), dialogue
        except StopIteration as end:
            sent = end.value
        self._is_running = False
        return sent


def source(function):
    """The text of a function's `def` or `lambda`, without its decorators."""
    function = function.__func__ if type(function) is _MethodType else function
    if type(function) is not _FunctionType:
        raise TypeError(f"source() takes a function that is written in Python, not {type(function).__name__}")
    text, start, end = _locate_source(function)
    text = _library_text(_written_module(function)) if text is None else text
    if text is None or not end:
        raise ValueError(f"{function.__qualname__} has no source")
    before = text[text.rfind("\n", 0, start) + 1 : start]
    margin = before[: len(before) - len(before.lstrip())]
    return text[start:end].replace(f"\n{margin}", "\n")


# Asking.


class AskError(Exception):
    """The answer to an `ask` was a `failure`, a `refuse` or a `not-understood`. That message is `reply`."""


def ask(receiver, performative, content="", timeout=None):
    """Sends a message and commits the turn. Gives the value of the reply, in a new turn."""
    _agent_grant("ask", "%agent-pose")
    question = Message(performative, receiver=receiver, content=content)
    if not (timeout is None or (isinstance(timeout, (int, float)) and not isinstance(timeout, bool))):
        raise TypeError(f"timeout must be a number of seconds or None, not {type(timeout).__name__}")
    seconds = False if timeout is None else float(timeout)
    posed = question.receiver, question.performative, question.content, seconds
    act, text, language = _pausing(_scheme, "%ask-in-text", *posed)
    if act is False:
        raise TimeoutError(f"no reply in time from {receiver}")
    answer = _incoming(act, question.receiver, text, language)
    if act not in ("failure", "refuse", "not-understood"):
        return answer.value
    error = AskError(_complaint(answer))
    error.reply = answer
    raise error


def _complaint(answer):
    try:
        value = answer.value
    except (SyntaxError, ValueError):
        value = None
    match value:
        case [Symbol("failure"), _, str(text)]:
            # What has come down a chain of agents is passed on as it is.
            cause = text.removeprefix("strobe.AskError: ").removeprefix("ask: ")
            return cause if cause != text else f"{answer.sender} failed: {text}"
    return f"{answer.sender} replied {answer.performative} {answer.content}"


# Shared state.


class _SharedState:
    """What all of the agent's conversations see. Reads give copies, and writes commit with the turn."""

    __slots__ = ()
    __iter__ = __contains__ = None

    def __getitem__(self, name):
        _hold(name, False)
        return _literals.read(_from_scheme(_granted("%agent-read")(name)))

    def __setitem__(self, name, value):
        _hold(name, True)
        _granted("%agent-write")(name, repr(value))

    def __repr__(self):
        return "<shared state>"


def _hold(name, writing):
    _agent_grant("shared", "%agent-hold")(_checked_text("a name in the shared state", name), writing)


shared = _SharedState()
