"""A byte that is not UTF-8 is harmless in a comment of a program. Anywhere else it is an error with its line."""

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli import main
from strobe.cli.files import read_text
from strobe.logic import Knowledge

COMMENTED = {
    "scm": '; José\n#| à #| é |# |#\n#;(é "é" #\\é |é| #;é é) (display #;#;é é "hola") ; ÿ',
    "pl": "% José\n/* à\n é */ :- write(/* é */ hola). % ÿ",
    "py": "# José\n# é\nprint(f'{\"hola\" # é\n}',  # à\n end='') # ÿ",
}
# Each way to have the program in `b` read: the suffix, and the files that lead to it.
LOADERS = {
    "run scheme": ("scm", {}),
    "run prolog": ("pl", {}),
    "run python": ("py", {}),
    "load": ("scm", {"a.scm": '(load "b.scm")'}),
    "load into": ("scm", {"a.scm": '(load "b.scm" (interaction-environment))'}),
    "include": ("scm", {"a.scm": '(include "b.scm")'}),
    "include in a body": ("scm", {"a.scm": '(let () (include "b.scm"))'}),
    "library": (
        "scm",
        {"a.scm": "(import (c))", "c.sld": '; é\n(define-library (c) (import (scheme write)) (include "b.scm"))'},
    ),
    "consult": ("pl", {"a.pl": ":- consult(b)."}),
    "ensure_loaded": ("pl", {"a.pl": ":- ensure_loaded(b)."}),
    "prolog include": ("pl", {"a.pl": ":- include(b)."}),
}
MISPLACED = {
    "scm": ['"é"', '"\\é"', "'café", "'|é|", "#\\é", "#\\éé", "#é", '#;a "é"', '(#;(é) "é")', '#px"é"'],
    "pl": ["a('é').", 'a("é").', "a(`é`).", "café.", "a(É).", "a(0'é).", "a('\\é').", "a :- b é c."],
    "py": ["'é'", "b'é'", "r'\\é'", "f'{1}é'", "f'{1:é}'", "café = 1", "'''é'''"],
}


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode("latin-1"))
        return CliRunner().invoke(main, arguments or ["run", next(iter(files))])

    return invoke


@pytest.mark.parametrize(("suffix", "files"), LOADERS.values(), ids=LOADERS)
def test_a_comment_may_hold_one(command, suffix, files):
    result = command({**files, f"b.{suffix}": COMMENTED[suffix]})
    assert (result.exit_code, result.stdout, result.stderr) == (0, "hola", "")


@pytest.mark.parametrize(("suffix", "files"), LOADERS.values(), ids=LOADERS)
def test_every_loader_gives_the_file_and_the_line(command, suffix, files):
    result = command({**files, f"b.{suffix}": "\n\n" + MISPLACED[suffix][0]})
    assert result.exit_code != 0
    assert "not UTF-8" in result.stderr
    assert f"b.{suffix}:3:" in result.stderr or 'b.py", line 3' in result.stderr


@pytest.mark.parametrize(("suffix", "text"), [(suffix, text) for suffix in MISPLACED for text in MISPLACED[suffix]])
def test_no_token_may_hold_one(command, suffix, text):
    result = command({f"b.{suffix}": f"\n{text}\n"})
    assert result.exit_code == 2
    assert "not UTF-8" in result.stderr
    assert f"b.{suffix}:2:" in result.stderr or 'b.py", line 2' in result.stderr
    assert "\ufffd" in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"a.scm": '(call-with-input-file "data" read)'},
        {"a.pl": ":- open(data, read, In), read(In, _)."},
        {"a.pl": ":- read_file_to_string(data, _, [])."},
    ],
)
def test_a_file_of_data_may_not_hold_one(command, files):
    result = command({**files, "data": "a. % ; é\n"})
    assert result.exit_code == 1
    assert "not UTF-8" in result.stderr


def test_a_schedule_may_not_hold_one(command):
    files = {
        "d.pddl": "(define (domain d) (:predicates (p)) (:action a :parameters () :effect (p)))",
        "p.pddl": "(define (problem p) (:domain d) (:init) (:goal (p)))",
        "s.toml": '[resources]\n"é" = 1\n',
    }
    result = command(files, "plan", "d.pddl", "p.pddl", "--schedule", "s.toml")
    assert result.exit_code == 2
    assert "s.toml:2: this is not UTF-8" in result.stderr


FAILING = {"scheme": ("(define (f) (car 1)) ; José", "(f)"), "python": ("def f(): return 1 / 0 # José", "f()")}


def undecoded(text):
    return text.encode("latin-1").decode(errors="surrogateescape")


@pytest.mark.parametrize("language", FAILING)
def test_a_snapshot_keeps_the_source_and_an_error_shows_it(language):
    source, call = FAILING[language]
    environment = strobe.Environment(language=language)
    environment.eval(undecoded(source))
    with pytest.raises(strobe.EvalError) as raised:
        strobe.Environment.restore(environment.snapshot()).eval(call)
    assert "Jos\ufffd".encode() in raised.value.report().encode()


def test_an_error_shows_a_line_of_prolog():
    with pytest.raises(strobe.EvalError) as raised:
        Knowledge().consult(undecoded(":- _ is 1 / 0. % José"))
    assert "Jos\ufffd".encode() in raised.value.report().encode()


@pytest.mark.parametrize(("language", "name"), [("scheme", "a.scm"), ("python", "a.py")])
def test_a_store_keeps_such_an_agent_and_upgrades_it(command, tmp_path, language, name):
    source, call = FAILING[language]
    (tmp_path / name).write_bytes(source.encode("latin-1"))
    for _ in range(2):
        with strobe.Society(store="s.db") as society:
            agent = society.agent("a", read_text(tmp_path / name), language=language, knowledge=undecoded("a. % é"))
            society.ask(strobe.Message("assertion", sender="ann", receiver="a", content=undecoded(source)))
            reply = society.ask(strobe.Message("request", sender="ann", receiver="a", content=call))
            assert reply.performative == "failure"
            assert agent.turns("ann")[-1].error
    changed = {name: "\n" + source, "k.pl": "b. % é"}
    result = command(changed, "upgrade", "s.db", name, "--knowledge", "k.pl")
    assert (result.exit_code, result.stderr) == (0, "")
    assert command({}, "inspect", "s.db", "a", "ann").exit_code == 0


@pytest.mark.parametrize(
    ("language", "source"), [("scheme", "(define (echo x) x)"), ("python", "def echo(x): return x")]
)
def test_a_hosts_text_with_such_a_byte_is_written_so_that_it_reads_back(language, source):
    name = b"caf\xe9.txt".decode(errors="surrogateescape")
    society = strobe.Society()
    society.agent("files", source, language=language)
    assert society.ask(strobe.Message.call("echo", name, sender="ann", receiver="files")).value == name
    assert Knowledge().first("term_to_atom(Name, _Text), term_to_atom(Again, _Text)", Name=name) == {"Again": name}
