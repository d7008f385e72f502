"""`...`, `_`, `else`, a macro's literals and the like are known by their binding, and not by their spelling.

Each program also runs in Guile and in Chez Scheme where they are installed, if its syntax is theirs.
"""

import io
import shutil
import subprocess

import pytest

import strobe

RENAMED = "(import (rename (scheme base) {})) "
# A program, of which the last form is shown; what that gives; and the peers that can run it.
CASES = {
    "a rebound ellipsis is a pattern variable": (
        "(let ((... 2)) (let-syntax ((m (syntax-rules () ((_ x ...) (list ... x)) ((_ . r) 'other))))"
        " (list (m 1 5) (m 1 2 3))))",
        "((5 1) other)",
        "guile chez",
    ),
    "a rebound ellipsis is a variable in a template": (
        "(let ((... 2)) (let-syntax ((m (syntax-rules () ((_ x) (list x ...))))) (m 1)))",
        "(1 2)",
        "guile chez",
    ),
    "an ellipsis rebound at the use": (
        "(define-syntax m (syntax-rules () ((_ x ...) (list x ...)))) (let ((... 3)) (m 1 ...))",
        "(1 3)",
        "guile chez",
    ),
    "a rebound wildcard is a pattern variable": (
        "(let ((_ 1)) (let-syntax ((m (syntax-rules () ((k _) (list _))))) (m 7)))",
        "(7)",
        "guile chez",
    ),
    "a wildcard defined at top level": (
        "(define _ 1) (define-syntax m (syntax-rules () ((k _) (list _)))) (m 7)",
        "(7)",
        "guile chez",
    ),
    "a wildcard in a template is a variable": (
        "(define-syntax m (syntax-rules () ((_ _ x) (let ((_ x)) _)))) (m 1 2)",
        "2",
        "guile chez",
    ),
    "a macro's ellipsis, beside a rebound one of its user": (
        "(define-syntax make (syntax-rules () ((_ name v) (define-syntax name (syntax-rules ()"
        " ((_ x (... ...)) (list v x (... ...))))))))"
        " (let ((... 9)) (make m ...) (m 1 2))",
        "(9 1 2)",
        "guile chez",
    ),
    "a macro's wildcard, beside a rebound one of its user": (
        "(define-syntax make (syntax-rules () ((_ name v) (define-syntax name (syntax-rules () ((_ _ _ v) v))))))"
        " (let ((_ 9)) (make m _) (m 1 2 3))",
        "3",
        "guile chez",
    ),
    "an ellipsis passed to a macro": (
        "(define-syntax make (syntax-rules () ((_ name dots) (define-syntax name (syntax-rules ()"
        " ((_ x dots) (list x dots))))))) (make m ...) (m 1 2)",
        "(1 2)",
        "guile chez",
    ),
    "a macro's custom ellipsis is not its user's name": (
        "(define-syntax make (syntax-rules () ((_ name v) (define-syntax name (syntax-rules etc ()"
        " ((_ v x etc) (list x etc v))))))) (make m etc) (m 1 2 3)",
        "(2 3 1)",
        "guile",
    ),
    "a user's custom ellipsis is not the macro's name": (
        "(define-syntax make (syntax-rules () ((_ name dots) (define-syntax name (syntax-rules dots ()"
        " ((_ etc x dots) (list x dots etc))))))) (make m etc) (m 1 2 3)",
        "(2 3 1)",
        "guile",
    ),
    "a custom ellipsis that is a variable": (
        "(let ((etc 1)) (let-syntax ((m (syntax-rules etc () ((_ ... x etc) (list x etc ...))))) (m 1 2 3)))",
        "(2 3 1)",
        "guile",
    ),
    "a user's literal is not the macro's pattern variable": (
        "(define-syntax make (syntax-rules () ((_ name word) (define-syntax name (syntax-rules (word)"
        " ((_ word x) x) ((_ . r) 'other)))))) (make m x) (list (m x 1) (m y 1))",
        "(1 other)",
        "guile chez",
    ),
    "a wildcard among the literals": (
        "(define-syntax m (syntax-rules (_) ((k _) 'same) ((k x) 'other))) (list (m _) (m 1) (let ((_ 1)) (m _)))",
        "(same other other)",
        "guile",
    ),
    "a local literal": (
        "(let ((in 1)) (let-syntax ((m (syntax-rules (in) ((_ in) 'same) ((_ x) 'other))))"
        " (list (m in) (let ((in 2)) (m in)))))",
        "(same other)",
        "guile chez",
    ),
    "a literal that is defined later": (
        "(define-syntax m (syntax-rules (in) ((_ in) 'same) ((_ x) 'other))) (define in 1) (m in)",
        "same",
        "guile chez",
    ),
    "another name for a literal's value": (
        "(define-syntax m (syntax-rules (car) ((_ car) 'same) ((_ x) 'other))) (define head car) (m head)",
        "other",
        "guile chez",
    ),
    "rebound else and arrow": (
        "(let ((else #f) (=> 1)) (list (cond (else 1) (#t => 2)) (guard (e (else 1) (#t 2)) (raise 0))))",
        "(2 2)",
        "guile chez",
    ),
    "else and arrow defined at top level": (
        "(define else #f) (define => 1) (list (cond (else 1) (#t => 2)) (guard (e (else 1) (#t 2)) (raise 0)))",
        "(2 2)",
        "guile chez",
    ),
    "a macro's else and unquote, where they are rebound": (
        "(define-syntax m (syntax-rules () ((_ x) (cond (#f 0) (else `(,x ,@(list x)))))))"
        " (let ((else #f) (unquote 1) (unquote-splicing 2)) (m 3))",
        "(3 3)",
        "guile chez",
    ),
    "unquote defined at top level": ("(define unquote 1) (cadr (car `(,a)))", "a", "guile chez"),
    "rebound slots": ("(let ((<> 1) (<...> 2)) ((cut list <> <...>)))", "(1 2)", "guile"),
    "a slot defined at top level": ("(define <> 1) ((cute list <>))", "(1)", "guile"),
    "a macro's slot, where it is rebound": (
        "(define-syntax m (syntax-rules () ((_ x) (cut list x <>)))) (let ((<> 1)) ((m <>) 2))",
        "(1 2)",
        "guile",
    ),
    "a renamed ellipsis and wildcard": (
        RENAMED.format("(... etc) (_ any)") + "(define-syntax m (syntax-rules () ((any any any x etc) (list x etc))))"
        " (m 1 2 3 4)",
        "(3 4)",
        "guile chez",
    ),
    "renamed else, arrow and unquote": (
        RENAMED.format("(else otherwise) (=> to) (unquote put) (unquote-splicing splice)")
        + "(list (cond (#f 0) (otherwise 1)) (cond (2 to -)) (case 1 (otherwise 3)) `((put (+ 2 2)) (splice '(5))))",
        "(1 -2 3 (4 5))",
        "guile chez",
    ),
    "a renamed procedure and keyword as literals": (
        RENAMED.format("(car head) (if whether)")
        + "(define-syntax m (syntax-rules (car if) ((_ car if) 'same) ((_ x y) 'other))) (m head whether)",
        "same",
        "guile chez",
    ),
    "a library's own literals": (
        "(define-library (words) (export m into size) (import (scheme base))"
        " (begin (define-syntax into (syntax-rules ())) (define (size) 1)"
        " (define-syntax m (syntax-rules (into size) ((_ into size) 'same) ((_ x y) 'other)))))"
        " (import (words) (prefix (words) w:)) (list (m into size) (m w:into w:size) (m size into))",
        "(same same other)",
        "guile",
    ),
    "a library's unbound literal, which the program defines": (
        "(define-library (words) (export m) (import (scheme base))"
        " (begin (define-syntax m (syntax-rules (in) ((_ in) 'same) ((_ x) 'other)))))"
        " (import (words)) (define before (m in)) (define in 1) (list before (m in))",
        "(same other)",
        "guile",
    ),
    "a library with a prefix on everything": (
        "(define-library (lists) (export m) (import (prefix (scheme base) s:) (only (scheme base) begin))"
        " (begin (s:define-syntax m (s:syntax-rules () ((s:_ s:_ s:_ x s:...) (s:cond (s:else (s:list x s:...))))))))"
        " (import (lists)) (m 1 2 3 4)",
        "(3 4)",
        "guile",
    ),
    "renamed slots": ("(import (rename (srfi 26) (<> ?) (<...> ??))) ((cut list ? 2 ??) 1 3 4)", "(1 2 3 4)", ""),
    "a renamed unquote in a table": (
        RENAMED.format("(unquote put)") + "`#hash((a . (put (+ 1 2))))",
        "#hash((a . 3))",
        "",
    ),
}
# A command, and the text around the program. Guile would otherwise stay inside a library after defining it.
PEERS = {
    "guile": (
        ["guile", "--no-auto-compile"],
        "(use-modules (srfi srfi-26) (srfi srfi-34))"
        " (for-each (lambda (form) (eval form (resolve-module '(guile-user)))) '({}))",
    ),
    "chez": (["chezscheme", "--script"], "{}"),
}


def forms_of(program):
    """The text before the last form, and that form."""
    depth = 0
    for at in reversed(range(len(program))):
        depth += (program[at] == ")") - (program[at] == "(")
        if depth == 0 and (at == 0 or program[at - 1] == " "):
            return program[:at], program[at:]
    raise ValueError(program)


@pytest.mark.parametrize("case", CASES)
def test_in_strobe_before_and_after_a_snapshot(case):
    program, expected, _ = CASES[case]
    definitions, shown = forms_of(program)
    output, environment = io.StringIO(), strobe.Environment()
    environment.eval(definitions)
    writing = f"(with-output-to-string (lambda () (write {shown})))"
    assert strobe.Environment.restore(environment.snapshot()).eval(writing) == expected
    strobe.Environment(output=output).eval(f"{definitions} (write {shown})")
    assert output.getvalue() == expected


@pytest.mark.parametrize(("case", "peer"), [(case, peer) for case in CASES for peer in CASES[case][2].split()])
def test_in_a_peer(case, peer, tmp_path):
    (program, expected, _), (command, wrapper) = CASES[case], PEERS[peer]
    if shutil.which(command[0]) is None:
        pytest.skip(f"{command[0]} is not installed")
    definitions, shown = forms_of(program.replace("(scheme base)", "(rnrs)") if peer == "chez" else program)
    (tmp_path / "case.scm").write_text(wrapper.format(f"{definitions} (write {shown})"))
    ran = subprocess.run([*command, tmp_path / "case.scm"], capture_output=True, text=True, timeout=60)
    assert ran.stdout == expected, ran.stderr
