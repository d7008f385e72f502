"""The executor, under a real CodeAgent whose model is scripted."""

from decimal import Decimal
from importlib.util import find_spec

import pytest

import strobe

pytestmark = pytest.mark.skipif(find_spec("smolagents") is None, reason="needs the smolagents extra")


class Desk:
    """It imports smolagents only when it is made, so that collecting the tests stays quick."""

    def __init__(self, **options):
        from smolagents import tool

        from strobe.integrations.smolagents import StrobeExecutor

        @tool
        def ticket(title: str, urgent: bool = False) -> int:
            """Opens a ticket.

            Args:
                title: What is wrong.
                urgent: Whether it cannot wait.
            """
            if not title:
                raise ValueError("a ticket needs a title")
            self.ran.append((title, urgent))
            return len(self.ran)

        @tool
        def refund(amount: int) -> str:
            """Pays back.

            Args:
                amount: How much.
            """
            return strobe.needs_approval(self.ran.append, when=lambda amount: amount > 100)(amount) or "paid"

        self.ran, self.tools, self.executor = [], [ticket, refund], StrobeExecutor(**options)

    def agent(self, *actions, **options):
        from smolagents import ChatMessage, CodeAgent, Model

        script = iter(actions)

        class Scripted(Model):
            def generate(self, messages, **_):
                return ChatMessage("assistant", f"<code>\n{next(script)}\n</code>")

        options = {"tools": self.tools, "executor": self.executor, "verbosity_level": -1, **options}
        return CodeAgent(model=Scripted(), **options)

    def run(self, *actions, variables=None, **options):
        agent = self.agent(*actions, **options)
        answer = agent.run("Help.", additional_args=variables)
        self.steps = agent.memory.steps[1:]
        return answer


def test_tools_variables_logs_and_the_answer():
    desk = Desk()
    first = "numbers = [ticket(each, urgent=True) for each in titles]\nprint('opened', numbers)\nticket('c')"
    last = "from decimal import Decimal\nfinal_answer({'numbers': numbers, 'cost': Decimal('1.10')})"
    assert desk.run(first, last, variables={"titles": ["a", "b"]}) == {"numbers": [1, 2], "cost": Decimal("1.10")}
    assert desk.ran == [("a", True), ("b", True), ("c", False)]
    assert desk.steps[0].observations == "Execution logs:\nopened [1, 2]\nLast output from code snippet:\n3"
    assert desk.steps[0].action_output == 3


def test_the_answer_ends_the_action_and_keeps_its_changes():
    desk = Desk()
    action = "x = 1\ntry:\n    final_answer(answer=None)\nexcept Exception:\n    x = 2\nticket('late')"
    assert desk.run(action) is None
    assert (len(desk.steps), desk.ran, desk.executor.environment["x"]) == (1, [], 1)


def test_no_assignment_loses_a_tool():
    desk = Desk()
    assert desk.run("ticket = 0", "del final_answer", "ticket = ticket('a')\nfinal_answer(ticket)") == 1
    assert "'ticket' is a tool" in desk.steps[0].error.message
    assert desk.run("final_answer(ticket('b'))") == 2


def test_a_failure_rolls_back_and_names_the_tools_that_ran():
    desk = Desk()
    assert desk.run("x = [1]", "x.append(ticket('a'))\nprint('so far')\nticket('')", "final_answer(x)") == [1]
    assert "ValueError: a ticket needs a title" in desk.steps[1].error.message
    assert "ticket(title='a') gave 1" in desk.steps[1].error.message
    assert desk.steps[1].observations == "Execution logs:\nso far\n"


@pytest.mark.parametrize(
    ("action", "error"),
    [("while True: pass", "fuel"), ("import os", "os"), ("ticket()", "title"), ("x = (", "SyntaxError")],
)
def test_the_agent_goes_on_after_bad_code(action, error):
    desk = Desk(limits=strobe.Limits(fuel=100_000))
    assert desk.run(action, "final_answer('fine')") == "fine"
    assert error in desk.steps[0].error.message


def test_objects_of_the_host_pass_through_and_those_of_the_code_become_text():
    desk, picture = Desk(), object()
    own = "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int\nP(1)"
    loop = "a = []\na.append(a)\na"
    assert desk.run(own, loop, "final_answer((P(2), it))", variables={"it": picture}) == ("P(x=2)", picture)
    assert [each.action_output for each in desk.steps[:2]] == ["P(x=1)", "[[...]]"]


def test_a_managed_agent_is_a_function():
    inner, desk = Desk(), Desk()
    helper = inner.agent("print('inner')\nfinal_answer(n * 2)", name="doubler", description="Doubles.")
    action = "print('outer')\nfinal_answer(doubler(task='Double it.', additional_args={'n': 21}))"
    assert desk.run(action, managed_agents=[helper]).endswith("42")
    assert desk.steps[0].observations.startswith("Execution logs:\nouter\nLast")


def test_state_is_forked_and_stored(tmp_path):
    options = {"store": tmp_path / "state.db", "conversation_id": "main"}
    desk = Desk(**options)
    desk.run("basket = ['tea']\nfinal_answer(0)")
    other = desk.executor.fork("other")
    assert desk.run("basket.append('cake')\nfinal_answer(basket)", executor=other) == ["tea", "cake"]
    other.cleanup()
    assert desk.executor("basket").output == ["tea"]
    desk.executor.cleanup()
    desk = Desk(**{**options, "conversation_id": "other"})
    assert desk.run("final_answer([*basket, ticket('a')])") == ["tea", "cake", 1]
    desk.executor.cleanup()


@pytest.mark.parametrize(
    ("decision", "answer", "paid"),
    [(True, "paid", [250]), ("too much", "denied: too much", []), (None, "no approve=", [])],
)
def test_a_call_that_needs_approval_is_decided_at_once(decision, answer, paid):
    asked = []
    desk = Desk(approve=decision and (lambda approval: asked.append(str(approval)) or decision))
    action = "print(refund(5))\ntry:\n    x = refund(250)\nexcept PermissionError as e:\n    x = e\nfinal_answer(x)"
    assert answer in desk.run(action)
    assert (desk.ran, asked) == ([5, *paid], ["refund(amount=250)"] if decision else [])
    assert desk.steps[0].observations.startswith("Execution logs:\npaid\nLast")


@pytest.mark.parametrize("approve", [lambda approval: 1 / 0, lambda approval: None])
def test_a_fault_of_approve_is_a_denial_and_the_model_hears_what_ran(approve):
    desk = Desk(approve=approve)
    desk.run("refund(5)\nrefund(250)", "final_answer(0)")
    told = str(desk.steps[0].error)
    assert "denied: approve failed" in told
    assert "refund(amount=5) gave 'paid'" in told
    assert desk.ran == [5]


def test_an_image_goes_from_tool_to_tool():
    from PIL import Image
    from smolagents import tool

    @tool
    def draw(size: tuple[int, int]) -> Image.Image:
        """Draws.

        Args:
            size: In pixels.
        """
        return Image.new("RGB", size)

    @tool
    def width(image: Image.Image) -> int:
        """Measures.

        Args:
            image: Any.
        """
        return image.width

    assert Desk().run("image = draw((3, 4))", "final_answer(width(image))", tools=[draw, width]) == 3
