age(peter, 7). age(ann, 11). age(pat, 8). age(tom, 5). age(mike, 11).
likes(ann, f(_), 1). likes(bob, g(_), 2). likes(cy, f(_), 3).

findall(X-_, member(X, [1, 2]), L) ==> L = [1-_, 2-_].
findall(X, member(X, [1, 2]), L, [z]) ==> L = [1, 2, z].
findall(L, (member(X, [1, 2]), findall(X-Y, member(Y, [a, b]), L)), M) ==> M = [[1-a, 1-b], [2-a, 2-b]].
findall(_, true, [a|b]) ==> error type_error(list, [a|b]).

bagof(N, age(N, A), L) ==> A-L in [5-[tom], 7-[peter], 8-[pat], 11-[ann, mike]].
bagof(N, A^age(N, A), L) ==> L = [peter, ann, pat, tom, mike].
bagof(N, age(N, 11), L) ==> L = [ann, mike].
bagof(N, age(N, 1), _) ==> false.
bagof(N, C^likes(N, W, C), L) ==> W-L in [f(_)-[ann, cy], g(_)-[bob]].
bagof(X, member(X, [Y, Z]), L) ==> [Y, Z]-L = [A, B]-[A, B].
bagof(X, member(X-Y, [1-a, 2-b]), [2]) ==> Y in [b].
G = A^age(N, A), bagof(N, G, [F|_]) ==> F = peter.
bagof(_, _, _) ==> error instantiation_error.
bagof(_, _^1, _) ==> error type_error(callable, 1).
bagof(_, true, a) ==> error type_error(list, a).
setof(A, N^age(N, A), L) ==> L = [5, 7, 8, 11].
setof(A-Ns, setof(N, age(N, A), Ns), [_, _, _, X]) ==> X = 11-[ann, mike].
setof(X, member(X, [2, 1]), [2, 1]) ==> false.
X^member(X, [1, 2]) ==> X in [1, 2].

aggregate_all(count, age(_, _), X) ==> X = 5.
aggregate_all(count, fail, X), aggregate_all(sum(_), fail, Y), aggregate_all(bag(_), fail, Z) ==> [X, Y, Z] = [0, 0, []].
aggregate_all(max(_), fail, _) ==> false.
aggregate_all(sum(A * 2), age(_, A), X) ==> X = 84.
aggregate_all(max(A + 1), age(_, A), X), aggregate_all(min(A), age(_, A), Y) ==> X-Y = 12-5.
aggregate_all(max(A-N), age(N, A), X) ==> X = 11-mike.
aggregate_all(max(A, N), age(N, A), X), aggregate_all(min(A, N), age(N, A), Y) ==> X-Y = max(11, ann)-min(5, tom).
aggregate_all(set(A), age(_, A), X) ==> X = [5, 7, 8, 11].
aggregate_all(r(count, max(A), bag(A)), age(_, A), X) ==> X = r(5, 11, [7, 11, 8, 5, 11]).
aggregate_all(count, A, age(_, A), X) ==> X = 4.
aggregate_all(total, true, _) ==> error domain_error(aggregate_template, total).
aggregate(count, N^age(N, A), X) ==> A-X in [5-1, 7-1, 8-1, 11-2].

limit(2, between(1, inf, X)) ==> X in [1, 2].
limit(1, age(X, _)) ==> X = peter.
limit(0, true) ==> false.
offset(3, age(X, _)) ==> X in [tom, mike].
call_nth(age(X, _), 2) ==> X = ann.
call_nth(member(X, [a, b]), N) ==> X-N in [a-1, b-2].
distinct(A, age(N, A)) ==> N in [peter, ann, pat, tom].
distinct(member(X, [f(_), g(_), f(_), 1, 1.0, "s", "s"])) ==> X in [f(_), g(_), f(_), 1, 1.0, "s"].
distinct(W, likes(N, W, _)) ==> N in [ann, bob].
limit(3, distinct(X, (between(1, inf, N), X is N // 2))) ==> X in [0, 1, 2].
order_by([desc(A), desc(N)], age(N, A)) ==> N in [mike, ann, pat, peter, tom].
order_by([asc(A)], age(N, A)) ==> N in [tom, peter, pat, ann, mike].
order_by([up(A)], age(_, A)) ==> error domain_error(order_specifier, up(_)).
findnsols(2, X, between(1, 5, X), L) ==> L in [[1, 2], [3, 4], [5]].
findnsols(2, _, fail, L) ==> L = [].
once(findnsols(2, X, between(1, inf, X), L)) ==> X-L = _-[1, 2].
findnsols(2, X, between(1, 4, X), L) ==> L in [[1, 2], [3, 4]].
aggregate(sum(X), D, member(D-X, [a-1, a-1, b-2]), N) ==> N = 3.
group_by(K, V, member(K-V-_, [b-1-x, a-2-y, b-3-z]), L) ==> K-L in [a-[2], b-[1, 3]].
