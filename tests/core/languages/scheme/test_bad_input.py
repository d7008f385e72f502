"""Bad programs end in the right error, which says what and where, and leave the environment as it was."""

import pickle
import signal

import pytest

import strobe

MEDDLE = "(set! n 2) (vector-set! v 0 2) (define fresh 2)\n"


@pytest.fixture
def failure(env):
    """Runs a bad program from line 2 of a turn whose first line writes; checks the rollback and returns the error."""
    env.eval("(define n 1) (define v (vector 1)) (define (square x) (* x x))")
    names = sorted(env.names())

    def run(source, kind):
        with pytest.raises(kind) as caught:
            env.eval(MEDDLE + source, file="bad.scm")
        assert sorted(env.names()) == names
        assert env.eval("(list n v (square 3))") == [1, (1,), 9]
        return caught.value

    return run


@pytest.mark.parametrize(
    ("source", "line", "column"),
    [
        ("(+ 1 2", 2, 1),
        ("(+ 1 2))", 2, 8),
        ("1\n\n  )", 4, 3),
        ("(let ([x 1)] x)", 2, 11),
        ('  "open', 2, 3),
        ("  |open", 2, 3),
        ("  #| open", 2, 3),
        ('"é😀" )', 2, 6),
        ("1\r\n )", 3, 2),
        (" #(1 2", 2, 2),
        (" #\\nonsense", 2, 2),
        (" #?", 2, 2),
    ],
)
def test_unreadable_text_is_a_read_error_with_its_place(failure, source, line, column):
    error = failure(source, strobe.ReadError)
    assert (error.file, error.line, error.column) == ("bad.scm", line, column)


@pytest.mark.parametrize("where", ["{}", "(define (main y) {}) (main 1)"])
@pytest.mark.parametrize(
    ("source", "keyword"),
    [
        ("(defin (f x) (* x 2))", "define"),
        ("(defin (f) (define z 1) z)", "define"),
        ("(lamda (x) (if (odd? x) 1 2))", "lambda"),
        ("(lamda () 1)", "lambda"),
        ("(letrc ((x 1)) 2)", "letrec"),
        ("(conde ((= n 1) 2) (else 3))", "cond"),
    ],
)
def test_a_misspelt_keyword_is_blamed_and_not_what_follows_it(failure, where, source, keyword):
    error = failure(where.format(source), strobe.EvalError)
    assert error.message == f"unbound variable: {source[1:].split()[0]}"
    assert error.column == where.index("{") + 2
    assert f"Did you mean {keyword}?" in error.report()


@pytest.mark.parametrize(
    "source",
    [
        "'",
        "(')",
        "#;",
        "(1 . )",
        "( . 1)",
        "(1 . 2 3)",
        "#(1 . 2)",
        "#u8(256)",
        "#u8(a)",
        '"\\q"',
        '"\\x110000;"',
        "#1#",
        "#",
    ],
)
def test_a_malformed_datum_is_a_read_error(failure, source):
    assert failure(source, strobe.ReadError).line == 2


def test_nothing_runs_before_the_whole_text_is_read(env):
    calls = []
    env["launch"] = lambda: calls.append(1)
    with pytest.raises(strobe.ReadError):
        env.eval("(launch) (")
    assert calls == []


FAULTS = [
    ("mystery", ["mystery"]),
    ("(mystery 1)", ["mystery"]),
    ("(set! mystery 1)", ["mystery"]),
    ("(car 42)", ["car", "42"]),
    ("(cadr '(42))", ["cadr", "(42)"]),
    ('(+ 1 "two")', ["+", '"two"']),
    ("(< 'a 1)", ["<", "a"]),
    ("(square 'side)", ["*", "side"]),
    ("(vector-ref v 42)", ["vector-ref", "42"]),
    ("(vector-ref v -1)", ["vector-ref", "-1"]),
    ("(vector-set! '(42) 0 0)", ["vector-set!", "(42)"]),
    ('(string-ref "abc" 42)', ["string-ref", "42"]),
    ('(string-append "a" 42)', ["string-append", "42"]),
    ("(make-vector -42)", ["make-vector", "-42"]),
    ("(length '(1 . 42))", ["length", "42"]),
    ("(map car 42)", ["map", "42"]),
    ("(apply + 42)", ["apply", "42"]),
    ("(hash-table-ref (make-hash-table) 42)", ["hash-table-ref", "42"]),
    ("(/ 42 0)", ["/", "zero"]),
    ("(modulo 42 0)", ["modulo", "zero"]),
    ("(42 1)", ["42"]),
    ("(square)", ["square", "1", "0"]),
    ("(square 41 42)", ["square", "42"]),
    ("(car '(1) 42)", ["car", "42"]),
    ('(error "no stock:" 42 "kg")', ['no stock: 42 "kg"']),
    ("(raise 'sold-out)", ["sold-out"]),
]


@pytest.mark.parametrize(("source", "mentions"), FAULTS)
def test_a_fault_is_an_eval_error_that_names_the_procedure_and_the_value(failure, source, mentions):
    error = failure(source, strobe.EvalError)
    assert [mention for mention in mentions if mention not in error.message] == [], error.message


@pytest.mark.parametrize("source", [source for source, _ in FAULTS])
def test_a_guest_can_catch_a_fault(env, source):
    env.eval("(define v (vector 1)) (define (square x) (* x x))")
    assert env.eval(f'(guard (e (#t "caught")) {source})') == "caught"


@pytest.mark.parametrize(
    "source",
    [
        "(if)", "(if 1 2 3 4)", "(lambda)", "(lambda (x))", "(lambda (1) 1)", "(lambda (x x) x)", "(let ((x)) x)",
        "(let x)", "(let ((x 1) . 2) x)", "(define)", "(define 1 2)", "(set! 1 2)", "(set! if 2)", "(quote)",
        "(cond (else))", "(case)", "(do)", "(list if)", ",n", "`,@n", "(define-record-type)", "(define-syntax m 1)",
        "(define-syntax m (syntax-rules () ((_ a) a))) (m)", "(letrec ((a b) (b 1)) (+ a 1))",
        "(define-syntax m (syntax-rules () ((_ a ...) a))) (m 1)", "(+ 1 . 2)",
    ],
)  # fmt: skip
def test_bad_syntax_is_an_eval_error(failure, source):
    assert failure(source, strobe.EvalError).line == 2


def test_a_pattern_variable_used_twice_is_an_error(python_output):
    assert python_output("""
        import strobe

        env = strobe.Environment()
        try:
            env.eval("(define-syntax m (syntax-rules () ((_ (b ... b) ...) '((b ...) ...)))) (m (1 2))")
        except strobe.EvalError:
            print("refused")
    """) == ["refused"]


def test_an_error_points_into_the_source_of_the_procedure_that_failed(env):
    env.eval("; prices\n(define (total items)\n  (+ 1 (car items)))", file="shop.scm")
    with pytest.raises(strobe.EvalError) as caught:
        env.fork().eval("(total 5)", file="message")
    error = caught.value
    assert (error.file, error.line, error.column, error.procedure) == ("shop.scm", 3, 8, "total")
    assert "shop.scm:3:8" in str(error)
    lines = error.report().splitlines()
    quoted = next(number for number, line in enumerate(lines) if "(+ 1 (car items))" in line)
    assert lines[quoted + 1].index("^") == lines[quoted].index("(car")


def test_an_error_inside_the_library_points_at_the_guests_call(env):
    with pytest.raises(strobe.EvalError) as caught:
        env.eval("(define (f)\n  (list (map car '(1))))\n(f)", file="mine.scm")
    assert (caught.value.file, caught.value.line) == ("mine.scm", 2)


@pytest.mark.parametrize(
    "value",
    ["(make-list 1000000 0)", "(make-string 1000000 #\\a)", "(let ((x (list 1))) (set-cdr! x x) x)", "(expt 10 50000)"],
)
def test_the_message_about_a_huge_value_is_short(failure, value):
    assert len(failure(f"(vector-ref {value} 0)", strobe.EvalError).message) < 5_000


def test_an_error_survives_pickling(failure):
    error = failure("(car 5)", strobe.EvalError)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.report()) == (type(error), str(error), error.report())


@pytest.mark.parametrize("wrapper", ["{}", "(guard (e (#t 'caught)) {})"], ids=["bare", "guarded"])
@pytest.mark.parametrize(
    "source",
    [
        "(let loop () (loop))",
        "(let deeper () (+ 1 (deeper)))",
        "(let-syntax () (define-syntax again (syntax-rules () ((_) (again)))) (again))",
        "(letrec-syntax ((nest (syntax-rules () ((_) (list (nest)))))) (nest))",
        "(letrec-syntax ((grow (syntax-rules () ((_ x ...) (grow x ... x ...))))) (grow 1))",
        "(make-vector 10000000000)",
        "(expt 7 (expt 10 10))",
    ],
)
def test_a_runaway_program_meets_the_default_limits(failure, wrapper, source):
    assert failure(wrapper.format(source), strobe.LimitError).message


@pytest.mark.parametrize(
    "source",
    [
        "(let loop () (loop))",
        "(let loop () (guard (e (#t (loop))) (let spin () (make-vector 100) (spin))))",
        "(let loop () (expt 7 5000) (loop))",
        "(let loop () (guard (e (#t 0)) (sleep 1)) (loop))",
    ],
)
def test_ctrl_c_stops_a_running_turn(start_python, source):
    process = start_python(f"""
        import signal, threading, time, strobe

        signal.signal(signal.SIGINT, signal.default_int_handler)
        env = strobe.Environment(limits=strobe.Limits(fuel=None))
        # Another thread announces it, which it can only do once the turn has let go of the GIL.
        env["started"], env["sleep"] = threading.Timer(0.05, print, ["running"]).start, time.sleep
        try:
            env.eval({"(define fresh 1) (started) " + source!r})
        except KeyboardInterrupt:
            print("interrupted", "fresh" in env, env.eval("(+ 1 2)"))
    """)
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0].split() == ["interrupted", "False", "3"]
