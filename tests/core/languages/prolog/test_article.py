"""Programs in the manner of the PREDIBAG article, and the article's own where its text is at hand."""

import re
from pathlib import Path

import pytest

from strobe.logic import Knowledge

SEEDS = Path(__file__).parents[5] / "shared" / "seeds"


class Vectordb:
    """Equal to a text with which it shares a capitalised word of some length."""

    def __init__(self, text):
        self.words = set(re.findall(r"[A-Z]\w{4,}", text))

    def __eq__(self, other):
        return bool(self.words & other.words)


def execute_code(code, result):
    result.bind("no digits" if not code.isdigit() else int(code))
    return code.isdigit()


@pytest.fixture(scope="module")
def article():
    """Gives the article's lines from one that starts so to one that ends so."""
    if not SEEDS.exists():
        pytest.skip("the article is in ../shared")
    text = next(SEEDS.glob("002_*.txt")).read_text(encoding="utf-8")

    def passage(first, last):
        start = text.index("\n" + first)
        return text[start : text.index(last, start) + len(last)]

    return passage


def test_a_function_gives_a_value_and_binds_an_argument_at_once(kb, output):
    kb.environment["execute_code"] = execute_code
    kb.consult("""// Says how it went.
        run(?code, ?out) :- ?ok is execute_code(?code, ?out), println("ok:", ?ok).""")
    assert [kb.first("run(?code, ?out)", code=code) for code in ("12", "x")] == [{"out": 12}, {"out": "no digits"}]
    assert output.getvalue() == "ok: true\nok: false\n"


def test_the_family(article):
    kb = Knowledge()
    kb.consult(article('parent("george", "sam")', '"john").') + article("ancestor(?X, ?Y)", "ancestor(?Y, ?Z)."))
    assert kb.holds('ancestor("george", "john").')
    assert [each["Descendant"] for each in kb.solutions('ancestor("george", ?Descendant)')] == ["sam", "andy", "john"]


def test_the_prompt(article, kb):
    kb.environment["vprompt"] = lambda model, prompt, reply: reply.bind(f"{model} says <{len(prompt)}>")
    kb.environment["extractcode"] = lambda reply, code: code.bind(re.search("<(.*)>", reply)[1])
    kb.environment["execution"] = execute_code
    kb.consult(article("create(?Prompt", "execution(?Code, ?Resultat)."))
    assert kb.first('create("four", ?Resultat)') == {"Resultat": 4}


def test_the_retrieval(article, kb):
    kb.environment["Vectordb"] = Vectordb
    kb.environment["vprompt"] = lambda model, prompt, reply: reply.bind(f"{model}: {prompt}")
    kb.consult(article("//Nous bouclons", "generate_response(?Query, ?Context, ?Response).\n"))
    assert kb.holds(article("bool x = append(", "])").removeprefix("\nbool x = "))
    response = kb.first('rag_query("Et Paris ?", ?Response)')["Response"]
    assert re.fullmatch(r"llama3: Informations pertinentes: .*France.*Eiffel.*Et Paris \?", response)
    assert "Londres" not in response


def test_the_correction(article, kb, output):
    kb.environment["execute_code"] = execute_code
    kb.consult(article("execution(?model", "correct_and_retry(?model, ?code, ?error, ?result)."))
    kb.consult('correct_and_retry(?model, ?code, "no digits", ?result) :- execution(?model, "42", ?result).')
    assert kb.first('execution("m", "forty-two", ?result)') == {"result": 42}
    assert output.getvalue().splitlines() == [
        "Exécution",
        "Exécution échouée. Tentative de correction.",
        "Exécution",
        "Exécution réussie: 42",
    ]
