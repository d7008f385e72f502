:- dynamic d/1, none/2.
:- dynamic([listed/0, phrased//1]).
:- discontiguous s/1.
d(1). d(2). d(3).
s(a).
rule(X) :- d(X), ( X > 1 -> true ; X ).
s(b).
many(Count) :- forall(between(1, Count, N), ( M is N mod 7, assertz(m(N, M)) )).

% The logical update view
d(X), assertz(d(9)) ==> X in [1, 2, 3].
d(X), asserta(d(9)) ==> X in [1, 2, 3].
d(X), retractall(d(_)) ==> X in [1, 2, 3].
d(X), abolish(d/1) ==> X in [1, 2, 3].
clause(d(X), true), assertz(d(9)) ==> X in [1, 2, 3].
retract(d(X)), assertz(d(X)) ==> X in [1, 2, 3].
d(X), ignore(retract(d(3))), findall(Y, d(Y), L) ==> X-L in [1-[1, 2], 2-[1, 2], 3-[1, 2]].
( assertz(d(4)), fail ; findall(X, d(X), L) ) ==> L = [1, 2, 3, 4].
many(200), aggregate_all(count, (m(N, 3), retract(m(N, _)), assertz(m(N, 3)), many(3)), C) ==> C = 29.
many(200), aggregate_all(count, (m(_, _), retractall(m(_, _))), C) ==> C = 200.

% Adding and removing
asserta(d(0)), assertz(d(4)), d(X) ==> X in [0, 1, 2, 3, 4].
assertz(v(X, X, _)), X = 1, v(A, B, C) ==> [A, B, C] = [Y, Y, _].
many(100), m(50, X) ==> X = 1.
many(30), asserta(m(_, 3)), assertz(m(last, _)), m(N, 3) ==> N in [_, 3, 10, 17, 24, last].
assertz((r(X) :- X > 0, !)), assertz(r(_)), r(1) ==> true.
assertz(_) ==> error instantiation_error.
assertz((_ :- true)) ==> error instantiation_error.
assertz((a :- 1)) ==> error type_error(callable, 1).
assertz(atom(1)) ==> error permission_error(modify, static_procedure, atom/1).
assertz((a, b)) ==> error permission_error(modify, static_procedure, (',')/2).
assertz(bagof(_, _, _)) ==> error permission_error(modify, static_procedure, bagof/3).
retract(d(2)), d(X) ==> X in [1, 3].
retract(rule(_)) ==> false.
retract((rule(X) :- d(X), _)), \+ rule(_) ==> true.
retract(missing(_)) ==> false.
retractall(rule(_)), rule(_) ==> false.
retractall(d(X)), \+ d(_) ==> X = _.
retractall(fresh(_)), fresh(_) ==> false.
retractall(_) ==> error instantiation_error.
retractall(3) ==> error type_error(callable, 3).
retractall(retractall(_)) ==> error permission_error(modify, static_procedure, retractall/1).
abolish(d/1), d(_) ==> error existence_error(procedure, d/1).
abolish(missing/1) ==> true.
abolish(d/_) ==> error instantiation_error.
abolish(d) ==> error type_error(predicate_indicator, d).
abolish(d/a) ==> error type_error(integer, a).
abolish(1/1) ==> error type_error(atom, 1).
abolish(d/(-1)) ==> error domain_error(not_less_than_zero, -1).
( none(_, _) ; listed ; phrased(_, _, _) ) ==> false.
dynamic(atom/1) ==> error permission_error(modify, static_procedure, atom/1).
dynamic(foo) ==> error type_error(predicate_indicator, foo).

% A program's own version of a library predicate is its alone
assertz(append(_, _, mine)), append([a], [b], X), append([[a], [b]], Y) ==> X-Y = mine-[a, b].
assertz(member(mine, _)), bagof(X, d(X), L), aggregate_all(max(X), d(X), M) ==> L-M = [1, 2, 3]-3.
assertz(append(_, _, mine)), abolish(append/3), append([a], [b], X) ==> X = [a, b].
'$check'(atom, a, b) ==> error existence_error(procedure, '$check'/3).

% Inspecting
clause(rule(X), B) ==> X-B = Y-(d(Y), (Y > 1 -> true ; call(Y))).
clause(missing, _) ==> false.
clause(_, _) ==> error instantiation_error.
clause(atom(_), _) ==> error permission_error(access, private_procedure, atom/1).
current_predicate(d/N) ==> N in [1].
current_predicate(none/2) ==> true.
current_predicate(append/3) ==> false.
current_predicate(d/100000) ==> false.
current_predicate(d) ==> error type_error(predicate_indicator, d).
current_predicate(s, H) ==> H in [s(_)].
predicate_property(d(_), dynamic), predicate_property(d(_), number_of_clauses(N)) ==> N = 3.
predicate_property(s(_), static), \+ predicate_property(s(_), dynamic) ==> true.
predicate_property(atom(_), built_in), predicate_property(append(_, _, _), defined) ==> true.
predicate_property(d(_), built_in) ==> false.
predicate_property(missing, _) ==> false.
predicate_property(H, dynamic) ==> H in [d(_), none(_, _), listed, phrased(_, _, _)].
with_output_to(string(S), listing(d/1)) ==> S = ":- dynamic d/1.\n\nd(1).\nd(2).\nd(3).\n\n".
with_output_to(string(S), listing(s)) ==> S = "s(a).\ns(b).\n\n".

% Flags
current_prolog_flag(bounded, X) ==> X = false.
set_prolog_flag(unknown, fail), current_prolog_flag(unknown, X) ==> X = fail.
current_prolog_flag(F, toward_zero) ==> F in [integer_rounding_function].
current_prolog_flag(1, _) ==> error type_error(atom, 1).
current_prolog_flag(colour, _) ==> error domain_error(prolog_flag, colour).
set_prolog_flag(unknown, maybe) ==> error domain_error(flag_value, unknown+maybe).
set_prolog_flag(bounded, true) ==> error permission_error(modify, flag, bounded).
set_prolog_flag(unknown, _) ==> error instantiation_error.
create_prolog_flag(colour, red, []), set_prolog_flag(colour, blue), current_prolog_flag(F, blue) ==> F in [colour].

% Global variables
( nb_setval(v, f(_)), fail ; nb_getval(v, X) ) ==> X = f(_).
nb_getval(v, _) ==> error existence_error(variable, v).
nb_setval(v, 1), nb_delete(v), nb_current(v, _) ==> false.
b_setval(v, 1), ( b_setval(v, 2), fail ; b_getval(v, X) ) ==> X = 1.
b_setval(v, 1), ( once(b_setval(v, 2)), fail ; b_getval(v, X) ) ==> X = 1.
b_setval(v, X), X = 1, b_getval(v, Y) ==> Y = 1.
nb_setval(v, 1), b_setval(v, 2), nb_getval(v, X), nb_setval(v, 3), b_getval(v, Y) ==> X-Y = 2-3.
numlist(1, 5000, L), maplist([N]>>(b_setval(v, N), b_getval(v, N)), L), b_getval(v, X) ==> X = 5000.
flag(c, A, A + 5), flag(c, B, B * 2), flag(c, C, C) ==> [A, B, C] = [0, 5, 10].
gensym(g, A), gensym(g, B) ==> A-B = g1-g2.

% A module's name is ignored
assertz(user:qualified(1)), assertz((user:qualified(2) :- true)), qualified(X) ==> X in [1, 2].
assertz(qualified(1)), clause(user:qualified(X), true), retract(user:qualified(X)), \+ lists:qualified(_) ==> X = 1.
assertz(user:atom_length(a, b)) ==> error permission_error(modify, static_procedure, atom_length/2).
set_prolog_flag(stack_limit, 1000), set_prolog_flag(verbose, silent) ==> true.
nb_setval(v, f(a)), nb_setval(v, f(_)), nb_getval(v, f(1)), nb_getval(v, f(2)) ==> true.
nb_setval(v, f(a)), nb_delete(v), nb_current(v, _) ==> false.
