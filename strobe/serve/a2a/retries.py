"""What a retry needs besides the agent's receipt for its `messageId`: the same context, and the whole reply."""

from collections import OrderedDict
from hashlib import blake2b

from a2a.types import Message, TaskState

from strobe.serve.rules import ALLOWANCE

MAX_REMEMBERED = 16 << 20

# A reply, and the state of its task if it needs one.
Answer = tuple[Message, TaskState | None]


def fingerprint(caller: str, message: Message) -> str:
    """Returns a UUID that is the same for a message and its retries, and differs for any other."""
    parts = [each.SerializeToString(deterministic=True) for each in (*message.parts, message.metadata)]
    heading = repr((caller, message.context_id, message.message_id, *map(len, parts))).encode()
    name = blake2b(b"".join([heading, *parts]), digest_size=16).hexdigest()
    return f"{name[:8]}-{name[8:12]}-8{name[13:16]}-8{name[17:20]}-{name[20:]}"  # version 8, which is free-form


class RecentAnswers:
    """The latest answers that hold more than a receipt does, such as displayed text, up to `MAX_REMEMBERED` bytes."""

    def __init__(self) -> None:
        self._answers: OrderedDict[str, tuple[bytes, TaskState | None, str]] = OrderedDict()
        self._size = 0

    def find(self, name: str) -> Answer | None:
        found = self._answers.get(name)
        return None if found is None else (Message.FromString(found[0]), found[1])

    def add(self, name: str, caller: str, reply: Message, state: TaskState | None) -> None:
        self._answers[name] = (data := reply.SerializeToString()), state, caller
        self._size += len(data) + ALLOWANCE
        while self._size > MAX_REMEMBERED:
            self._remove(next(iter(self._answers)))

    def forget(self, caller: str) -> None:
        for name in [name for name, answer in self._answers.items() if answer[2] == caller]:
            self._remove(name)

    def _remove(self, name: str) -> None:
        self._size -= len(self._answers.pop(name)[0]) + ALLOWANCE
