"""A program that rebinds a standard name gets its own, even in code compiled earlier; the library does not."""

import pytest

import strobe
from strobe import Char, Symbol

# Calls of the primitives that have instructions of their own, with x and y bound to the arguments.
INLINED = [
    *[
        (f"({name} {operands})", 6, 3)
        for name in ["+", "-", "*", "/", "<", ">", "<=", ">=", "=", "eq?", "eqv?"]
        for operands in ["x y", "x 3", "6 y"]
    ],
    *[(f"({name} {operands})", 6, 3) for name in "+-*" for operands in ["x 2 y", "y x x 1.5 y x"]],
    *[(f"({name} x y)", 6, 3) for name in ["quotient", "remainder", "modulo", "cons"]],
    *[(f"({name} x)", [1, 2, 3], 0) for name in ["car", "cdr", "cadr", "cddr", "null?", "pair?", "symbol?", "not"]],
    *[(f"({name} x)", [[1, 2], 3, 4, 5], 0) for name in ["caar", "cdar", "cadar", "caddr", "cdddr", "cadddr"]],
    *[(f"({name} x)", x, 0) for name in ["zero?", "positive?", "negative?", "odd?", "even?"] for x in (6, -3.0)],
    *[
        (f"({name} x)", x, 0)
        for name in ["vector?", "string?", "number?", "exact-integer?", "char?", "procedure?", "eof-object?"]
        for x in (6, "ab")
    ],
    ("(equal? x y)", [1], [1]),
    ("(char=? x y)", Char("a"), Char("b")),
    ("(char=? x #\\a)", Char("a"), 0),
    ("(char->integer x)", Char("a"), 0),
    ("(string-length x)", "ab", 0),
    ("(string-set! x y #\\a)", "ab", 1),
    ("(bytevector-length x)", b"ab", 0),
    ("(bytevector-u8-ref x y)", b"ab", 1),
    ("(bytevector-u8-set! x y y)", b"ab", 1),
    ("(vector-ref x 1)", (1, 2), 0),
    ("(vector-ref x y)", (1, 2), 1),
    ("(vector-length x)", (1, 2), 0),
    ("(string-ref x y)", "ab", 1),
    ("(set-car! x y)", [1], 2),
    ("(set-cdr! x y)", [1], 2),
    ("(vector-set! x y y)", (1, 2), 1),
]
CONTEXTS = [
    "{}",
    "(list x {} y)",
    "(if {} 'yes 'no)",
    "(if (not {}) 'no 'yes)",
    "(list (not {}))",
    "(or {} 'no)",
    "(begin {} y)",
]


@pytest.mark.parametrize(("call", "x", "y"), INLINED)
@pytest.mark.parametrize("replacement", ["(lambda operands operands)", "(lambda operands #f)"])
def test_code_compiled_earlier_calls_the_new_definition(env, call, x, y, replacement):
    name = call[1:].split()[0]
    for context in CONTEXTS:
        body = context.format(call)
        env.eval(f"(define (use x y) {body})")
        before = env.call("use", x, y)
        # A local binding of the name is never inlined, so it shows what the global one must do.
        expected = env.eval(f"(lambda (x y) (let (({name} {replacement})) {body}))")(x, y)
        child = env.fork()
        child.eval(f"(define {name} {replacement})")
        assert child.call("use", x, y) == expected, body
        assert child.eval(f"(lambda (x y) {body})")(x, y) == expected, body
        assert env.call("use", x, y) == before, body


SAMPLES = """(list 0 1 -1 2 255 256 0.0 -2.5 3.0 +nan.0 1/2 2+i (expt 2 70) #\\a #\\b 'a '() #f car (eof-object)
                   (list (list 1 2) 3 4 5) (cons 1 2) (vector 1 2) (bytevector 1 2) (string #\\a #\\b))"""


@pytest.mark.parametrize("call", dict.fromkeys(call for call, _, _ in INLINED))
def test_an_instruction_does_what_its_primitive_does(env, call):
    name = call[1:].split()[0]
    differences = f"""
        (define (outcomes use)
          (append-map (lambda (x)
                        (map (lambda (y)
                               (let ((result (guard (e (#t (error-object-message e))) (use x y))))
                                 (call-with-output-string (lambda (port) (write (list x y result) port)))))
                             {SAMPLES}))
                      {SAMPLES}))
        (list (outcomes (lambda (x y) {call})) (outcomes (let (({name} {name})) (lambda (x y) {call}))))"""
    inlined, called = env.eval(differences)
    assert inlined == called


@pytest.mark.parametrize("test", ["(< x 1)", "(= x x)", "(null? x)", "x", "(not x)", "(positive? x)", "(list? x)"])
def test_a_new_not_is_called_around_inlined_tests(env, test):
    env.eval(f"(define (use x) (list (not {test}) (if (not {test}) 1 2)))")
    value = env.eval(f"(let ((not list) (x 5)) {test})")
    env.eval("(define (not value) (list value))")
    assert env.call("use", 5) == [[value], 1]


@pytest.mark.parametrize(
    "test",
    ["< i n", "<= i 3", "< i 3", ">= i 2", "> i 2", "> 5 i", ">= n i", "= i n", "= 4 i", "eq? i 4", "positive? i"],
)
@pytest.mark.parametrize(
    "shape", ["(if ({}) GO STOP)", "(if ({}) STOP GO)", "(if (not ({})) STOP GO)", "(if (or ({}) #f) STOP GO)"]
)
def test_a_loop_goes_round_as_its_test_says(env, test, shape):
    name = test.split()[0]
    body = (
        shape.format(test)
        .replace("GO", "(if (eqv? c 20) 'far (loop (+ i step) (+ c (if i 1 0))))")
        .replace("STOP", "c")
    )
    loop = f"(lambda (i n step) (let loop ((i i) (c 0)) {body}))"
    for rebinding in (
        "",
        f"(define ({name} . operands) (odd? (exact (floor (apply + operands)))))",
        "(define not values)",
    ):
        child = env.fork()
        child.eval(f"(define inlined {loop}) {rebinding} (define called (let (({name} {name}) (not not)) {loop}))")
        for arguments in [(0, 4, 1), (9, 4, -1), (4, 4, 1), (0, 4, 0.5), (1, 4.5, 1), (3, 0, -1)]:
            assert child.call("inlined", *arguments) == child.call("called", *arguments)


def test_a_definition_below_its_first_use_wins(env):
    assert env.eval("(define (first x) (car x)) (define (car x) 'mine) (first '(1))") == Symbol("mine")


def test_a_running_loop_sees_the_assignment(env, collector):
    assert env.eval("""
        (define (run)
          (do ((i 0 (- i -1)) (seen '() (cons (+ 5 3) seen))) ((= i 4) seen)
            (if (= i 2) (set! + *))))
        (run)""") == [15, 15, 8, 8]


def test_python_can_rebind_an_inlined_name(env):
    env.eval("(define (add a b) (+ a b))")
    env["+"] = lambda a, b: f"{a} plus {b}"
    assert env.call("add", 1, 2) == "1 plus 2"


def test_a_wrapper_can_call_the_original(env):
    env.eval("(define (add a b) (+ a b))")
    env.eval("(define + (let ((plus +)) (lambda (a b) (if (string? a) (string-append a b) (plus a b)))))")
    assert (env.call("add", "a", "b"), env.call("add", 1, 2)) == ("ab", 3)


def test_a_failed_redefinition_is_forgotten(env):
    env.eval("(define (first x) (car x))")
    with pytest.raises(strobe.EvalError, match="not a procedure"):
        env.eval("(define car 5) (first '(1))")
    assert env.call("first", [1]) == 1


def test_a_call_of_a_redefined_primitive_is_still_a_tail_call(env):
    env.eval("(define (count-down n) (if (= n 0) 'done (car n)))")
    env.eval("(define (car n) (count-down (- n 1)))")
    assert env.call("count-down", 1_000_000, limits=strobe.Limits(memory=1 << 20)) == Symbol("done")


def test_a_continuation_can_be_captured_inside_a_redefined_primitive(env, collector):
    env.eval("(define (use x) (list x (if (< x 1) 'less 'more))) (define again #f)")
    env.eval("(define (< a b) (call/cc (lambda (k) (set! again k) #t)))")
    assert env.eval("(use 5)") == [5, Symbol("less")]
    assert env.eval("(again #f)") == [5, Symbol("more")]


def test_a_self_call_follows_the_global(env):
    env.eval("(define (walk n) (if (= n 0) 'old (walk (- n 1)))) (define old-walk walk)")
    env.eval("(define (walk n) 'new)")
    assert env.call("old-walk", 3) == Symbol("new")


def test_the_library_and_its_macros_keep_their_own_primitives(env):
    broken = [
        "car",
        "cdr",
        "cons",
        "+",
        "-",
        "=",
        "<",
        "not",
        "null?",
        "pair?",
        "eqv?",
        "memv",
        "append",
        "reverse",
        "apply",
        "call/cc",
    ]
    env.eval("".join(f"(define {name} 'broken)" for name in broken))
    assert env.eval("""
        (vector (map abs '(-1 2)) (filter odd? '(1 2 3)) (assoc 2 '((1) (2))) (list-tail '(1 2) 1)
                (case 2 ((1) 10) ((2 3) 20)) `(1 ,@(list 2) 3) (guard (e (#t e)) (raise 4)))
    """) == ([1, 2], [1, 3], [2], [2], 20, [1, 2, 3], 4)


def test_a_keyword_can_become_a_variable_in_one_fork(env):
    child = env.fork()
    assert child.eval("(define (when . operands) operands) (when #f 1)") == [False, 1]
    assert env.eval("(when #t 1)") == 1
