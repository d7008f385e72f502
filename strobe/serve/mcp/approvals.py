"""Who decides on a waiting program's calls: the person, if the client can ask one, and otherwise the tool `resume`."""

from collections.abc import Sequence

from mcp.types import InputRequiredResult

from strobe.agents.model import Waiting
from strobe.integrations.conversations import Key
from strobe.serve.approvals import calls_of
from strobe.serve.mcp import elicitation
from strobe.serve.mcp.call import Call
from strobe.serve.mcp.conversations import Conversations, Mistake

TO_RESUME = "Do not send it again. Show this to the user, and give their decision to the tool resume."
UNANSWERED = "The user has not decided. Do not send it again: the tool resume asks them once more."


class Approvals:
    """A program is durable, and holds nothing, by the time that anyone is asked."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations

    async def evaluate(self, call: Call, key: Key, source: str) -> str | InputRequiredResult:
        if (answer := elicitation.answer_in(call)) is not None:
            return await self._take_answer(call, key, *answer)
        outcome = await self._conversations.evaluate(key, source)
        return outcome if isinstance(outcome, str) else await self._ask(call, key, outcome)

    async def resume(
        self, call: Call, key: Key, approve: Sequence[str], deny: Sequence[str], reason: str
    ) -> str | InputRequiredResult:
        if (answer := elicitation.answer_in(call)) is not None:
            return await self._take_answer(call, key, *answer)
        if set(approve) & set(deny):
            raise Mistake("an id is in both approve and deny, so nothing was decided")
        waiting = await self._program_with(key, {*approve, *deny})
        if waiting.cut_short or (elicitation.can_elicit(call) and (approve or not deny)):
            return await self._ask(call, key, waiting)
        if not (approve or deny):
            raise Mistake(self._conversations.notice(waiting, "Give these ids in approve or in deny."))
        decisions = {**dict.fromkeys(approve, True), **dict.fromkeys(deny, reason or False)}
        return await self._ask(call, key, await self._conversations.decide(key, waiting, decisions))

    async def _program_with(self, key: Key, ids: set[str]) -> Waiting:
        """Returns the oldest program of the conversation that waits for all of those approvals."""
        if not (programs := await self._conversations.waiting(*key)):
            raise Mistake(f"no call is waiting for approval in {key[1]!r}")
        for each in programs:
            if ids <= calls_of(each.proposal).keys():
                return each
        listing = self._conversations.listing(programs)
        raise Mistake(f"no one program is waiting for all of those ids, so nothing was decided. These wait:\n{listing}")

    async def _ask(self, call: Call, key: Key, outcome: str | Waiting) -> str | InputRequiredResult:
        while not isinstance(outcome, str):
            if outcome.cut_short:  # Nobody is asked again. Any answer ends it, with the error that says so.
                outcome = await self._conversations.decide(key, outcome, {})
                continue
            if not elicitation.can_elicit(call):
                return self._conversations.notice(outcome, TO_RESUME)
            if elicitation.has_rounds(call):
                return elicitation.input_required(outcome.proposal)
            outcome = await self._apply(key, outcome, await elicitation.elicit(call, outcome.proposal))
        return outcome

    async def _take_answer(self, call: Call, key: Key, form: str, answer: object) -> str | InputRequiredResult:
        for each in await self._conversations.waiting(*key):
            if elicitation.name_of_form(each.proposal) == form:
                return await self._ask(call, key, await self._apply(key, each, answer))
        return await self._ask(call, key, self._conversations.recall(key, form))

    async def _apply(self, key: Key, waiting: Waiting, answer: object) -> str | Waiting:
        if (decisions := elicitation.decisions_in(answer, waiting.proposal)) is None:
            return self._conversations.notice(waiting, UNANSWERED)
        return await self._conversations.decide(key, waiting, decisions, elicitation.name_of_form(waiting.proposal))
