"""Models that are large in one way each, for every planner. Each has one main action, `go`."""

from typing import NamedTuple


class Shape(NamedTuple):
    parameters: str = ""
    precondition: str = ""
    effect: str = ""
    goal: str = ""
    objects: str = "a b"
    init: str = ""
    sections: str = ""  # of the domain
    metric: str = ""
    kinds: tuple[str, ...] = ()  # the only ones that it suits, if not all


def each(pattern: str, count: int) -> str:
    """Fills in `{0}` with each number below the count, and `{1}` with the next."""
    return " ".join(pattern.format(number, number + 1) for number in range(count))


def nested(opening: str, depth: int, core: str) -> str:
    brackets = opening.count("(") - opening.count(")")
    return f"{each(opening, depth)} {core}{')' * brackets * depth}"


def objects(count: int) -> str:
    return each("o{0}", count)


def path(length: int, **more: str) -> Shape:
    """A plan of that many steps, with `more` added to the fields of those names."""
    init = f"(at o0) {each('(next o{0} o{1})', length)}"
    shape = Shape(
        "?a ?b", "(at ?a) (next ?a ?b)", "(not (at ?a)) (at ?b)", f"(at o{length})", objects(length + 1), init
    )
    return shape._replace(**{name: f"{getattr(shape, name)} {text}" for name, text in more.items()})


NUMERIC, TEMPORAL, UNKNOWN = ("numeric", "temporal"), ("temporal",), ("sensorless", "contingent")
WIDE, LONG = "a " * 99, "x" * 1000
BOUNDS = each("(>= ?duration 0.{0}) (<= ?duration 1{0})", 1500)
TYPES = each("o{0} - t{0}", 1000)
SHAPES = {
    "small": Shape(),
    "many objects": Shape("?a", objects=objects(20_000), effect="(p ?a)"),
    "a chain of types": Shape("?a - t999", sections=f"(:types {each('t{0} - t{1}', 1000)})", objects=TYPES),
    "many types in quantifiers": Shape(precondition=each("(forall (?a - t{0}) (not (p ?a)))", 1000), objects=TYPES),
    "many actions": Shape(sections=each("(:action a{0} :effect (p{0}))", 3000), goal="(p7)"),
    "many parameters": Shape(each("?v{0}", 90), each("(e ?v{0} ?v{1})", 89), init="(e a a)"),
    "many parameters that change": Shape(each("?v{0}", 90), each("(e ?v{0} ?v{1})", 89), "(e b b)", init="(e a a)"),
    "many instances": Shape("?a ?b ?c", effect="(p ?a ?b ?c)", goal="(p o1 o2 o3)", objects=objects(50)),
    "many facts": Shape(init=each("(p{0})", 20_000)),
    "many goals": Shape("?a", effect="(p ?a)", goal=each("(p o{0})", 1000), objects=objects(1000)),
    "many goals at once": Shape(effect=each("(p{0})", 5000), goal=each("(p{0})", 5000)),
    "many alternatives": Shape(effect=each("(p{0})", 3000), goal=f"(or {each('(p{0})', 3000)})"),
    "many clauses": Shape(effect=each("(p{0}) (q{0})", 500), goal=each("(or (p{0}) (q{0}))", 500)),
    "many conditions": Shape(
        precondition=each("(p{0})", 4000), effect=each("(not (p{0}))", 4000), init=each("(p{0})", 4000)
    ),
    "many conditional effects": Shape(effect=each("(when (p{0}) (p{1}))", 2000), init="(p0)", goal="(p100)"),
    "empty formulas": Shape(precondition="(and)" * 30_000, effect="(and)" * 30_000),
    "deep formulas": Shape(precondition=nested("(or (q) (and", 45, "(p)" * 20_000), init="(p)", effect="(not (p))"),
    "deep effects": Shape(effect=nested("(when (not (q))", 90, f"(and {'(p)' * 20_000})")),
    "deep conjunctions": Shape(goal=nested("(and", 90, "(done)" * 20_000)),
    "deep quantifiers": Shape(
        precondition=nested("(exists (?v{0})", 90, f"(and {'(p ?v0 ?v89)' * 2000})"), init="(p a a)", objects="a"
    ),
    "many variables": Shape(goal=f"(forall ({each('?v{0}', 90)}) (or {'(not (p ?v0 ?v89))' * 2000}))", objects="a"),
    "idle variables": Shape(precondition=f"(forall ({each('?v{0}', 22)}) (or (= ?v0 ?v0) (p ?v21)))"),
    "idle quantifiers": Shape(effect="(forall (?a ?b ?c ?d) (when (not (= ?a ?a)) (p)))", objects=objects(60)),
    "a universal condition": Shape(precondition="(forall (?a ?b ?c) (not (p ?a ?b ?c)))", objects=objects(80)),
    "a universal effect": Shape(effect="(forall (?a ?b) (p ?a ?b))", objects=objects(250)),
    "a wide atom": Shape("?a", f"(not (p ?a {WIDE}))", f"(p ?a {WIDE})", f"(p o1 {WIDE})", f"a {objects(1000)}"),
    "a long name": Shape("?a", effect=f"({LONG} ?a)", goal=f"({LONG} o1)", objects=objects(3000)),
    "an undeclared object": Shape(init=each("(p{0})", 20_000), goal="(p c)"),
    "a long plan": path(2500),
    "a long plan among facts": path(500, init=each("(p{0})", 15_000)),
    "a long plan among changing facts": path(500, init=each("(p o{0} o0) (p o{0} o1)", 500), effect="(p ?a ?b)"),
    "a long plan of large steps": path(300, precondition=each("(not (p{0}))", 3000)),
    "a long plan of idle steps": path(300, precondition="(and)" * 10_000, effect="(and)" * 10_000),
    "a long plan of wide steps": path(
        300, objects="a", precondition=f"(not (p ?a {WIDE}))" * 20, effect=each(f"(q{{0}} ?a {WIDE})", 20)
    ),
    "a long plan among actions": path(300, sections=each("(:action a{0} :precondition (never) :effect (p))", 2000)),
    "a long plan with a large goal": path(500, goal=each("(not (p{0}))", 5000)),
    "a long plan with a long name": path(0)._replace(
        parameters="?a ?b ?c",
        precondition="(at ?a) (next ?a ?b) (big ?c)",
        objects=f"{objects(1001)} {LONG}",
        init=f"{path(1000).init} (big {LONG})",
        goal="(at o1000)",
    ),
    "no plan": Shape(
        "?a",
        "(not (p ?a))",
        "(p ?a) (when (q) (not (q))) (when (not (q)) (q))",
        f"(not (q)) {each('(p o{0})', 25)}",
        objects(25),
    ),
    "many values": Shape(
        "?a",
        effect="(increase (f ?a) 1)",
        goal="(> (f o1) 50)",
        objects=objects(2000),
        init=each("(= (f o{0}) 0)", 2000),
        kinds=NUMERIC,
    ),
    "many functions": Shape(
        effect=each("(increase (f{0}) 1)", 2000),
        goal=each("(> (f{0}) 20)", 2000),
        init=each("(= (f{0}) 0)", 2000),
        kinds=NUMERIC,
    ),
    "a long sum": Shape(
        effect="(increase (f) 1)", goal=f"(> (+ {'(f)' * 20_000}) 1000000)", init="(= (f) 0)", kinds=NUMERIC
    ),
    "a deep sum": Shape(
        effect="(increase (f) 1)",
        goal=f"(> {nested('(+ 1', 90, '(+ ' + '(f)' * 20_000 + ')')} 100)",
        init="(= (f) 0)",
        kinds=NUMERIC,
    ),
    "long fractions": path(
        500, effect=f"(assign (f) (+ (* (f) 0.7310585786300049) {'(/ 1 (f))' * 20}))", init="(= (f) 1.1e-150)"
    )._replace(kinds=NUMERIC),
    "a long count": Shape(effect="(increase (f) 1)", goal="(> (f) 100000)", init="(= (f) 0)", kinds=NUMERIC),
    "an endless count": Shape(effect="(increase (f) 2)", goal="(= (f) 1e15)", init="(= (f) 1)", kinds=NUMERIC),
    "many rules": path(
        100, sections=each("(:derived (d) (e{0})) (:derived (e{0}) (p{0}))", 1000), precondition="(d)", init="(p999)"
    )._replace(kinds=("derived", *TEMPORAL)),
    "a closure": path(
        60,
        sections="(:derived (r ?a ?b) (or (next ?a ?b) (exists (?c) (and (r ?a ?c) (r ?c ?b)))))",
        precondition="(not (r ?b ?a))",
    )._replace(kinds=("derived",)),
    "many timed literals": Shape(precondition="(p1999)", init=each("(at {1} (p{0}))", 2000), kinds=TEMPORAL),
    "many windows": path(200, precondition="(p)", init=each("(at {0}1 (p)) (at {0}7 (not (p)))", 1000))._replace(
        kinds=TEMPORAL
    ),
    "many bounds": Shape(
        sections=f"(:durative-action wait :duration (and {BOUNDS}) :effect (at end (p)))",
        kinds=TEMPORAL,
    ),
    "many durations": Shape(
        sections=each(
            "(:durative-action w{0} :duration (<= ?duration 9) :effect (at end (increase (f) ?duration)))", 600
        ),
        init="(= (f) 0)",
        goal="(> (f) 20)",
        kinds=TEMPORAL,
    ),
    "many steps at once": Shape(
        sections="(:durative-action w :parameters (?a) :duration (= ?duration 5) "
        ":condition (over all (not (q ?a))) :effect (at end (p ?a)))",
        objects=objects(400),
        goal="(forall (?a) (p ?a))",
        kinds=TEMPORAL,
    ),
    "many costs": Shape(
        "?a ?b",
        effect="(p ?a ?b)" + "(increase (total-cost) 1)" * 2000,
        objects=objects(100),
        goal=each("(p o{0} o{1})", 99),
        metric="(:metric minimize (total-cost))",
    ),
    "many sensed facts": Shape(
        "?a",
        "(p ?a)",
        objects=objects(300),
        init=f"(oneof {each('(p o{0})', 300)})",
        sections=f"(:action look :observe (and {each('(p o{0})', 300)}))",
        kinds=("contingent",),
    ),
    "many orderings": Shape(
        sections=f"(:method all :task (top) :subtasks (and (go) {each('(t{0} (act))', 2001)}) "
        f":ordering (and {each('(< t{0} t2000)', 2000)})) (:action act :effect (p))",
        goal="(p)",
        kinds=("hierarchical",),
    ),
    "many sorts": Shape(
        objects=objects(8000),
        sections=each(
            "(:method m{0} :parameters (?a ?b) :task (top) :constraints (not (= ?a ?b)) :subtasks (act ?a o{0}))", 500
        )
        + "(:action act :parameters (?a ?b) :effect (p ?a ?b))",
        kinds=("hierarchical",),
    ),
    "many unknowns": Shape(
        effect=each("(not (p{0}))", 2000),
        goal=each("(not (p{0}))", 2000),
        init=each("(unknown (p{0}))", 2000),
        kinds=UNKNOWN,
    ),
    "one of many": Shape(
        "?a",
        effect="(when (p ?a) (q))",
        goal="(q)",
        objects=objects(400),
        init=f"(oneof {each('(p o{0})', 400)})",
        kinds=UNKNOWN,
    ),
    "many constraints": Shape(init=each("(or (p{0}) (p{1}))", 3000), effect="(when (p0) (p1))", kinds=UNKNOWN),
    "many observations": Shape(
        "?a",
        "(p ?a)",
        objects=objects(200),
        init=f"(oneof {each('(p o{0})', 200)})",
        sections="(:action look :parameters (?a) :observe (p ?a))",
        kinds=("contingent",),
    ),
    "many outcomes": Shape(effect=f"(oneof {each('(p{0})', 2000)})", goal="(p7)", kinds=("nondeterministic",)),
    "many choices": Shape(effect=each("(oneof (p{0}) (q{0}))", 11), goal="(p7)", kinds=("nondeterministic",)),
    "large outcomes": Shape(effect=each("(oneof (p{0}) (q{0}))", 8) + "(r)" * 5000, kinds=("nondeterministic",)),
    "many methods": Shape(
        sections=each("(:method m{0} :task (top) :precondition (p{0}) :subtasks (top))", 1500), kinds=("hierarchical",)
    ),
    "a chain of tasks": Shape(
        sections="(:task t1000) (:method in :task (top) :subtasks (t0)) "
        "(:method out :task (t1000) :subtasks (act)) (:action act :effect (p)) "
        + each("(:task t{0}) (:method m{0} :task (t{0}) :subtasks (t{1}))", 1000),
        goal="(p)",
        kinds=("hierarchical",),
    ),
    "many subtasks": Shape(
        sections=f"(:method all :task (top) :subtasks (and (go) {'(act)' * 1500})) (:action act :effect (p))",
        goal="(p)",
        kinds=("hierarchical",),
    ),
    "many ordered subtasks": Shape(
        sections=f"(:method all :task (top) :ordered-subtasks (and (go) {'(act)' * 10_000})) (:action act :effect (p))",
        goal="(p)",
        kinds=("hierarchical",),
    ),
}
# What makes a model one of each kind: additions to `go`'s effect, to the initial state, the goal and the domain.
KINDS = {
    "classical": ("", "", "", ""),
    "numeric": ("(increase (steps) 1)", "(= (steps) 0)", "(> (steps) 0)", ""),
    "derived": ("", "", "(finished)", "(:derived (finished) (done))"),
    "temporal": ("", "", "", ""),
    "hierarchical": ("", "", "", "(:task top) (:method stop :task (top))"),
    "sensorless": ("(not (hidden))", "(unknown (hidden))", "(not (hidden))", ""),
    "nondeterministic": ("(oneof (and) (lucky))", "", "", ""),
    "contingent": ("", "(unknown (hidden))", "", "(:action peek :observe (hidden))"),
}
SEQUENTIAL = ("classical", "numeric", "derived")
UNOBSERVED = (*SEQUENTIAL, "temporal", "hierarchical", "sensorless")
CALLS = {
    "find-plan": ("(find-plan domain problem)", KINDS),
    "find-plan in plan space": ("(find-plan domain problem 'plan-space)", ["classical"]),
    "find-plan with a critic": ("(find-plan domain problem 'critic)", ["hierarchical"]),
    "execute-plan": ("(execute-plan domain problem list)", UNOBSERVED),
    "execute-plan with percepts": ("(execute-plan domain problem list list)", ["nondeterministic", "contingent"]),
    "execute-plan with failures": (
        "(let ((n 0)) (execute-plan domain problem (lambda (step) (set! n (+ n 1)) (< (modulo n 200) 100))))",
        UNOBSERVED,
    ),
    "repair-plan": (
        """(let* ((plan (find-plan domain problem)) (steps (and plan (cdr (assq 'steps plan)))))
             (and plan (repair-plan domain problem steps '() (last steps))))""",
        SEQUENTIAL,
    ),
}


def model(shape: Shape, kind: str) -> tuple[str, str]:
    """Returns the texts of the domain and the problem."""
    effect, init, goal, sections = KINDS[kind]
    start, network = f"go :parameters ({shape.parameters})", ""
    condition, effect = f"(and {shape.precondition})", f"(and (done) {shape.effect} {effect})"
    action = f"(:action {start} :precondition {condition} :effect {effect})"
    if kind == "temporal":
        parts = f":duration (= ?duration 1) :condition (at start {condition}) :effect (at end {effect})"
        action = f"(:durative-action {start} {parts})"
    elif kind == "hierarchical":
        variables = " ".join(word for word in shape.parameters.split() if word.startswith("?"))
        subtasks = f":ordered-subtasks (and (go {variables}) (top))"
        sections += f"(:method again :parameters ({shape.parameters}) :task (top) {subtasks})"
        network = "(:htn :subtasks (top))"
    domain = f"(define (domain dear) (:constants {shape.objects}) {shape.sections} {sections} {action})"
    goal = f"(:goal (and (done) {shape.goal} {goal}))"
    return domain, f"(define (problem dear) {network} (:init {shape.init} {init}) {goal} {shape.metric})"


def calls() -> dict[str, tuple[str, Shape, str]]:
    """Returns, by a description, a guest's call on `domain` and `problem`, with their shape and kind."""
    return {
        f"{call}, {kind}, {name}": (source, shape, kind)
        for name, shape in SHAPES.items()
        for kind in shape.kinds or KINDS
        for call, (source, kinds) in CALLS.items()
        if kind in kinds
    }
