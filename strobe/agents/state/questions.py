"""An agent's questions that await a reply."""

from strobe.agents.definition import Key
from strobe.agents.message import Message
from strobe.agents.model import Question


class Questions:
    def __init__(self) -> None:
        self.by_name: dict[str | None, Question] = {}
        self._by_conversation: dict[Key, dict[str, Question]] = {}

    def put(self, question: Question) -> None:
        self.by_name[question.name] = question
        self._by_conversation.setdefault(question.conversation, {})[question.name] = question

    def drop(self, question: Question) -> None:
        if self.by_name.pop(question.name, None) is not None:
            others = self._by_conversation[question.conversation]
            del others[question.name]
            if not others:
                del self._by_conversation[question.conversation]

    def is_open(self, question: Question) -> bool:
        return self.by_name.get(question.name) is question

    def answered_by(self, reply: Message) -> Question | None:
        """The question that the message replies to, if it comes from the one who was asked."""
        question = self.by_name.get(reply.in_reply_to)
        return question if question is not None and question.message.receiver == reply.sender else None

    def of(self, conversation: Key) -> list[Question]:
        return list(self._by_conversation.get(conversation, {}).values())

    def rebuild(self) -> None:
        self._by_conversation = {}
        for question in self.by_name.values():
            self._by_conversation.setdefault(question.conversation, {})[question.name] = question
