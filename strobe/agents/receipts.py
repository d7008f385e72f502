"""How a message with an `id`, and the replies to it, are remembered. Stores keep these names and digests for good."""

from hashlib import blake2b
from json.encoder import encode_basestring

from strobe.agents.changes import PutReceipt
from strobe.agents.message import Message
from strobe.agents.model import Receipt, ReceiptKey


def receipt_key(message: Message) -> ReceiptKey:
    return ReceiptKey(message.receiver or "", message.sender or "", _hashed(_json(message.id)))


def digest_of(message: Message) -> str:
    """What tells a retry from another message with the same id."""
    return _hashed(f"[{_json(message.performative)},{_json(message.content)},{_json(message.conversation_id)}]")


def receipt_for(message: Message, sent: list[Message], time: float, *, is_new: bool) -> PutReceipt:
    """The change that remembers those of the messages that reply to `message`."""
    replies = [each for each in sent if each.receiver in (message.sender, *(message.reply_to or ()))]
    return PutReceipt(receipt_key(message), Receipt(digest_of(message), replies, time), is_new)


def _json(text: str | None) -> str:
    return "null" if text is None else encode_basestring(text)


def _hashed(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()
