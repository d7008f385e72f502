parent(george, sam). parent(george, andy). parent(sam, john).
ancestor(X, Y) :- parent(X, Y).
ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).
eldest(P, C) :- parent(P, C), !.
eldest(_, none).
childless(X) :- \+ parent(X, _).
kind(X, K) :- ( parent(X, _) -> K = parent ; K = child ).
safe(X) :- catch(risky(X), oops, parent(sam, X)).
risky(_) :- throw(oops).
word --> [w].

proof(parent(sam, X), T) ==> X-T = john-proof(parent(sam, john), []).
proof(ancestor(george, john), proof(_, [A, B])) ==> A-B in [proof(parent(george, sam), [])-proof(ancestor(sam, john), [proof(parent(sam, john), [])])].
proof(ancestor(george, X), _) ==> X in [sam, andy, john].
proof(eldest(george, _), T) ==> T = proof(eldest(george, sam), [proof(parent(george, sam), [])]).
proof(childless(andy), T) ==> T = proof(childless(andy), [proof(\+ parent(andy, _), [])]).
proof(childless(sam), _) ==> false.
proof(kind(sam, _), proof(_, L)) ==> L = [proof(parent(sam, john), []), proof(parent = parent, [])].
proof(kind(andy, _), proof(_, L)) ==> L = [proof(child = child, [])].
proof(safe(_), T) ==> T = proof(safe(john), [proof(parent(sam, john), [])]).
proof((parent(sam, _), 1 < 2), T) ==> T = proof((parent(sam, john), 1 < 2), [proof(parent(sam, john), []), proof(1 < 2, [])]).
proof(call(parent, sam, _), proof(_, L)) ==> L = [proof(parent(sam, john), [])].
proof(phrase(word, [w]), proof(_, L)) ==> L = [proof(word([w], []), [])].
proof(append([a], [], _), T) ==> T = proof(append([a], [], [a]), []).
proof(true, T) ==> T = proof(true, []).
member(X, [1, 2]), proof(!, _) ==> X in [1, 2].
proof((G = !, parent(george, X), G), _) ==> X in [sam, andy].
proof(risky(_), _) ==> throws oops.
proof(missing, _) ==> error existence_error(procedure, missing/0).
proof(_, _) ==> error instantiation_error.
proof((fail, 1), _) ==> error type_error(callable, (fail, 1)).
