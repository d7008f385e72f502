% Heaps
list_to_heap([3-a, 1-b, 2-c], H), heap_to_list(H, X) ==> X = [1-b, 2-c, 3-a].
empty_heap(E), add_to_heap(E, 2, a, A), add_to_heap(A, 1, b, B), get_from_heap(B, P, K, C), heap_size(C, N) ==> [P, K, N] = [1, b, 1].
empty_heap(E), get_from_heap(E, _, _, _) ==> false.
list_to_heap([3-a, 1-b, 2-c], H), delete_from_heap(H, P, c, G), heap_to_list(G, X) ==> P-X = 2-[1-b, 3-a].
randseq(500, 900, Ps), pairs_keys(L, Ps), list_to_heap(L, H), heap_to_list(H, X), keysort(L, X) ==> true.

% Options
option(a(X), [b(1), a = 2]) ==> X = 2.
option(a(1), [a(2), a(1)]) ==> false.
select_option(a(X), [b(1), a(2)], Rest) ==> X-Rest = 2-[b(1)].
select_option(a(X), [b(1)], Rest, 0) ==> X-Rest = 0-[b(1)].
merge_options([b(1), a = 2], [a(3), c(4)], X) ==> X = [a(2), b(1), c(4)].

% Others
ord_intersection([[a, b], [b, c]], X) ==> X = [b].
list_to_assoc([a-1], A), get_assoc(a, A, Old, B, 2), assoc_to_list(B, X) ==> Old-X = 1-[a-2].
randset(4, 4, X) ==> X = [1, 2, 3, 4].
randset(5, 4, _) ==> false.
ord_memberchk(a, _) ==> error instantiation_error.
