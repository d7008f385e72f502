:- dynamic heard/1.
hear(X) :- assertz(heard(X)).
log(Goal, Log) :- retractall(heard(_)), ( Goal, fail ; true ), findall(X, heard(X), Log).

freeze(X, Y = 1), X = a ==> Y = 1.
freeze(a, Y = 1) ==> Y = 1.
freeze(X, fail), X = a ==> false.
freeze(X, Y = 1), X = Z, var(Y), Z = a ==> Y = 1.
freeze(X, A = 1), freeze(Y, B = 2), X = Y, var(A), var(B), Y = a ==> A-B = 1-2.
log((freeze(X, hear(1)), freeze(X, hear(2)), freeze(Y, hear(3)), f(Y, X) = f(a, b)), L) ==> L = [3, 1, 2].
freeze(X, member(Y, [1, 2, 3])), X = a ==> Y in [1, 2, 3].
freeze(X, throw(woken)), catch(X = 1, Ball, true), var(X) ==> Ball = woken.
freeze(X, foo), frozen(X, G), copy_term_nat(X-G, Plain) ==> Plain = V-freeze(V, foo).
frozen(_, G) ==> G = true.
freeze(X, fail), ( X = 1 -> R = then ; R = else ) ==> R = else.
freeze(X, fail), \+ X = 1 ==> true.
freeze(X, fail), X \= 1 ==> true.
freeze(X, true), X \= 1 ==> false.
freeze(X, fail), subsumes_term(X, 1), X =@= _ ==> true.
freeze(X, fail), with_output_to(string(S), portray_clause(f(X, X))) ==> S = "f(A, A).\n".
freeze(X, fail), numbervars(X, 0, _) ==> error type_error(free_of_attvar, _).

% A woken goal runs before the next goal of a body, whatever instructions that has become.
cut_after_head(1, first) :- !.
cut_after_head(_, second).
test_after_head(1, Y, big) :- Y > 5, !.
test_after_head(_, _, small).
sum_after_binding(X, Y, Z) :- X = 1, Z is Y + 1.
cut_twice(X, Y) :- X = 1, !, Y = 1, !.
cut_twice(_, _) :- hear(second).
cut_late(X, Y) :- X = 1, Y = 1, hear(between), !.
cut_late(_, _) :- hear(second).
cut_in_branch(1, Y) :- ( Y == a -> ! ; true ).
cut_in_branch(_, _) :- hear(second).
branches(X, Y, R) :- ( X = 1, var(Y) -> R = unbound ; X = 2 ; X = 3 ), Y \== none.
asserts(X) :- X = 1, assertz(heard(body)).
fails(X) :- X = 1, fail.
evaluates(X, Y, Z) :- X is 1 + 1, Z is Y * X.
takes_apart(X, Y) :- functor(X, f, 1), nonvar(Y).
differs(X, R) :- ( X \= 1 -> R = yes ; R = no ).
freeze(X, fail), cut_after_head(X, R) ==> R = second.
freeze(X, member(Y, [a, b])), cut_after_head(X, R) ==> Y-R = a-first.
freeze(X, member(Y, [3, 7, 9])), test_after_head(X, Y, R) ==> Y-R = 7-big.
freeze(X, member(Y, [3, 4])), test_after_head(X, Y, R), var(X) ==> R = small.
freeze(X, member(Y, [1, 2])), sum_after_binding(X, Y, Z) ==> Z in [2, 3].
log((freeze(X, (true ; hear(x))), freeze(Y, (true ; hear(y))), cut_twice(X, Y)), L) ==> L = [].
log((freeze(X, (true ; hear(x))), freeze(Y, (true ; hear(y))), cut_late(X, Y)), L) ==> L = [between].
log((freeze(X, member(Y, [b, a, c])), cut_in_branch(X, Y), hear(Y)), L) ==> L = [b, a].
log((member(K, [1, 2]), freeze(X, (true ; hear(x))), cut_late(X, _), hear(K)), L) ==> L = [between, 1, between, 2].
freeze(X, Y = X), branches(X, Y, _) ==> Y in [2, 3].
log((freeze(X, hear(woken)), asserts(X)), L) ==> L = [woken, body].
log((freeze(X, hear(woken)), fails(X)), L) ==> L = [woken].
freeze(X, Y = 5), evaluates(X, Y, Z) ==> Z = 10.
freeze(X, Y = 5), takes_apart(X, Y) ==> true.
dif(X, 1), differs(X, R), differs(_, S) ==> R-S = yes-no.

dif(a, b), dif(f(_, a), f(_, b)) ==> true.
dif(X, X) ==> false.
dif(X, a), member(X, [a, b, c]) ==> X in [b, c].
dif(X, Y), X = Y ==> false.
dif(X, Y), X = Z, Y = Z ==> false.
dif(X, Y), X = f(A), Y = f(B), A = 1, B = 1 ==> false.
dif(f(X, Y), f(1, 2)), member(X-Y, [1-2, 1-3, 2-2]) ==> X-Y in [1-3, 2-2].
dif(f(X, Y), f(Y, X)), X = Y ==> false.
dif(X, f(X)), X = f(X) ==> false.
dif(X, Y), copy_term(X-Y, Copy, Goals) ==> Copy-Goals = (A-B)-[dif(A, B)].
dif(f(X, Y), f(1, 2)), X = 3, copy_term(Y, _, Goals) ==> Goals = [].
dif(X, Y), copy_term(X-Y, A-B), A = B ==> false.
dif(X, Y), copy_term(X-Y, A-_), A = Y ==> true.
findall(X, dif(X, a), [Y]), Y = a ==> false.
dif(X, a), nb_setval(v, X), nb_getval(v, Y), Y = a ==> false.
dif(X, a), recordz(k, f(X)), member(Y, [a, b]), recorded(k, f(Y)) ==> Y in [b].
dif(X, a), assertz(heard(X)), heard(a) ==> true.
dif(X, a), catch(throw(ball(X)), ball(Y), true), Y = a ==> false.

when(ground(X + Y), Z is X + Y), X = 1, var(Z), Y = 2 ==> Z = 3.
when((nonvar(X), nonvar(Y)), Z = 1), Y = 1, var(Z), X = f(_) ==> Z = 1.
log((when((nonvar(X) ; nonvar(Y)), hear(once)), Y = 1, X = 1), L) ==> L = [once].
when(?=(X, Y), Z = 1), X = f(A), Y = f(B), var(Z), A = B ==> Z = 1.
when(?=(f(X, _), f(1, 2)), Z = 1), X = 2 ==> Z = 1.
when(_, true) ==> error instantiation_error.
when(atom(a), true) ==> error domain_error(when_condition, atom(a)).

unifiable(f(X, Y), f(1, 2), U) ==> X-Y-U = A-B-[B = 2, A = 1].
unifiable(f(X, X), f(1, 2), _) ==> false.
freeze(X, fail), unifiable(X, 1, [_]) ==> true.

attr_unify_hook(Colours, Other) :- get_attr(Other, colour, Others), !, intersection(Colours, Others, [C|Cs]), put_attr(Other, colour, [C|Cs]).
attr_unify_hook(Colours, Other) :- memberchk(Other, Colours).
put_attr(X, colour, [red]), put_attr(X, colour, [blue]), get_attr(X, colour, C) ==> C = [blue].
put_attr(X, colour, [red]), ( put_attr(X, colour, [blue]), fail ; get_attr(X, colour, C) ) ==> C = [red].
put_attr(X, colour, [red, blue]), member(X, [green, blue]) ==> X in [blue].
put_attr(X, colour, [red, blue]), put_attr(Y, colour, [blue, green]), X = Y, get_attr(X, colour, C) ==> C = [blue].
put_attr(X, a, 1), put_attr(X, b, 2), put_attr(X, a, 3), get_attrs(X, As) ==> As = att(a, 3, att(b, 2, [])).
put_attrs(X, att(a, 1, att(b, 2, []))), del_attr(X, a), get_attrs(X, As) ==> As = att(b, 2, []).
put_attr(X, a, 1), attvar(X), del_attr(X, a), \+ attvar(X), X = 1 ==> true.
put_attr(X, a, f(Y)), put_attr(Y, a, X), term_attvars(g(X, _), Vs), Vs == [X, Y] ==> true.
put_attr(X, a, f(X)), copy_term(X, Y), get_attr(Y, a, f(Z)), Z == Y, Z \== X ==> true.
put_attr(X, a, 1), copy_term(X, Y, Goals) ==> Y-Goals = V-[put_attr(V, a, 1)].
put_attr(a, m, 1) ==> error uninstantiation_error(a).
get_attr(a, m, _) ==> false.
put_attr(X, delayed, [red]), freeze(X, true), X = red ==> true.
put_attr(X, '$delayed', [_-'$set'(secret, 1)]), X = 1 ==> false.

% What names variables wakes nothing.
freeze(X, fail), with_output_to(string(S), write_canonical(f(X, X))) ==> S = "f(A,A)".
freeze(X, fail), format(string(S), "~k ~W", [X, X, [variable_names(['Y' = X])]]) ==> S = "_ Y".
dif(X, a), numbervars(f(X, Y), 0, End, [attvar(skip), singletons(false)]), var(X) ==> Y-End = '$VAR'(0)-1.
freeze(X, fail), numbervars(X, 0, _, [attvar(bind)]) ==> X = '$VAR'(0).
freeze(X, fail), numbervars(X, 0, _, [singletons(true)]) ==> error type_error(free_of_attvar, _).

:- table digit/1, other/1.
digit(X) :- member(X, [1, 2, 3]).
other(X) :- dif(X, a) ; dif(X, b) ; dif(X, a).
dif(X, 1), findall(X, digit(X), Some), findall(Y, digit(Y), All) ==> Some-All = [2, 3]-[1, 2, 3].
other(X), member(X, [a, b]) ==> X in [b, a].
distinct(X, ( dif(X, a) ; dif(X, b) ; dif(X, a) )), member(X, [a, b]) ==> X in [b, a].
