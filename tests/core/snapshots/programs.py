"""Seeded random programs over every kind of state, as the turns of a base and of a conversation forked from it."""

import random
import re
from typing import NamedTuple

PRELUDE = """
(define (show x) (let ((port (open-output-string))) (write-shared x port) (get-output-string port)))
(define-record-type node (node label link) node? (label node-label) (link node-link set-link!))
(define (maker start) (let ((n start)) (lambda () (let loop ((i 0)) (when (< i 2) (set! n (+ n i)) (loop (+ i 1)))) n)))
(define (constant) (lambda () 'same))
(define (pick) (let ((a (amb 1 2 3 4 5 6))) a))
(define (ask-prolog text) (guard (e (#t (error-object-message e))) (prolog-all text)))
"""


class Kind(NamedTuple):
    """Templates, in which $x is the variable itself, $v any value, $k a key, $n a small integer and $s a string."""

    makers: list[str]
    changes: list[str]
    looks: list[str]


TABLE_CHANGES = [
    *["(hash-table-set! $x $k $v)"] * 4,
    "(hash-table-delete! $x $k)",
    """(let ((keys (hash-table-keys $x)))
         (when (pair? keys) (hash-table-delete! $x (list-ref keys (modulo $n (length keys))))))""",
    "(let ((keys (hash-table-keys $x))) (when (pair? keys) (hash-table-set! $x (car keys) $v)))",
    "(do ((i 0 (+ i 1))) ((= i 40)) (hash-table-set! $x (* i $n) i))",
    "(set! $x (hash-table-copy $x))",
]
TABLE_LOOKS = [
    "$x",
    "(hash-table-ref/default $x $k 'missing)",
    "(map (lambda (key) (hash-table-ref/default $x key 'missing)) (hash-table-keys $x))",
]
KINDS = {
    "any": Kind(["$v"], ["(set! $x $v)", "(define $x $v)"], ["$x", "(eq? $x $v)"]),
    "list": Kind(
        ["(list $v $v)", "(iota (+ 2 (* 30 $n)))", '\'(a "b" #(c))'],
        ["(set-car! $x $v)", "(set-cdr! (cdr $x) (list $v))", "(set! $x (cons $v $x))", "(set-cdr! (cdr $x) $x)"],
        ["$x"],
    ),
    "vector": Kind(["(make-vector 40 $v)"], ["(vector-set! $x (* 4 $n) $v)", "(vector-fill! $x $v $n 20)"], ["$x"]),
    "string": Kind(["(make-string 50 #\\é)"], ["(string-set! $x (* 5 $n) #\\z)", "(string-copy! $x $n $s)"], ["$x"]),
    "bytes": Kind(["(make-bytevector 200 $n)"], ["(bytevector-u8-set! $x (* 20 $n) 255)"], ["$x"]),
    "record": Kind(["(node $n $v)"], ["(set-link! $x $v)"], ["$x", "(node? $x)"]),
    "type": Kind(
        ["(let () (define-record-type <own> (own a) own? (a own-a)) (list own own? (own $v)))"],
        ["(set-car! (cddr $x) ((car $x) $v))"],
        ["(list ((cadr $x) (caddr $x)) ((cadr $x) $v))"],
    ),
    "table": Kind(
        ["(make-hash-table)", "(make-hash-table eq?)", '`#hash(("a" . ,$v) (,$n . 2) (b . 3))'],
        TABLE_CHANGES,
        TABLE_LOOKS,
    ),
    "custom": Kind(
        [
            "(make-hash-table (lambda (a b) (equal? a b)) hash)",
            "(make-hash-table (lambda (a b) (eqv? a b)) hash-by-identity)",
            "(make-hash-table (lambda (a b) (eqv? a b)) (lambda (key bound) (hash-by-identity key 7)))",
            "(make-hash-table (lambda (a b) (equal? a b)))",
        ],
        TABLE_CHANGES,
        TABLE_LOOKS,
    ),
    "closure": Kind(
        [
            "(maker $n)",
            "(constant)",
            "(let ((held $v)) (lambda () (set! held (list held)) held))",
            "(case-lambda (() $v))",
        ],
        ["($x)"],
        ["($x)", "(eq? $x (constant))"],
    ),
    "promise": Kind(
        ["(delay $v)", "(delay (let ((n $n)) (lambda () (set! n (+ n 1)) n)))", "(delay-force (delay (maker $n)))"],
        ["(force $x)"],
        ["(let ((value (force $x))) (if (procedure? value) (guard (e (#t 'no)) (value)) value))"],
    ),
    "stream": Kind(
        ["(stream-map + (stream-from $n) (stream-from 0))", "(stream-filter odd? (stream-from $n))"],
        ["(set! $x (stream-cdr $x))", "(stream-ref $x $n)"],
        ["(stream->list 3 $x)"],
    ),
    "port": Kind(["(open-output-string)"], ["(write $k $x)", "(write-char #\\a $x)"], ["(get-output-string $x)"]),
    "input": Kind(['(open-input-string "a (b c) 1 2 3 4")'], ["(read $x)"], ["(peek-char $x)"]),
    "parameter": Kind(["(make-parameter $v list)"], ["($x)"], ["(list ($x) (parameterize (($x $n)) ($x)))"]),
    "error": Kind(['(guard (e (#t e)) (error "no" $v))', "(guard (e (#t e)) (car $n))"], ["$x"], ["$x"]),
    "place": Kind(
        ["(let loop ((local $v)) (define (get) local) (the-environment))"],
        ["(eval '(set! local (list local $n)) $x)", "(eval '(define made (lambda () local)) $x)"],
        ["(eval '(get) $x)"],
    ),
    "fork": Kind(
        ["(fork-environment)"],
        ["(eval '(guard (e (#t 0)) (eval '(define inner $v)) 0) $x)", "(eval '(guard (e (#t 0)) $c 0) $x)"],
        ["(eval '(guard (e (#t 0)) (show $l)) $x)", "(environment-bound? $x 'inner)"],
    ),
    "generator": Kind(
        [
            """(let ((return #f) (items (list $v $v $v)))
                 (define (resume _)
                   (for-each (lambda (item) (call/cc (lambda (k) (set! resume k) (return item)))) items)
                   (let forever () (call/cc (lambda (k) (set! resume k) (return 'done))) (forever)))
                 (lambda () (call/cc (lambda (k) (set! return k) (resume #f)))))"""
        ],
        ["($x)"],
        ["($x)"],
    ),
    "solutions": Kind(
        ['(prolog-solutions "member(X, [A, B, C]), between(1, 9, N), compare(O, A, B), msort([C, A, B], L)")'],
        ["(set! $x (if (stream-pair? $x) (stream-cdr $x) $x))"],
        ["(stream->list 2 $x)"],
    ),
}
CHANGES = [
    "(define padding (iota (* 100 $n)))",
    "(define-syntax twice (syntax-rules () ((_ e) (let ((t e)) `#hash((a . ,t) ($n . #(,t t)))))))",
    """(define-syntax definer
         (syntax-rules () ((_ name) (begin (define hidden $n) (define-syntax name
           (syntax-rules () ((_ e) (begin (set! hidden (+ hidden 1)) `#hash((,hidden . ,e))))))))))
       (definer twice)""",
    """(define-library (counter) (export count!) (import (scheme base))
         (begin (define n $n) (define (count!) (set! n (+ n 1)) n)))
       (import (counter))""",
    "(define (caar x) $n)",
    "(hash $v)",
    "(hash-by-identity $v)",
]
PROLOG = [
    *["assertz(fact($n, k$n))", "asserta(fact($n, f(g, $n)))", "assertz((fact(X, Y) :- member(X-Y, [$n-a])))"] * 2,
    "forall(between(1, 20, I), assertz(fact(I, [I])))",
    "once(retract(fact($n, _)))",
    "retractall(fact(_, k$n))",
    "assertz(flagged)",
    "once(retract(flagged))",
    "findall(X-Y, fact(X, Y), L)",
    "findall(Y, fact($n, Y), L)",
    "findall(x, flagged, L)",
    "findall(P, current_predicate(P), L)",
    "gensym(a, G)",
    "random_between(1, 1000000, R)",
    "nb_setval(kept, f($n, _))",
    "nb_getval(kept, K)",
    "op(700, xfx, op$n)",
    "format(atom(A), '~q', [op$n(a, b)])",
    "format(atom(A), '~w', [f(X, Y, X)])",
]
LOOKS = [
    "(hash $v)",
    "(hash-by-identity $v)",
    "(environment-history (interaction-environment) '$a)",
    "(guard (e (#t 'none)) (eval '(twice $n)))",
    "(guard (e (#t 'none)) (count!))",
    "(guard (e (#t 'none)) (all-solutions (pick)))",
    "(map (lambda (x) (caar x)) '(((1))))",
    "(guard (e (#t 'none)) (host $n))",
]
# Whole turns, which leave something pending or take it up.
CHOICES = [
    "(show (let ((a (amb 1 2 3)) (b (one-of '(4 5)))) $c (list a b $l)))",
    "(show (try-again))",
    "(show (pick))",
    "(constrain! pick '(require (not (= a $n))))",
]
RESUME = "resume"
SUSPENSIONS = [
    "(show (list $v (suspend 1) $l))",
    "(show (map (lambda (item) (list item (suspend 2))) (list $v $v)))",
    "(show (stream->list 2 (stream-map (lambda (n) (list n (suspend n))) (stream-from $n))))",
    """(show (let ((t (make-hash-table (lambda (a b) (suspend 3) (eq? a b)))))
               (hash-table-set! t 1 $v) (hash-table-set! t 2 2) t))""",
    "(show (let loop ((i 0) (f (maker 1))) (if (< i 2) (loop (+ i 1) (begin (suspend (f)) f)) (f))))",
    "(show (dynamic-wind list (lambda () (guard (e (#t (list e $l))) (raise (suspend 4)))) list))",
    """(define (wait x) (suspend x))
       (show (ask-prolog "compare(O, A, B), fact(X, _), X < 2, wait(X), compare(P, B, A)"))""",
    "(environment-turn (interaction-environment))",
]
ATOMS = ["$n", "$s", "'k$n", "(expt 7 (* 9 $n))", "(/ $n 7)", "1.5", "#\\a", "(list $n)", "(node $n '())", "car", "map"]


class Program(NamedTuple):
    base: list[str]
    turns: list[str]
    detours: list[str]  # for each turn, changes that can be made before it and then undone


class Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        # A few kinds to a program, so that its turns meet each other's state.
        self.kinds = self.chance.sample(sorted(KINDS), 4) + self.chance.choices(["table", "custom", "list", "record"])
        self.uses_prolog = self.chance.random() < 0.3
        self.variables = {}
        self.has_suspended = False

    def filled(self, template, own=None):
        return re.sub(r"\$([a-z])", lambda hole: own if hole[1] == "x" else self.filling(hole[1]), template)

    def filling(self, letter):
        chance = self.chance
        if letter == "n":
            return str(chance.randrange(8))
        if letter == "s":
            return f'"s{chance.randrange(4)}"'
        if letter == "l":
            return self.look()
        if letter == "c":
            return self.use("changes", expression=True) if self.variables else "0"
        if letter == "a" or (self.variables and chance.random() < 0.5):
            return chance.choice(sorted(self.variables) or ["show"])
        return self.filled(chance.choice(ATOMS))

    def use(self, purpose, expression=False):
        name = self.chance.choice(sorted(self.variables))
        templates = getattr(KINDS[self.variables[name]], purpose)
        return self.filled(self.chance.choice([t for t in templates if not (expression and "(define $x" in t)]), name)

    def query(self):
        return f'(ask-prolog "{self.filled(self.chance.choice(PROLOG))}")'

    def look(self):
        if self.uses_prolog and self.chance.random() < 0.3:
            return self.query()
        return (
            self.use("looks")
            if self.variables and self.chance.random() < 0.7
            else self.filled(self.chance.choice(LOOKS))
        )

    def change(self):
        draw = self.chance.random()
        if draw < 0.25 or not self.variables:
            kind = self.chance.choice(self.kinds)
            name, value = f"{kind}-{self.chance.randrange(2)}", self.filled(self.chance.choice(KINDS[kind].makers))
            self.variables[name] = kind
            return f"(define {name} {value})"
        if draw < 0.4:
            return self.filled(self.chance.choice(CHANGES))
        return self.query() if self.uses_prolog and draw < 0.65 else self.use("changes")

    def changes(self, most):
        return " ".join(self.change() for _ in range(self.chance.randint(1, most)))

    def turn(self, suspends):
        draw = self.chance.random()
        if draw < 0.1:
            return self.filled(self.chance.choice(CHOICES))
        if draw < 0.4 and suspends:
            resumes, self.has_suspended = self.has_suspended and draw < 0.32, True
            return RESUME if resumes else self.filled(self.chance.choice(SUSPENSIONS))
        return f"{self.changes(3)} (show (list {self.look()} {self.look()}))"

    def detour(self):
        kept = dict(self.variables)
        text, self.variables = f"{self.changes(3)} {self.look()}", kept
        return text

    def survey(self):
        looks = [self.filled(look, name) for name, kind in self.variables.items() for look in KINDS[kind].looks]
        if self.uses_prolog:
            looks.append('(ask-prolog "findall(X-Y, fact(X, Y), L)")')
        return f"(show (list {' '.join(f'(guard (e (#t e)) {look})' for look in looks)}))"


def program(seed, suspends=True, most_turns=7):
    """With `suspends`, some turns suspend, and those that are RESUME stand for a call of `resume`."""
    writer = Writer(seed)
    # A large first turn and slight later ones leave segments that a fork will merge.
    base = [PRELUDE + writer.changes(4) + writer.filled(" (define ballast (iota (* 200 $n))) 0")]
    base += [
        writer.turn(suspends) if n % 3 == 2 else f"{writer.changes(2)} 0" for n in range(writer.chance.randrange(8))
    ]
    turns, detours = [], []
    for _ in range(writer.chance.randint(2, most_turns)):
        detours.append(writer.detour())
        turns.append(writer.turn(suspends))
    return Program(base, [*turns, writer.survey()], [*detours, writer.detour()])
