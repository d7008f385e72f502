"""Where the text goes that an agent's code prints."""

from io import StringIO

import pytest

from strobe import Message, Society

PRINTS = {"python": "print({}, end='')", "scheme": "(display {})"}


def order(society, content, receiver="shop"):
    return society.ask(Message("order", sender="ann", receiver=receiver, content=content))


@pytest.mark.parametrize("language", PRINTS)
def test_output_gets_what_its_own_agent_prints_and_nothing_else_is_shown(language, capfd):
    society, output, printing = Society(), StringIO(), PRINTS[language].format
    shop = society.agent("shop", printing(1), language=language, output=output)
    society.agent("other", printing(7), language=language)
    assert order(society, printing(2)).performative == "executed"
    assert order(society, printing(8), "other").performative == "executed"
    assert order(society, printing(3) + "\nunbound").performative == "failure"
    shop.environment("ann").eval(printing(4))
    assert (output.getvalue(), *capfd.readouterr()) == ("1234", "", "")


def test_stored_conversations_follow_the_present_output_on_the_same_base(tmp_path, caplog):
    outputs = [None, StringIO(), None, StringIO()]
    for output in outputs:
        with Society(store=tmp_path / "shop.db") as society:
            society.agent("shop", "count = 0", language="python", output=output)
            assert order(society, "count += 1; print(count)").performative == "executed"
    assert [output.getvalue() for output in outputs[1::2]] == ["2\n", "4\n"]
    assert not caplog.records  # such as the advice to upgrade


def test_output_must_be_a_stream():
    with pytest.raises(TypeError, match="output must be a text stream"):
        Society().agent("shop", output=print)
