"""What the page can ask. Each call takes a request's fields, gives plain data, and changes no conversation."""

from collections.abc import Callable
from typing import Any

from strobe.agents.survey import RANKS, Conversation, Missing, Survey
from strobe.console import states, waiting
from strobe.console.fields import BadRequest, Fields
from strobe.console.scratch import Scratches
from strobe.console.traffic import Traffic

PAGE = 50
MOST_AGENTS = 100
MOST_TURNS = 1000
MOST_APPROVALS = 200


class Api:
    def __init__(self, survey: Survey, title: str, traffic: Traffic | None) -> None:
        self._survey, self._title, self._traffic, self._scratches = survey, title, traffic, Scratches()
        calls = (self.about, self.agents, self.conversations, self.approvals, self.messages)
        of_one = (self.conversation, self.changes, self.turn, self.bindings, self.evaluate)
        self.calls: dict[str, Callable[[Fields], Any]] = {each.__name__: each for each in (*calls, *of_one)}

    def about(self, _: Fields) -> Any:
        return {"title": self._title, "live": self._traffic is not None, "stored": self._survey.is_stored}

    def agents(self, _: Fields) -> Any:
        """It is apart from `conversations`, since to count takes longer in a large store."""
        names = self._survey.agents()
        shown = [{"name": name, "conversations": self._survey.count(name)} for name in names[:MOST_AGENTS]]
        return {"agents": shown, "more": len(names) - len(shown)}

    def conversations(self, fields: Fields) -> Any:
        if (order := fields.text("order") or "activity") not in RANKS:
            raise BadRequest(f"order must be one of {', '.join(RANKS)}")
        skip = PAGE * (fields.number("page") or 0)
        agent, search, exactly = fields.text("agent"), fields.text("search") or "", bool(fields.number("exactly"))
        rows, is_exact = self._survey.rows(order, agent, search, skip, PAGE + 1, exactly and order == "size")
        shown = [row._asdict() for row in rows[:PAGE]]
        return {"rows": shown, "first": skip + 1, "more": len(rows) > PAGE, "exact": is_exact}

    def approvals(self, _: Fields) -> Any:
        found = self._survey.proposals()
        shown = [{"names": names, **waiting.question(each)} for names, each in found[:MOST_APPROVALS]]
        return {"approvals": shown, "more": len(found) - len(shown)}

    def messages(self, fields: Fields) -> Any:
        if self._traffic is None:
            raise Missing("a store has no live messages: run strobe serve with --console")
        return self._traffic.latest(fields.text("agent"), fields.text("performative"))

    def conversation(self, fields: Fields) -> Any:
        def read(conversation: Conversation) -> Any:
            turns = [{**each._asdict(), "time": each.time.timestamp()} for each in conversation.turns(MOST_TURNS)]
            questions = [waiting.question(each) for each in conversation.questions()]
            numbers = conversation.numbers
            return {"first": numbers[0], "last": numbers[-1], "turns": turns, "questions": questions}

        return self._survey.read(fields.names(), read)

    def changes(self, fields: Fields) -> Any:
        return self._survey.read(fields.names(), states.changed_names)

    def turn(self, fields: Fields) -> Any:
        def read(conversation: Conversation) -> Any:
            state = conversation.detached(number := _kept(conversation, fields))
            before = conversation.detached(number - 1) if number - 1 in conversation.numbers else None
            return {
                "changes": None if before is None else states.changes(before, state),
                "waiting": waiting.programs(state, conversation.questions()),
            }

        return self._survey.read(fields.names(), read)

    def bindings(self, fields: Fields) -> Any:
        state = self._survey.read(fields.names(), lambda found: found.detached(_kept(found, fields)))
        return states.bindings(state, fields.text("search") or "")

    def evaluate(self, fields: Fields) -> Any:
        """Evaluates in the scratch fork that the request names or, if it names none, in a new one."""
        names, fork, source = fields.names(), fields.text("fork"), fields.text("source") or ""
        try:
            # Even for an old fork, which must not outlast its partner's erasure.
            state = self._survey.read(names, lambda found: None if fork else found.detached(_kept(found, fields)))
        except Missing:
            self._scratches.drop(fork)
            raise
        return self._scratches.evaluate(
            names, (fork or "") if state is None else self._scratches.add(names, state), source
        )


def _kept(conversation: Conversation, fields: Fields) -> int:
    numbers, number = conversation.numbers, fields.number("turn")
    if number is not None and number not in numbers:
        raise Missing(f"turn {number} is not kept: the conversation has turns {numbers[0]} to {numbers[-1]}")
    return numbers[-1] if number is None else number
