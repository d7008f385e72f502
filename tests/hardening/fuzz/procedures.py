"""Whatever it is given, a procedure returns, raises or meets a limit. So does a private one: a snapshot can name it."""

import re
from contextlib import suppress
from pathlib import Path

from strobe import ConversionError, Environment, EvalError, Limits, ReadError, SnapshotError, StrobeError
from tests.hardening.fuzz.forgery import encoded_entry, with_body
from tests.hardening.fuzz.sweep import LIMITS, Sweep

ROOT = Path(__file__).parents[3]
SAVED_SYMBOL, SAVED_STANDARD, SAVED_BINDING = 6, 8, 54
SETUP = r"""
(define (nest count wrap) (do ((left count (- left 1)) (made 1 (wrap made))) ((= left 0) made)))
(define (tied object set! . place) (apply set! object (append place (list object))) object)
(define (symbols count) (map (lambda (n) (string->symbol (string-append "s" (number->string n)))) (iota count)))
(define (table-of keys) (alist->hash-table (map list keys)))
(define-record-type cell (make-cell x) cell? (x cell-x set-cell-x!))
(define size 30000)
(define witness (let ((kept (list 1 2.5))) (lambda () kept)))
(define (use result)
  (cond ((procedure? result) (result 1)) ((promise? result) (force result)) (else (write result) (equal? result 1))))
"""
# What is defined here is inherited by the fork that makes the call. What has no name is made in the call's own turn.
ORDINARY = r"""
0
1
2
3
2.0
#t
#f
#\a
'a
'()
"a"
"1e5"
(string-copy "a b,c")
(list 1 2 3)
(list 'a 'b)
(list #\a)
(list "a" "b")
(list (cons 'a 2))
(vector 1 2 3)
(bytevector 255 97 1)
list
eqv?
(lambda (x) x)
(lambda () 1)
(lambda any #f)
"(a)|(?P<b>,)"
"7%d-%b-%Y%z%Z"
"Europe/Paris"
'days
'months
#px"a*"
#date"2024-01-31"
#date"2024-10-27T02:30:00+01:00[Europe/Paris]"
(list (list "a" 1/8))
(make-hash-table)
(open-input-string "a")
(open-output-string)
(open-input-bytevector (bytevector 1))
(open-output-bytevector)
(interaction-environment)
(stream-cons 1 stream-null)
(%make-record-type 'a '(a b))
old-list = (list 1 2 3)
old-vector = (make-vector 40 1)
old-string = (make-string 70 #\a)
old-table = (table-of '(1 a))
"""
EXTREME = r"""
-1
256
3000
55296
1114112
100000
2147483648
2305843009213693951
-2305843009213693952
9223372036854775808
1/3
-0.0
1e308
+inf.0
+nan.0
1+2i
#\x0
#\x10ffff
(if #f #f)
(eof-object)
(values)
(values 1 2)
(string)
(vector)
(bytevector)
(cons 1 2)
(make-parameter 1)
(delay 1)
(term 'f (logic-variable 'X))
(%query 'true)
(the-environment)
#date"0001-01-01T00:00:00+23:59"
#date"9999-12-31T23:59:59.999999-05:00[Nowhere]"
"(a*)*b"
thing
host
record = (make-cell 1)
continuation = (call/cc values)
condition = (guard (e (#t e)) (car 0))
guest = (fork-environment)
huge-integer = (- (expt 7 size))
large-integer = (expt 3 3000)
huge-ratio = (/ (expt 7 size) (expt 3 size))
huge-complex = (make-rectangular (expt 7 size) 1/3)
huge-list = (iota size)
large-list = (reverse (iota 2000))
huge-alist = (map list huge-list)
huge-symbols = (symbols size)
large-symbols = (symbols 2000)
large-bindings = (map (lambda (name) (list name 1)) large-symbols)
huge-characters = (make-list size #\a)
empty-strings = (make-list size "")
empty-lists = (make-list size '())
huge-vector = (make-vector (* 4 size) #\a)
huge-bytes = (make-bytevector (* 30 size) 97)
huge-string = (make-string (* 10 size) #\a)
large-string = (string-append (make-string 4000 #\a) "b")
huge-accents = (make-string (* 10 size) #\ß)
huge-blanks = (make-string (* 10 size) #\space)
huge-digits = (make-string (* 10 size) #\7)
huge-brackets = (make-string (* 10 size) #\()
huge-format = (apply string-append (make-list size "7%d"))
huge-quotes = (make-string (+ 1 (* 10 size)) #\")
huge-exponent = "#e1e99999999"
huge-symbol = (string->symbol huge-string)
huge-table = (table-of huge-list)
huge-port = (open-input-string huge-blanks)
huge-output = (let ((port (open-output-string))) (write-string huge-string port) port)
huge-values = (apply values huge-list)
huge-condition = (guard (e (#t e)) (apply error huge-string huge-list))
huge-procedure = (eval `(lambda () (list ,@large-list)) (interaction-environment))
deep-list = (nest size list)
deep-vector = (nest size vector)
deep-record = (nest size make-cell)
deep-form = (nest 1900 (lambda (inner) `(let ((x 1)) (if x ,inner x))))
deep-sum = (nest 900 (lambda (inner) `(+ 1 ,inner)))
deep-term = (nest size (lambda (inner) (term '+ inner 1)))
deep-continuation = (let dive ((left size)) (if (= left 0) (call/cc values) (values (dive (- left 1)))))
doubling-list = (nest 60 (lambda (inner) (list 'begin inner inner)))
doubling-vector = (nest 60 (lambda (inner) (vector inner inner)))
cyclic-list = (tied (list 1) set-cdr!)
cyclic-car = (tied (list 1) set-car!)
cyclic-alist = (tied (list (list 'b)) set-cdr!)
cyclic-strings = (tied (list "") set-cdr!)
cyclic-vector = (tied (vector 1) vector-set! 0)
cyclic-record = (tied (make-cell 1) set-cell-x!)
cyclic-table = (tied (make-hash-table) hash-table-set! 'a)
endless-stream = (stream-from 0)
"""
# A write to an inherited object makes every later read of it take another path.
OVERWRITES = "(string-set! huge-accents 0 #\\a) (vector-set! old-vector 0 2) (set-car! large-list 0)"


def private_names():
    sources = [*ROOT.glob("strobe/library/*.scm"), *ROOT.glob("core/**/*.pxi")]
    return sorted({name for path in sources for name in re.findall(r"%[^\s()\"'`]+", path.read_text("utf-8"))})


def binding(name, number):
    """Three entries, from that number on, that make one of the library's names public."""
    codes, fields = [*map(ord, name)], [number << 2 | 1, (number + 1) << 2 | 1, 0]
    return b"".join(map(encoded_entry, [SAVED_SYMBOL, SAVED_STANDARD, SAVED_BINDING], [codes, codes, fields]))


def with_private_names():
    empty, bindings = Environment().snapshot(), []
    for name in private_names():
        with suppress(SnapshotError):
            Environment.restore(with_body(empty, binding(name, 0)))
            bindings.append(binding(name, 3 * len(bindings)))
    return Environment.restore(with_body(empty, b"".join(bindings)), limits=Limits(fuel=None))


def takes(environment, name, count):
    try:
        environment.fork().eval(f"(|{name}| {'0 ' * count})")
    except StrobeError as error:
        return not re.search(r"arguments?, got|no clause takes", error.message)
    return True


def operands_in(environment, listing):
    for line in listing.strip().splitlines():
        name, _, value = line.partition(" = ")
        if value:
            environment.eval(f"(define {name} {value})")
        yield name


class Fuzzer(Sweep):
    def __init__(self):
        base = with_private_names()
        names = [name for name in base.names() if self.is_procedure(base, name)]
        base["thing"], base["host"] = object(), lambda *arguments: arguments
        base.eval(SETUP)
        ordinary, extreme = list(operands_in(base, ORDINARY)), list(operands_in(base, EXTREME))
        self.base = base.fork(limits=LIMITS)
        self.base.eval(OVERWRITES)
        callees = [(name, count) for name in names for count in range(8) if takes(self.base, name, count)]
        fewest = dict(reversed(callees))
        super().__init__([(name, count) for name, count in callees if count <= fewest[name] + 3], ordinary, extreme)

    @staticmethod
    def is_procedure(environment, name):
        with suppress(EvalError):
            return environment.eval(f"(procedure? |{name}|)")

    def call(self, name, operands):
        environment = self.base.fork()
        try:
            environment.eval(f"(define result (|{name}| {' '.join(operands)}))")
        except (EvalError, ConversionError, ReadError) as error:
            assert error.report() and "unbound variable: %" not in error.message
            return False
        for use in ("(use result)", "(try-again)"):
            with suppress(StrobeError):
                environment.eval(use)
        assert environment.call("witness") == [1, 2.5]
        return True

    def exhaust(self, name, operands, fuel):
        """Repeats the call until the fuel is gone."""
        source = f"(do () (#f) (guard (e (#t #f)) (|{name}| {' '.join(operands)})))"
        with suppress(StrobeError):
            self.base.fork().eval(source, limits=Limits(fuel=fuel, memory=128 << 20))
