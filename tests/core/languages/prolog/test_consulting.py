"""Directives, source files, and what the library keeps in an environment."""

import pytest

import strobe
from strobe.logic import Knowledge


def values(kb, goal):
    return [row["X"] for row in kb.solutions(goal)]


def test_directives_run_in_place_and_initialization_at_the_end(kb, output):
    kb.consult("""
        :- initialization(main, main).
        :- initialization(write(b)).
        :- write(a).
        ?- initialization(later).
        later :- write(c).
        main(Arguments) :- write(Arguments).
    """)
    assert output.getvalue() == "abc[]"


def test_syntax_changes_from_its_directive_on(kb):
    kb.consult("""
        :- module(shop, [item/1, op(200, xf, kg)]).
        item("a"). item(2 kg).
        :- op(700, xfx, costs), set_prolog_flag(double_quotes, codes).
        item("a"). tea costs 3.
        :- dialect(article).
        Double(?x, ?y) :- ?y is ?x * 2. // twice
        :- dialect(iso).
        item(X) :- 'Double'(4, Y), X is Y // 2.
    """)
    assert kb.holds("findall(X, item(X), [S, kg(2), [97], 4]), string(S), costs(tea, 3)")


def test_other_systems_declarations_are_accepted(kb):
    kb.consult("""
        :- use_module(library(lists)), use_module(library(dcg/basics), [blanks//0]), ensure_loaded([library(apply)]).
        :- meta_predicate twice(0).
        :- style_check(-singleton).
        :- multifile user:hook/1.
        :- dynamic a/0, b//0.
        :- dynamic (c/1, d/1) as incremental.
        :- table e/1 as incremental.
        user:hook(1).
        user:(hook(2) :- true).
        user:hook(3) :- true.
    """)
    assert values(kb, "hook(X)") == [1, 2, 3]


def test_a_second_text_adds_clauses(kb):
    kb.consult("n(1). m(0). n(2).")
    kb.consult("n(3). end_of_file. n(4).")
    assert values(kb, "n(X)") == [1, 2, 3]


def test_term_expansion(kb):
    kb.consult("""
        term_expansion(both(A, B), [(:- dynamic n/1), n(A), n(B), (word --> [A])]).
        term_expansion(hidden, []).
        both(1, 2). hidden. n(3).
    """)
    assert values(kb, "n(X)") == [1, 2, 3]
    assert kb.holds("phrase(word, [1]), \\+ current_predicate(hidden/0)")


def test_goal_expansion(kb):
    kb.consult("""
        goal_expansion(double(X, Y), Y is 2 * X).
        goal_expansion(log(X), ( log(X), true )).
        p(Y) :- forall(double(1, A), A > 1), double(2, Y), log(Y).""")
    assert kb.holds("clause(p(Y), ( forall(A is 2 * 1, A > 1), Y is 2 * 2, log(Y), true ))")


@pytest.mark.parametrize(("level", "expected"), [(1, [1, 11, 0]), (2, [2, 0]), (3, [3, 0])])
def test_conditional_compilation(kb, level, expected):
    kb.add_facts("level", [(level,)])
    kb.consult("""
        :- if(level(1)). n(1).
            :- if(fail). n(10). :- else. n(11). :- endif.
        :- elif(level(2)). n(2).
        :- else. n(3).
        :- endif.
        n(0).
    """)
    assert values(kb, "n(X)") == expected


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (":- fail.", "directive failed: fail"),
        (":- throw(oops).", "oops"),
        (":- initialization(fail).", "directive failed"),
        (":- initialization(main, main).", "main/0"),
        (":- initialization(true, restore_state).", "restore_state"),
        (":- atom_to_term('a b', _, _).", "syntax error"),
        (":- use_module(library(clpr)).", "no library(clpr): the one constraint solver is library(clpfd)"),
        (":- use_module(library(http/json)).", "no library(http/json)"),
        (":- tnot(a).", "tnot/1; there is no well-founded negation"),
        (":- X = X + 1, _ is X.", "the term is cyclic"),
        (":- table p/1 as subsumptive.", "subsumptive"),
        (":- table p(sum).", "sum"),
        (":- chr_constraint(leq/2).", "chr_constraint/1"),
        (":- dialect(french).", "french"),
        (":- if(fail).", "endif"),
        (":- consult(other).", "not granted"),
        (":- halt.", "not granted"),
        (":- _.", "instantiated"),
        ("_.", "instantiated"),
        ("_ :- true.", "instantiated"),
        ("1.", "callable"),
        ("p :- 1.", "callable"),
        ("p --> 1.", "callable"),
        ("p(1), p(2).", "permission"),
        ("atom(_).", "atom/1"),
        ("3 => true.", "expected callable"),
    ],
)
def test_a_fault_names_its_cause_and_place_and_nothing_is_kept(kb, line, complaint):
    with pytest.raises(strobe.EvalError) as caught:
        kb.consult(f"before.\n% comment\n  {line}\nafter.\n", file="rules.pl")
    assert complaint in caught.value.message
    assert (caught.value.file, caught.value.line, caught.value.column) == ("rules.pl", 3, 3)
    assert not kb.holds("current_predicate(before/0)")


def test_files_are_found_beside_the_one_that_names_them_and_loaded_once(trusted, tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "main.pl").write_text(
        ":- use_module(part), ensure_loaded('./part.pl').\n:- include('../text').\nn(3)."
    )
    (tmp_path / "rules" / "part.pl").write_text(":- ensure_loaded(main).\n:- multifile n/1.\nn(1).")
    (tmp_path / "text.pl").write_bytes("\ufeff:- initialization(assertz(n(4))).\r\nn(2).\r\n".encode())
    assert trusted.holds("consult(rules/main)")
    assert values(trusted, "n(X)") == [1, 2, 3, 4]


def test_consulting_a_file_again_replaces_what_it_defined(trusted, tmp_path):
    (tmp_path / "part.pl").write_text("m(1).")
    (tmp_path / "main.pl").write_text(":- ensure_loaded(part). n(1). old.")
    trusted.consult("k(1). :- [main].")
    (tmp_path / "main.pl").write_text(":- ensure_loaded(part). n(2).")
    assert trusted.holds('consult("main.pl"), \\+ current_predicate(old/0)')
    assert values(trusted, "n(X) ; m(X) ; k(X)") == [2, 1, 1]


@pytest.mark.parametrize("directive", ["consult(part)", "include(part)"])
@pytest.mark.parametrize("fault", ["b(.", ":- fail.", ":- initialization(fail)."])
def test_a_fault_in_an_inner_file_is_placed_there(trusted, tmp_path, directive, fault):
    (tmp_path / "part.pl").write_text(f"a.\n{fault}\n")
    with pytest.raises(strobe.StrobeError) as caught:
        trusted.consult(f":- {directive}.", file="main.pl")
    assert (caught.value.file, caught.value.line) == ("part.pl", 2)


def test_a_files_choice_of_double_quotes_ends_with_it(trusted, tmp_path):
    (tmp_path / "codes.pl").write_text(':- set_prolog_flag(double_quotes, codes). p("a").')
    trusted.consult(':- consult(codes). p("a").')
    assert values(trusted, "p(X)") == [[97], "a"]


def test_a_files_name_is_no_program(kb):
    with pytest.raises(ValueError, match="not a file's name"):
        kb.consult("my rules/family.pl")
    kb.consult("a. % from family.pl")


def test_what_modules_mean_to_share_is_shared(trusted, tmp_path):
    (tmp_path / "plain.pl").write_text("common(0).")
    (tmp_path / "a.pl").write_text("""
        :- module(a, [open/1, word//0]).
        :- table own/1. :- multifile hook/1.
        own(1). :- ensure_loaded(plain). own(2).
        open(1). word --> []. hook(1). user:common(1).""")
    trusted.consult(":- [a]. open(2). word --> [x]. hook(2). common(2). a:own(3). a:(own(4) :- true).")
    assert values(trusted, "own(X) ; open(X) ; hook(X) ; common(X)") == [1, 2, 3, 4, 1, 2, 1, 2, 0, 1, 2]


def test_files_as_lists_and_directories(trusted, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "n.txt").write_bytes(b"\xef\xbb\xbf1\r\n2\r\n")
    (tmp_path / "data" / "use.prolog").write_text(":- prolog_load_context(directory, D), assertz(home(D)).")
    assert trusted.holds(
        'phrase_from_file((integer(1), eol, integer(2), eol), "data/n.txt"), \\+ stream_property(_, file_name(_))'
    )
    assert trusted.holds("phrase_from_file(([0xef], remainder(_)), 'data/n.txt', [type(binary)])")
    assert trusted.holds("csv_write_file('t.tsv', [r(a, 'b c')]), csv_read_file('t.tsv', [row(a, 'b c')])")
    assert trusted.holds("exists_directory(data), \\+ exists_file(data), expand_file_name('*/*.txt', ['data/n.txt'])")
    assert trusted.holds("directory_files(data, ['.', '..', 'n.txt', 'use.prolog']), consult(data/use)")
    found = trusted.first("home(H), absolute_file_name(data, H), working_directory(W, data), exists_file('n.txt')")
    assert (str(found["H"]), str(found["W"])) == (f"{tmp_path}/data", f"{tmp_path}/")


@pytest.mark.parametrize(
    "goal",
    [
        "phrase_from_file([], f)",
        "exists_directory('.')",
        "directory_files('.', _)",
        "expand_file_name(*, _)",
        "working_directory(_, '..')",
        "absolute_file_name(f, _)",
        "getenv('HOME', _)",
        "sleep(1)",
        "date(_)",
    ],
)
def test_the_host_is_reached_only_by_a_grant(kb, goal):
    with pytest.raises(strobe.EvalError, match="not granted"):
        kb.holds(goal)


def test_a_missing_file(trusted):
    assert trusted.holds("catch((consult(absent), fail), error(existence_error(source_sink, absent), _), true)")


def test_a_time_limit(trusted):
    trusted.consult("""
        loop :- loop.
        late(Seconds, Goal) :- catch(( call_with_time_limit(Seconds, Goal), fail ), time_limit_exceeded, true).""")
    for goal in (
        "loop",
        "( repeat, fail )",
        "( repeat, get_time(_), fail )",
        "sleep(100)",
        "call_with_time_limit(100, loop)",
    ):
        assert trusted.holds(f"late(0.01, {goal})", limits=strobe.Limits(fuel=None, seconds=60))
    assert values(trusted, "call_with_time_limit(100, member(X, [1, 2]))") == [1]
    assert trusted.holds("late(0, true), call_with_time_limit(0.2, true), sleep(0.21), numlist(1, 100000, _)")


def test_the_clock_and_messages(trusted, capsys):
    assert trusted.holds("statistics(runtime, [A, _]), T is cputime, statistics(runtime, [B, _]), A =< B, T >= 0")
    assert values(trusted, "time(member(X, [1, 2]))") == [1, 2]
    assert capsys.readouterr().err.count(" seconds\n") == 2
    assert trusted.holds("""debug(a, "no", []), debug(a), debug(a, "~w", [yes]), print_message(silent, x),
                            catch(_ is 1 / 0, E, print_message(error, E))""")
    assert capsys.readouterr().err.startswith("a: yes\nerror: arithmetic error: zero divisor")


def test_the_librarys_state_forks_rolls_back_and_is_saved(kb):
    kb.consult(
        ":- table p/1. p(X) :- p(X). p(1). :- nb_setval(v, 1), set_random(seed(5)), set_prolog_flag(unknown, fail)."
    )
    fork = Knowledge(kb.environment.fork())
    restored = Knowledge(strobe.Environment.restore(kb.environment.snapshot()))
    with pytest.raises(strobe.EvalError):
        kb.holds("nb_setval(v, 9), random(_), gensym(g, _), set_prolog_flag(unknown, error), throw(undo)")
    goal = "nb_getval(v, V), nb_setval(v, 2), random(R), gensym(g, G), p(P), \\+ missing"
    answer = kb.first(goal)
    assert (answer["V"], answer["G"], answer["P"]) == (1, strobe.Symbol("g1"), 1)
    assert fork.first(goal) == restored.first(goal) == answer != kb.first(goal)
