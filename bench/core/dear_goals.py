"""Goals on large problems, which the operands of the predicates' fuzzer are too plain to make. Each has a set-up."""

PROGRAM = r"""
:- use_module(library(clpfd)).
variables(Count, Domain, Xs) :- length(Xs, Count), Xs ins Domain.
holes(Count, X) :- findall(V, (between(1, Count, N), V is 2 * N), Vs), list_to_fdset(Vs, Set), X in_set Set.
rows(Count, Rows) :- findall([A, B], (between(1, Count, A), B is A * 7919 mod Count), Rows).
each(Goal, Xs) :- maplist(Goal, Xs).
neighbours(_, [_]) :- !.
neighbours(Goal, [A, B|Rest]) :- call(Goal, A, B), neighbours(Goal, [B|Rest]).
task(Start, task(Start, 3, _, 1, _)).
box(X, Y, box(X, 2, Y, 2)).
ones(Count, Ones) :- length(Ones, Count), maplist(=(1), Ones).
halves(Xs, Left, Right) :- length(Xs, Count), Half is Count // 2, length(Left, Half), append(Left, Right, Xs), !.
waits(X, _) :- freeze(X, true).
marked(X, N) :- atom_number(Name, N), put_attr(X, Name, N).
:- table far/2.
far(A, B) :- between(1, 200, A), B is A + 1.
far(A, C) :- far(A, B), far(B, C).
"""
MANY = "variables(2000, 1..2000, Xs)"
SOME = "variables(300, 1..300, Xs)"
SPARSE = "holes(20000, X), holes(20000, Y)"
HUGE = "Big is 7 ** 30000, [X, Y, Z] ins 2..Big"
# The second goal is tried again and again, from the state that the first leaves.
GOALS = {
    "all_distinct": (f"{SOME}, all_distinct(Xs)", "label(Xs)"),
    "all_distinct, wide": ("variables(300, 1..1000000000, Xs), all_distinct(Xs)", "label(Xs)"),
    "all_different": (f"{MANY}, all_different(Xs)", "labeling([ff], Xs)"),
    "the most constrained": (f"{SOME}, neighbours(#\\=, Xs)", "labeling([ffc], Xs)"),
    "a long sum": (f"{MANY}, sum(Xs, #=, 5000)", "label(Xs)"),
    "posting a sum": (MANY, "sum(Xs, #=, _)"),
    "a chain": ("variables(500, 1..9000, Xs), chain(Xs, #<), Xs = [X|_]", "X #> 5"),
    "a circle of bounds": ("[X, Y] ins 0..1000000000000", "X #< Y, Y #< X"),
    "lex_chain": ("variables(1000, 0..1, Xs), halves(Xs, L, R), lex_chain([L, R])", "label(Xs)"),
    "circuit": (f"{SOME}, circuit(Xs)", "label(Xs)"),
    "element": (f"{MANY}, element(I, Xs, V)", "label([I, V])"),
    "element of numbers": ("numlist(1, 30000, Ns), element(I, Ns, V)", "between(1, 99, N), (I #\\= N ; V #> N)"),
    "tuples_in": ("rows(20000, Rows), tuples_in([[X, Y]], Rows)", "between(1, 99, N), X #\\= N, Y #\\= N"),
    "posting tuples_in": ("rows(20000, Rows)", "tuples_in([[_, _]], Rows)"),
    "global_cardinality": (f"{SOME}, findall(N-_, between(1, 300, N), Ps), global_cardinality(Xs, Ps)", "label(Xs)"),
    "cumulative": ("variables(300, 0..900, Xs), maplist(task, Xs, Ts), cumulative(Ts, [limit(2)])", "label(Xs)"),
    "serialized": ("variables(60, 0..99, Xs), ones(60, Ds), serialized(Xs, Ds)", "label(Xs)"),
    "disjoint2": ("variables(60, 0..20, Xs), halves(Xs, L, R), maplist(box, L, R, Bs), disjoint2(Bs)", "label(Xs)"),
    "automaton": (
        "variables(500, 0..1, Xs), automaton(Xs, [source(a), sink(a)], [arc(a, 0, a), arc(a, 1, b), arc(b, 1, a)])",
        "label(Xs)",
    ),
    "optimising": (f"{SOME}, sum(Xs, #=, S)", "labeling([max(S)], Xs)"),
    "a hole among holes": (SPARSE, "X #\\= 39998, Y #\\= 2"),
    "unifying holes": (SPARSE, "X = Y"),
    "shifting holes": (SPARSE, "X #= Y + 2"),
    "the size of holes": (SPARSE, "fd_size(X, _)"),
    "a value among holes": (SPARSE, "X = 40000"),
    "labeling holes": (SPARSE, "labeling([ff, down], [X, Y])"),
    "the domain of holes": (SPARSE, "fd_dom(X, _)"),
    "abs of holes": (SPARSE, "X #= abs(Y)"),
    "reified holes": (f"{SPARSE}, fd_dom(X, D)", "_ #<==> Y in D"),
    "sets of holes": (f"{SPARSE}, fd_set(X, S)", "fdset_union(S, S, _), fdset_complement(S, _)"),
    "a huge product": (HUGE, "X * Y #= Z"),
    "a huge square": (HUGE, "X * X #= Z"),
    "a huge quotient": (HUGE, "X // Y #= Z, X mod Y #= Z"),
    "a huge power": (HUGE, "X ^ Y #= Z"),
    "a huge root": (HUGE, "X ^ 3 #= Big"),
    "huge coefficients": (HUGE, "Big * X + 3 * Y #= 5 * Z + Big"),
    "bisecting a huge domain": (HUGE, "labeling([bisect], [X])"),
    "many watchers": (f"{MANY}, each(#\\=(X), Xs)", "X #\\= 7, fd_degree(X, _)"),
    "unifying watchers": (f"{MANY}, each(#=<(X), Xs), each(#=<(Y), Xs)", "X = Y"),
    "residual goals": (f"{MANY}, neighbours(#\\=, Xs)", "copy_term(Xs, _, _)"),
    "copying constraints": (f"{MANY}, neighbours(#\\=, Xs), Xs = [X|_]", "copy_term(X, _)"),
    "a kept problem": (f"{MANY}, neighbours(#\\=, Xs), constrain(p, Xs, true)", "constrain(p, _, true)"),
    "term_attvars": (f"{MANY}, neighbours(dif, Xs), Xs = [X|_]", "term_attvars(X, _)"),
    "dif of long lists": ("length(Xs, 3000), length(Ys, 3000), dif(Xs, Ys)", "maplist(=, Xs, Ys)"),
    "many difs": ("numlist(1, 3000, Ns), each(dif(X), Ns)", "X = 0"),
    "many frozen goals": ("numlist(1, 5000, Ns), each(waits(X), Ns)", "frozen(X, _), X = 1"),
    "when ground": ("length(Xs, 3000), when(ground(Xs), true)", "each(=(1), Xs)"),
    "many attributes": ("numlist(1, 3000, Ns), each(marked(X), Ns)", "get_attr(X, '3000', _), del_attr(X, '2999')"),
    "setarg": ("functor(T, f, 3000)", "between(1, 3000, N), setarg(N, T, a)"),
    "nb_setarg": ("T = f(a), numlist(1, 30000, Ns)", "nb_setarg(1, T, Ns)"),
    "records": ("forall(between(1, 20000, N), recordz(key, N))", "recorded(key, 20000, _)"),
    "erasing records": ("forall(between(1, 20000, N), recordz(key, N))", "recorda(key, a, R), erase(R)"),
    "tabling": ("true", "abolish_all_tables, far(_, _)"),
    "distinct": (MANY, "distinct(Xs, between(1, 3, _))"),
}
