n(1). n(2). n(3).
first(X) :- n(X), !.
first(none).
after_cut(X-Y) :- n(X), !, n(Y).
in_branch(X) :- ( n(X), X > 1, ! ; X = other ).
in_branch(last).
in_then(X) :- n(X), ( X > 1 -> ! ; true ).
in_then(last).
in_else(X) :- n(X), ( X < 2 -> true ; ! ).
in_condition(X) :- ( n(X), ! -> true ; true ).
in_condition(last).
in_failing_condition(X) :- ( !, fail -> X = then ; X = else ).
in_negation(X) :- n(X), \+ ( !, fail ).
in_call(X) :- n(X), call(!).
in_variable(X) :- G = !, n(X), G.
in_soft(X) :- ( n(X) *-> ! ; true ).
in_soft(last).
in_catch(X) :- n(X), catch(!, _, true).
neck(1) :- !, fail.
neck(_).
guard(X, small) :- X < 2.
guard(X, large) :- X >= 2.
undone(X) :- X = bound, fail.
undone(X) :- var(X).
deep(0) :- !, throw(bottom).
deep(N) :- M is N - 1, deep(M), n(_).
down(0) :- !.
down(N) :- M is N - 1, down(M).

% The cut
first(X) ==> X = 1.
first(none) ==> true.
after_cut(X) ==> X in [1-1, 1-2, 1-3].
in_branch(X) ==> X = 2.
in_then(X) ==> X in [1, 2].
in_else(X) ==> X in [1, 2].
in_condition(X) ==> X in [1, last].
in_failing_condition(X) ==> X = else.
in_negation(X) ==> X in [1, 2, 3].
in_call(X) ==> X in [1, 2, 3].
in_variable(X) ==> X in [1, 2, 3].
in_soft(X) ==> X in [1].
in_catch(X) ==> X in [1, 2, 3].
neck(1) ==> false.
neck(2) ==> true.
G = !, call((n(X), G)) ==> X in [1].
call((G = !, n(X), G)) ==> X in [1, 2, 3].
findall(X, (n(X), !), L) ==> L = [1].
n(X), forall(n(_), !) ==> X in [1, 2, 3].

% Conditions
( n(X) -> true ; X = none ) ==> X = 1.
( fail -> true ) ==> false.
( true -> n(X) ; X = none ) ==> X in [1, 2, 3].
( X = 1, fail -> true ; true ) ==> X = _.
( n(X) *-> true ; X = none ) ==> X in [1, 2, 3].
( fail *-> true ; X = none ) ==> X = none.
( n(X) *-> X > 5 ; true ) ==> false.
( n(X) *-> true ) ==> X in [1, 2, 3].
( X = 1 | X = 2 ) ==> X in [1, 2].
\+ \+ X = 1 ==> X = _.
guard(1, X) ==> X in [small].
guard(_, _) ==> error instantiation_error.
undone(X) ==> X = _.
once(n(X)) ==> X = 1.
ignore(fail) ==> true.
forall(n(X), X > 0) ==> true.
forall(n(X), X > 1) ==> false.

% Calls
call(n, X) ==> X in [1, 2, 3].
call(call, call, =(X), 1) ==> X = 1.
call(',', n(X), !) ==> X in [1].
call(;, X = 1, X = 2) ==> X in [1, 2].
call(_) ==> error instantiation_error.
call(_, 1) ==> error instantiation_error.
call(1, 2) ==> error type_error(callable, 1).
call((fail, 1)) ==> error type_error(callable, (fail, 1)).
call((fail, _)) ==> false.
missing(1) ==> error existence_error(procedure, missing/1).
set_prolog_flag(unknown, fail), missing(1) ==> false.
lists:append([1], [2], X) ==> X = [1, 2].
call(lists:append([1]), [2], X) ==> X = [1, 2].
down(300000) ==> true.

% Exceptions
catch(throw(a), X, true) ==> X = a.
catch(throw(a), b, true) ==> throws a.
catch(catch(throw(a), b, X = inner), a, X = outer) ==> X = outer.
catch(catch(throw(a), a, throw(b)), X, true) ==> X = b.
catch((X = 1, throw(a)), a, true) ==> X = _.
catch((X = 1, throw(f(X))), f(Y), true) ==> X-Y = _-1.
catch(throw(f(X)), f(1), true) ==> X = _.
catch(n(X), _, true) ==> X in [1, 2, 3].
catch(true, _, fail), throw(late) ==> throws late.
catch(n(X), _, X = caught), X == 2, throw(late) ==> throws late.
catch((n(X), (X =:= 2 -> throw(two) ; true)), two, X = caught) ==> X in [1, caught].
catch(throw(a), a, n(X)) ==> X in [1, 2, 3].
catch(fail, _, true) ==> false.
catch(findall(X, (n(X), throw(X)), _), Y, true) ==> Y = 1.
catch(\+ throw(a), X, true) ==> X = a.
catch(deep(100000), X, true) ==> X = bottom.
catch(1, error(E, _), true) ==> E = type_error(callable, 1).
throw(_) ==> error instantiation_error.

% Cleaning up
setup_call_cleanup(X = 1, Y = 2, assertz(did(X-Y))), did(Z) ==> Z = 1-2.
\+ setup_call_cleanup(true, fail, assertz(did(1))), did(Z) ==> Z = 1.
catch(setup_call_cleanup(true, throw(a), assertz(did(1))), a, true), did(Z) ==> Z = 1.
dynamic(did/1), setup_call_cleanup(true, n(X), assertz(did(it))), findall(Y, did(Y), L) ==> X-L in [1-[], 2-[], 3-[it]].
setup_call_cleanup(fail, true, throw(ran)) ==> false.
setup_call_cleanup(true, true, fail) ==> true.
setup_call_cleanup(true, throw(first), throw(second)) ==> throws first.
setup_call_cleanup(true, true, throw(second)) ==> throws second.
setup_call_cleanup(true, true, _) ==> error instantiation_error.

guarded(Name, Goal) :- setup_call_cleanup(true, Goal, assertz(did(Name))).
cleaned(Names) :- dynamic(did/1), findall(Name, did(Name), Names).
cuts_and_ends(X) :- guarded(a, n(X)), !.
once(guarded(X, n(X))), cleaned(L) ==> X-L = 1-[1].
cuts_and_ends(X), cleaned(L) ==> X-L = 1-[a].
guarded(X, n(X)), X > 1, !, cleaned(L) ==> X-L = 2-[2].
guarded(X, n(X)), X > 2, !, cleaned(L) ==> X-L = 3-[3].
\+ \+ guarded(a, n(_)), cleaned(L) ==> L = [a].
( guarded(a, n(_)) -> cleaned(L) ; L = none ) ==> L = [a].
guarded(a, n(_)), guarded(b, n(_)), !, cleaned(L) ==> L = [b, a].
guarded(outer, guarded(inner, n(_))), !, cleaned(L) ==> L = [inner, outer].
guarded(a, n(_)), once(guarded(b, n(_))), cleaned(L), !, cleaned(M) ==> L-M = [b]-[b, a].
catch((guarded(a, n(_)), throw(x)), x, cleaned(L)) ==> L = [a].
catch((guarded(a, n(_)), !, _ is foo + 1), error(E, _), cleaned(L)) ==> E-L = type_error(evaluable, foo/0)-[a].
catch(guarded(outer, (guarded(inner, n(_)), throw(x))), x, cleaned(L)) ==> L = [inner, outer].
guarded(a, n(_)), catch(throw(x), x, true), cleaned(L), ! ==> L = [].
findall(X, limit(2, guarded(a, n(X))), Xs), cleaned(L) ==> Xs-L = [1, 2]-[a].
catch((guarded(a, n(_)), call_cleanup(n(_), throw(x)), !), x, cleaned(L)) ==> L = [a].
call_cleanup(n(_), throw(second)), throw(first) ==> throws first.

% Counting
between(1, 3, X) ==> X in [1, 2, 3].
between(3, 3, X) ==> X = 3.
between(3, 2, _) ==> false.
between(1, inf, X), X > 4, ! ==> X = 5.
between(1, 3, a) ==> error type_error(integer, a).
between(_, 3, _) ==> error instantiation_error.
(?- X = 1) ==> X = 1.

% Clauses that start with comparisons leave no choice point for those that are false.
sign_of(X, S) :- X < 0, S = negative.
sign_of(X, S) :- X =:= 0, S = zero.
sign_of(X, S) :- X > 0, S = positive.
at_least(X, Y, S) :- X >= Y, S = first.
at_least(X, Y, S) :- X < Y, S = never.
at_least(X, _, S) :- X > 0, S = third.
sign_of(-1, A), sign_of(0, B), sign_of(1, C) ==> [A, B, C] = [negative, zero, positive].
sign_of(-1.5, S) ==> S in [negative].
at_least(2, 1, S) ==> S in [first, third].
at_least(0, 0, S) ==> S = first.
