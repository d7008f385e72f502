:- dynamic n/1, r/2.
n(a). n(b). n(a).
r(X, X) :- n(X).
r(_, _).

assertz(n(b), R), erase(R), findall(X, n(X), L) ==> L = [a, b, a].
asserta(n(b), R), erase(R), findall(X, n(X), L) ==> L = [a, b, a].
findall(R, clause(n(a), true, R), [_, Last]), erase(Last), findall(X, n(X), L), assertz(n(a)) ==> L = [a, b].
assertz(r(1, 1), R), erase(R), findall(B, clause(r(1, 1), B), L) ==> L = [n(1), true].
once(clause(r(1, _), _, R)), clause(H, B, R) ==> (H :- B) = (r(X, X) :- n(X)).
assertz((r(X, 2) :- X), R), instance(R, C), erase(R) ==> C = (r(Y, 2) :- call(Y)).
nth_clause(n(_), 2, R), instance(R, X) ==> X = (n(b) :- true).
assertz(n(z), R), erase(R), catch(( erase(R) -> X = twice ; X = gone ), error(_, _), X = gone) ==> X = gone.
recordz(k, 1), recorda(k, 0), recordz(other, 9), recordz(k, f(Y, Y)), findall(X, recorded(k, X), L) ==> L = [0, 1, f(Z, Z)].
recordz(f(1), a), findall(X, recorded(f(2), X), L) ==> L = [a].
recordz(q, a), recordz(q, a, R), recordz(q, b), instance(R, a), erase(R), findall(X, recorded(q, X), L) ==> L = [a, b].
recordz(s, 1), forall(recorded(s, _, R), erase(R)), recorded(s, _) ==> false.
recorda(_, a) ==> error instantiation_error.
