"""`strobe demo rag`, with the real embedding model."""

from click.testing import CliRunner

from strobe.cli import main
from strobe.cli.demos.rag import ANNS_FACT, FACTS, QUERY


def demo(url):
    return CliRunner().invoke(main, ["demo", "rag"], env={"STROBE_LLM_URL": url, "STROBE_LLM_MODEL": "small"})


def test_with_no_model_it_retrieves_and_says_that_it_generated_nothing(multilingual):
    result = demo(None)
    assert result.exit_code == 0
    retrieved, rest = result.stdout.split("ann ?- ")[1].split("\n\n")
    assert [line.strip() for line in retrieved.splitlines() if line.startswith(" ")] == [
        FACTS[0],
        ANNS_FACT,
        *FACTS[:2],
    ]
    assert "nothing was generated" in rest


def test_a_model_gets_what_was_retrieved(english, server, monkeypatch):
    monkeypatch.setattr("strobe.semantic.Embedder", lambda: english)
    server.will("C'est Paris.")
    result = demo(server.url)
    assert (result.exit_code, result.stdout.splitlines()[-1].strip()) == (0, "C'est Paris.")
    retrieved = [fact for fact in FACTS if fact in result.stdout.split("bob ?- ")[1]]
    assert len(retrieved) == 2
    assert [text for text in (QUERY, *FACTS, ANNS_FACT) if text in server.prompts[0]] == [QUERY, *retrieved]
