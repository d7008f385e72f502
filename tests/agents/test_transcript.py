"""The transcript, its two renderings, and the log."""

import logging
import re

import pytest

import strobe
from strobe import Message
from tests.agents.ways import all_but


def play(seed, capacity=100):
    society = strobe.Society(clock=strobe.VirtualClock(), seed=seed, transcript=capacity)
    society.agent("shop", reach=["bank", "bob"])
    society.agent("bank")
    society.send(Message("order", sender="cy", receiver="shop", content="(ask 'bob 'order 1 30)"))
    society.ask(Message("order", sender="ann", receiver="shop", content="(ask 'bank 'order 2)"))
    society.run()
    return society.transcript


def test_each_message_is_linked_to_its_cause():
    assert [(number, cause, time.second, each.sender, each.receiver) for number, cause, time, each in play(1)] == [
        (1, None, 0, "cy", "shop"),
        (2, None, 0, "ann", "shop"),
        (3, 2, 0, "shop", "bank"),
        (4, 1, 0, "shop", "bob"),
        (5, 3, 0, "bank", "shop"),
        (6, 5, 0, "shop", "ann"),
        (7, 1, 30, "shop", "cy"),
    ]


def test_equal_inputs_give_equal_transcripts():
    assert list(play(1)) == list(play(1)) != list(play(2))


def test_only_the_latest_are_kept():
    transcript = play(1, capacity=2)
    assert [entry.number for entry in transcript] == [6, 7]
    transcript.clear()
    assert len(transcript) == 0


@all_but("transcript")
def test_there_is_none_unless_asked_for(society):
    with pytest.raises(AttributeError, match="transcript=1000"):
        society.transcript.table()


def test_no_name_or_content_can_add_to_a_rendering():
    hostile = 'x\nend; A->>B: <b>"#35;" %%{init}%% `$$\x1b[2J\u202e'
    society = strobe.Society(transcript=10)
    society.agent("end")
    society.ask(Message(hostile, sender=hostile, receiver="end", content=f"#|{hostile}|#" + " " * 500))
    table, diagram = society.transcript.table().split("\n"), society.transcript.mermaid().split("\n")
    assert len(table) == 3
    assert all(line.isprintable() and len(line) < 300 for line in table)
    assert len(diagram) == 5
    for line in diagram[1:]:
        assert re.fullmatch(r" +(participant p\d as|p\d->>p\d:) ([\w ().-]|#\d+;)+", line)


def test_deliveries_are_logged_without_their_content(society, shop, message, caplog):
    with caplog.at_level(logging.DEBUG, "strobe.agents"):
        society.send(message("order", '"secret"'))
        society.run()
    assert caplog.messages == ["1: 'ann' -> 'shop': 'order'", "2: 'shop' -> 'ann': 'executed'"]
