small(X) :- X < 3.
add(X, Y, Z) :- Z is X + Y.
by_length(Order, A, B) :- atom_length(A, M), atom_length(B, N), compare(Order, M, N).

append([1], [2], X) ==> X = [1, 2].
append(X, Y, [1, 2]) ==> X-Y in [[]-[1, 2], [1]-[2], [1, 2]-[]].
append([[1], [], [2, 3]], X) ==> X = [1, 2, 3].
member(X, [a]) ==> X = a.
member(b, [a, b]) ==> true.
member(X, [a, b|c]) ==> X in [a, b].
memberchk(f(X), [a, f(1), f(2)]) ==> X = 1.
memberchk(a, L) ==> L = [a|_].
select(X, [a, b], R) ==> X-R in [a-[b], b-[a]].
select(x, L, [a]) ==> L in [[x, a], [a, x]].
select(b, [a, b], x, L) ==> L in [[a, x]].
selectchk(a, [a, b, a], L) ==> L = [b, a].
nextto(X, Y, [1, 2, 3]) ==> X-Y in [1-2, 2-3].
delete([a, f(1), b, f(2)], f(_), L) ==> L = [a, b].
nth0(1, [a, b, c], X), nth1(1, [a, b, c], Y) ==> X-Y = b-a.
nth1(I, [a, b, a], a) ==> I in [1, 3].
nth1(0, [a], _) ==> false.
nth0(5, [a], _) ==> false.
nth0(1, L, a) ==> L = [_, a|_].
nth0(a, [a], _) ==> error type_error(integer, a).
nth0(-1, [a], _) ==> false.
nth1(a, [a], _) ==> error type_error(integer, a).
nth1(2, [a, b, c], X, R), nth0(1, L, x, [a, b]) ==> [X, R, L] = [b, [a, c], [a, x, b]].
nth0(I, [a, b], X, R) ==> [I, X, R] in [[0, a, [b]], [1, b, [a]]].
last([a, b], X) ==> X = b.
reverse([1, 2, 3], X) ==> X = [3, 2, 1].
reverse(X, [1, 2]) ==> X in [[2, 1]].
permutation([1, 2, 3], X) ==> X in [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]].
permutation(X, [1, 2]) ==> X in [[1, 2], [2, 1]].
flatten([a, [[], [b, _]], c], X) ==> X = [a, b, _, c].
clumped([a, a, b, a], X) ==> X = [a-2, b-1, a-1].
numlist(2, 4, X) ==> X = [2, 3, 4].
numlist(2, 1, _) ==> false.
sum_list([1, 2.5], S), max_list([1, 3, 2], M), min_list([2, 1, 3], N) ==> [S, M, N] = [3.5, 3, 1].
max_list([], _) ==> false.
max_member(X, [a, f(b), 3]), min_member(Y, [a, f(b), 3]) ==> X-Y = f(b)-3.
proper_length([a|_], _) ==> false.

list_to_set([b, a, X, b, Y, X], L) ==> L-X-Y = [b, a, A, B]-A-B.
is_set([a, b]), \+ is_set([a, a]) ==> true.
subtract([1, 2, 3], [2], A), intersection([1, 2], [2, 3], B), union([1, 2], [2, 3], C) ==> [A, B, C] = [[1, 3], [2], [1, 2, 3]].
subset([b], [a, b]), \+ subset([c], [a]) ==> true.
ord_union([a, c], [b, c, d], X), ord_union([[b], [a, b]], Y) ==> X-Y = [a, b, c, d]-[a, b].
ord_subtract([a, b, d], [b, c], X), ord_intersection([a, b, d], [b, c, d], Y) ==> X-Y = [a, d]-[b, d].
ord_add_element([a, c], b, X), ord_del_element([a, b], a, Y), ord_symdiff([a, b], [b, c], Z) ==> [X, Y, Z] = [[a, b, c], [b], [a, c]].
ord_memberchk(b, [a, b]), \+ ord_memberchk(b, [a, c]), ord_subset([b], [a, b]), \+ ord_subset([a, c], [a]) ==> true.
ord_disjoint([a], [b]), ord_intersect([a, b], [b]), is_ordset([a, b]), \+ is_ordset([b, a]) ==> true.

pairs_keys_values([a-1, b-2], K, V) ==> K-V = [a, b]-[1, 2].
pairs_keys_values(P, [a], [1]) ==> P = [a-1].
transpose_pairs([a-2, b-1], X) ==> X = [1-b, 2-a].
map_list_to_pairs(atom_length, [ab, c], X) ==> X = [2-ab, 1-c].
group_pairs_by_key([a-1, a-2, b-3], X) ==> X = [a-[1, 2], b-[3]].
option(a(X), [a(1)]), option(b(Y), [b = 2]), option(c(Z), [], 3), \+ option(a(3), [a(1)], 3) ==> [X, Y, Z] = [1, 2, 3].

maplist(small, [1, 2]) ==> true.
maplist(small, [1, 3]) ==> false.
maplist(succ, [1, 2], X), maplist(succ, Y, [1, 2]) ==> X-Y = [2, 3]-[0, 1].
maplist(add, [1, 2], [10, 20], X) ==> X = [11, 22].
maplist(member, [X, Y], [[a, b], [c]]) ==> X-Y in [a-c, b-c].
maplist([A, B, C, D, E, F]>>(F is A + B + C + D + E), [1], [2], [3], [4], [5], X) ==> X = [15].
foldl(add, [1, 2, 3], 0, X) ==> X = 6.
foldl([A, B, S, T]>>(T is S + A * B), [1, 2], [3, 4], 0, X) ==> X = 11.
scanl(add, [1, 2, 3], 0, X) ==> X = [0, 1, 3, 6].
include(small, [1, 5, 2], X), exclude(small, [1, 5, 2], Y) ==> X-Y = [1, 2]-[5].
partition(small, [1, 5, 2], X, Y) ==> X-Y = [1, 2]-[5].
partition([X, O]>>compare(O, X, 2), [3, 1, 2], L, E, G) ==> [L, E, G] = [[1], [2], [3]].
convlist([X, Y]>>(small(X), Y is X * 2), [1, 5, 2], L) ==> L = [2, 4].
predsort(by_length, [ccc, a, bb, dd], X) ==> X = [a, bb, ccc].
predsort([_, _, _]>>fail, [a, b], _) ==> false.
apply(add(1), [2, X]) ==> X = 3.
foreach(member(X, [1, 2]), member(X, L)), L = [_, _], ! ==> L = [1, 2].

maplist([X]>>(X = Y), [1, 2]) ==> Y = _.
maplist(Y/[X]>>(X = Y), [1, 2]) ==> false.
maplist({Y}/[X]>>(X = Y), [1, 1]) ==> Y = 1.
N = 10, maplist([X, Y]>>(Y is X + N), [1, 2], L) ==> L = [11, 12].
call([X]>>add(X), 1, 2, Y) ==> Y = 3.
call([a]>>true, b) ==> false.
call([_, _]>>true, 1) ==> error domain_error(lambda_parameters, [_, _]>>true).

list_to_assoc([b-2, a-1], A), get_assoc(a, A, X), \+ get_assoc(c, A, _) ==> X = 1.
empty_assoc(E), put_assoc(k, E, 1, A), put_assoc(k, A, 2, B), assoc_to_list(A, X), assoc_to_list(B, Y) ==> X-Y = [k-1]-[k-2].
list_to_assoc([b-2, a-1, c-3], A), min_assoc(A, K, _), max_assoc(A, L, _), assoc_to_values(A, V) ==> [K, L, V] = [a, c, [1, 2, 3]].
list_to_assoc([b-2, a-1], A), del_min_assoc(A, K, V, B), assoc_to_keys(B, L) ==> [K, V, L] = [a, 1, [b]].
list_to_assoc([b-2, a-1], A), map_assoc(succ, A, B), gen_assoc(K, B, V) ==> K-V in [a-2, b-3].
list_to_assoc([a-1, a-2], _) ==> error domain_error(unique_key_pairs, [a-1, a-2]).
get_assoc(a, [a-1], _) ==> error type_error(assoc, [a-1]).
put_assoc(a, _, 1, _) ==> error instantiation_error.

balanced(t, 0).
balanced(t(_, _, H, L, R), H) :- balanced(L, A), balanced(R, B), abs(A - B) =< 1, H =:= max(A, B) + 1.
toggle(_, Tree-Keys, Changed-Others) :-
    random_between(1, 60, Key),
    (   del_assoc(Key, Tree, Key, Changed) -> ord_selectchk(Key, Keys, Others)
    ;   put_assoc(Key, Tree, Key, Changed), ord_add_element(Keys, Key, Others)
    ),
    balanced(Changed, _), assoc_to_keys(Changed, Others).
numlist(1, 1500, Steps), foldl(toggle, Steps, t-[], _) ==> true.
