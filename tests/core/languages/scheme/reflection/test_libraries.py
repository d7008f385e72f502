"""define-library, import and cond-expand."""

from pathlib import Path

import pytest

from strobe import EvalError, StrobeError
from strobe.system import grant_system

COUNTER = """
(define-library (my counter)
  (export count bump! (rename twice bump-twice!) when)
  (import (scheme base))
  (begin
    (define count 0)
    (define (bump!) (set! count (+ count (step))) count)
    (define (step) 1)
    (define-syntax twice (syntax-rules (else) ((_) (begin (bump!) (bump!))) ((_ else) (step))))))
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("(import (my counter)) (bump!) (bump!) count", 2),
        ("(import (only (my counter) bump-twice!)) (define (step) 50) (define (bump!) 0) (bump-twice!)", 2),
        ("(import (my counter)) (bump-twice! else)", 1),
        ("(import (prefix (rename (my counter) (bump! up)) c:)) (c:up) c:count", 1),
        ("(define count 7) (import (except (my counter) count)) (bump!) count", 7),
        ("(define (+ a b) 0) (import (my counter)) (bump!)", 1),
        ("(define (car x) 0) (import (scheme base)) (car '(1))", 1),
        ("(import (prefix (scheme base) s:)) (s:let ((x 1)) (s:cond (#f 0) (s:else (s:+ x 1))))", 2),
        ("(eval '(begin (bump!) count) (environment '(my counter) '(scheme base)))", 1),
        ("(define x 1) (eval '(define x 2) (environment '(scheme base))) x", 1),
        ("(eval '(if #t 1 2) (null-environment 5))", 1),
        (
            (
                "(define-library (b) (export f) (import (my counter) (scheme base)) (begin (define (f) "
                "(bump!) count))) (import (b)) (f)"
            ),
            1,
        ),
        ("(define-library (c) (export car) (import (scheme base)) (begin (define (car x) 5))) (import (c)) (car 0)", 5),
        (
            (
                "(define-library (d) (export x) (import (scheme base)) (cond-expand (no (begin (define x 1))) "
                "(r7rs (begin (define x 2))))) (import (d)) x"
            ),
            2,
        ),
        (
            (
                "(let () (cond-expand ((and r7rs (not (library (no)))  (library (my counter))) (define x 1)) "
                "(else (define x 2))) x)"
            ),
            1,
        ),
        ("(cond-expand ((or chibi guile) 1) (else 2))", 2),
    ],
)
def test_programs(env, source, expected):
    env.eval(COUNTER)
    assert env.eval(source) == expected


def test_a_librarys_state_forks(env):
    env.eval(COUNTER + "(import (my counter))")
    fork = env.fork()
    fork.eval("(bump!)")
    assert (env["count"], fork["count"], fork.history("count")[-1]) == (0, 1, 1)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("(import (no such))", r"no such library: \(no such\)"),
        ("(import (only (scheme base) nothing))", "no such name.*nothing"),
        ("(import 5)", "import: expected a library's name"),
        ("(import (my counter)) (step)", "unbound variable: step"),
        ("(define-library (e) (export x))", "not defined: x"),
        ("(define-library (e) (import (scheme base)) (begin (set! car cdr)))", "cannot be assigned: car"),
        ("(eval '(car '(1)) (null-environment 5))", "unbound variable.*car"),
        ('(include "any.scm")', "granted"),
    ],
)
def test_refusals(env, source, problem):
    env.eval(COUNTER)
    with pytest.raises(EvalError, match=problem):
        env.eval(source)


def test_files_are_found_beside_the_program(env, tmp_path):
    (tmp_path / "my").mkdir()
    (tmp_path / "my/one.sld").write_text(
        '(define-library (my one) (export one) (import (scheme base)) (include "one.scm"))'
    )
    (tmp_path / "one.scm").write_text("(define one 1)")
    (tmp_path / "two.scm").write_text("(DEFINE TWO (+ ONE ONE))")
    grant_system(env, [str(tmp_path / "main.scm")])
    assert env.eval('(import (my one)) (include-ci "two.scm") two') == 2


@pytest.fixture
def project(env, tmp_path):
    """Writes files, and runs text as the program beside them."""

    def run(files, source):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        grant_system(env, [str(tmp_path / "main.scm")])
        return env.eval(source, file=tmp_path / "main.scm")

    return run


def test_an_included_file_is_found_beside_the_file_that_includes_it(project):
    files = {
        "shop/prices.sld": """(define-library (shop prices) (include-library-declarations "parts/head.scm")
                                (include "body.scm" "parts/more.scm") (include "last.scm"))""",
        "shop/parts/head.scm": "(export total) (import (scheme base) (shop tax))",
        "shop/tax.sld": "(define-library (shop tax) (export tax) (import (scheme base)) (begin (define tax 1)))",
        "shop/body.scm": "(define net 10)",
        "shop/parts/more.scm": '(include "body.scm")',
        "shop/parts/body.scm": "(define tip 100)",
        "shop/last.scm": "(define total (+ net tax tip))",
        "body.scm": "1000",
    }
    assert project(files, '(begin (import (shop prices)) (+ total (include "body.scm")))') == 1111


@pytest.mark.parametrize(
    ("source", "file", "line"),
    [
        ("(import (broken))", "broken.sld", 3),
        ("(import (unreadable))", "unreadable.sld", 2),
        ("(import (sound)) (fail 1)", "sound.scm", 2),
        ('(include "bad.scm")', "bad.scm", 2),
        ('(load "bad.scm" (interaction-environment))', "bad.scm", 2),
        ("(begin (import (sound))\n\n\n(car 1))", "main.scm", 4),
        ('(begin (load "sound.scm")\n\n\n(car 1))', "main.scm", 4),
    ],
)
def test_an_error_has_its_place_in_its_own_file(project, tmp_path, monkeypatch, source, file, line):
    files = {
        "broken.sld": "(define-library (broken)\n (import (scheme base) (sound))\n (begin (car 1)))",
        "unreadable.sld": "\n(define-library (unreadable)",
        "sound.sld": '(define-library (sound) (export fail) (import (scheme base)) (include "sound.scm"))',
        "sound.scm": "(define (fail x)\n (car x))",
        "bad.scm": "1\n(car 1)",
    }
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StrobeError) as caught:
        project(files, source)
    assert (Path(caught.value.file).name, caught.value.line) == (file, line)


INCLUDED = {
    "parts/a.scm": '(define x 1) (define-syntax twice (syntax-rules () ((_ e) (* 2 e)))) (include "b.scm")',
    "parts/b.scm": "(define (late) (+ x y))",
    "b.scm": "(define (late) 'wrong)",
    "upper.scm": "(DEFINE Y 20)",
    "sum.scm": "(set! n (+ n 1)) (* n 2)",
    "empty.scm": "",
}


@pytest.mark.parametrize(
    "source",
    [
        '(let () (include "parts/a.scm" "empty.scm") (include-ci "upper.scm") (twice (late)))',
        '(define (f y) (define (early) (late)) (include "parts/a.scm") (twice (early))) (f 1) (f 20)',
        '(begin (define (f) (cond-expand (strobe (include "parts/a.scm"))) (define y 20) (twice (late))) (f))',
        """(define-syntax m (syntax-rules () ((_ file e) (let () (include file) e))))
           (let ((y 20)) (m "parts/a.scm" (twice (late))))""",
        """(set! evaluate (let ((standard evaluate)) (lambda (e r k) (standard (if (eq? e 'score) 20 e) r k))))
           (let ((y score)) (include "parts/a.scm") (twice (late)))""",
        """(define-library (l) (export f) (import (scheme base))
             (begin (define (f y) (include "parts/a.scm") (twice (late)))))
           (import (l)) (f 20)""",
        '(let ((n 20)) (+ (include "sum.scm") (include "empty.scm" "sum.scm") -44))',
    ],
)
def test_what_a_body_includes_is_local_to_it(project, env, source):
    env["x"] = "global"
    assert project(INCLUDED, source) == 42
    assert (env["x"], "late" in env, "twice" in env, "y" in env) == ("global", False, False, False)


@pytest.mark.parametrize(
    "source",
    [
        "(cond-expand ((library (no such)) 0) ((library (shop tax)) (import (shop tax)) tax) (else 0))",
        "(define (f) (cond-expand ((not (library (shop tax))) 0) (else 42))) (f)",
        """(let () (define (f) (m ()))
                   (cond-expand ((library (shop tax)) (define-syntax m (syntax-rules () ((_ _) 42)))))
                   (f))""",
        """(define-library (l) (export tax) (cond-expand ((library (shop tax)) (import (shop tax)))))
           (import (l)) tax""",
    ],
)
def test_cond_expand_knows_a_library_that_is_in_a_file(project, source):
    library = "(define-library (shop tax) (export tax) (import (scheme base)) (begin (define tax 42)))"
    assert project({"shop/tax.sld": library}, source) == 42


def test_a_procedure_whose_source_needs_a_file_is_not_constrained(project):
    with pytest.raises(EvalError, match="needs a file cannot be changed: f"):
        project(INCLUDED, """(define (f n) (include "sum.scm")) (constrain! f '(require #t))""")


def test_a_procedure_keeps_what_it_included(project, env, tmp_path):
    project(INCLUDED, '(define (f n) (include "sum.scm"))')
    (tmp_path / "sum.scm").unlink()
    assert type(env).restore(env.snapshot()).call("f", 20) == 42


@pytest.mark.parametrize(
    ("source", "problem", "file", "line"),
    [
        ('\n(let () (include "bad.scm"))', "car", "main.scm", 2),
        ('(let () (include "open.scm"))', "clos", "open.scm", 2),
        ('\n(let () (include "absent.scm"))', "absent.scm", "main.scm", 2),
        ("\n(let () (include b))", "expected a string", "main.scm", 2),
        ('\n(let ((x 1)) (if x (include "b.scm")))', "a definition is out of place", "main.scm", 2),
    ],
)
def test_faults_of_an_include_in_a_body(project, source, problem, file, line):
    with pytest.raises(StrobeError, match=problem) as caught:
        project({**INCLUDED, "bad.scm": "\n\n\n(car 1)", "open.scm": "\n(car"}, source)
    assert (Path(caught.value.file).name, caught.value.line) == (file, line)


@pytest.mark.parametrize("source", ["(import (hen))", '(include "echo.scm")', '(lambda () (include "echo.scm"))'])
def test_a_file_that_needs_itself_is_refused(project, source):
    files = {
        "hen.sld": "(define-library (hen) (import (egg)))",
        "egg.sld": "(define-library (egg) (import (hen)))",
        "echo.scm": '(include "echo.scm")',
    }
    with pytest.raises(EvalError, match="a file needs itself"):
        project(files, source)
