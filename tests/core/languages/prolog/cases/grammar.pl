greeting --> [hello], name.
name --> [world].
name --> [prolog].
as([a|T]) --> [a], !, as(T).
as([]) --> [].
sum(S) --> integer(A), ( "+" -> sum(B), { S is A + B } ; { S = A } ).
peek(X), [X] --> [X].
not_a --> \+ [a], [_].
twice(G) --> G, G.
item(X) --> [X].
pair(G, X, Y) --> call(G, X), call(G, Y).
either --> [a] | [b].
optional --> ( [] ; [a] ), [b].
committed --> !, [a].
committed --> [].
cut_inside(X) --> { member(X, [1, 2]), ! }.
cut_inside(3) --> [].

phrase(greeting, [hello, X]) ==> X in [world, prolog].
phrase(greeting, [hello, prolog, x], R) ==> R = [x].
phrase(greeting, [hello]) ==> false.
phrase(as(X), [a, a, b], R) ==> X-R = [a, a]-[b].
phrase(sum(S), `1+20+-3`) ==> S = 18.
phrase(peek(X), [a, b], R) ==> X-R = a-[a, b].
phrase(not_a, [b]), \+ phrase(not_a, [a]) ==> true.
phrase(twice([a]), L) ==> L = [a, a].
phrase(pair(item, X, Y), [1, 2]) ==> X-Y = 1-2.
phrase(either, L) ==> L in [[a], [b]].
phrase(optional, L) ==> L in [[b], [a, b]].
phrase(committed, []) ==> false.
phrase(as(_), [a], [a]) ==> false.
phrase(cut_inside(X), []) ==> X in [1].
phrase(([a], ([b] ; [c])), L) ==> L in [[a, b], [a, c]].
member(X, [1, 2]), phrase(!, []) ==> X in [1, 2].
phrase("ab", L) ==> L = [0'a, 0'b].
phrase(_, []) ==> error instantiation_error.
phrase(1, []) ==> error type_error(callable, 1).
phrase(name, "text") ==> error type_error(list, "text").
phrase([a|b], _) ==> error type_error(list, [a|b]).
expand_term((a --> b, c), X) ==> X = (a(S, U) :- b(S, T), c(T, U)).
expand_term((1 --> b), _) ==> error type_error(callable, 1).
expand_term(([a] --> b), _) ==> error permission_error(define, dcg_nonterminal, [a]).

phrase((blanks, number(X), whites, number(Y), blank, number(Z), eos), ` -1.5e2 \t7\n2E2`) ==> [X, Y, Z] = [-150.0, 7, 200.0].
phrase(number(X), `1.e`, R) ==> X-R = 1-`.e`.
phrase((string_without(",", A), ",", nonblanks(B), remainder(C)), `a b,cd e`) ==> [A, B, C] = [`a b`, `cd`, ` e`].
phrase((string(A), "-", digits(B)), `a-b-12`) ==> A-B in [`a-b`-`12`].
phrase((atom(a), integer(12)), L) ==> L = `a12`.
phrase((..., [X], [X], ...), [a, b, b, c]) ==> X in [b].

% Non-terminals that take others
phrase(sequence(nonblank, X), `ab`, _) ==> X in [`ab`, `a`, []].
phrase(sequence(`[`, integer, `,`, `]`, X), `[1,-2]`) ==> X = [1, -2].
phrase(sequence(integer, `,`, _), `1,`, _) ==> false.
phrase(sequence(integer, `,`, [1, 2]), X) ==> X in [`1,2`].
phrase(optional(`a`, {X = none}), `b`, Rest) ==> X-Rest = none-`b`.
phrase(xinteger(X), `fFz`, Rest) ==> X-Rest = 255-`z`.
phrase(integer(X), ['1', '2', a], Rest) ==> X-Rest = 12-[a].
