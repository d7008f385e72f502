% The smaller libraries of SWI-Prolog.

:- arithmetic_function(twice/1).
twice(X, Y) :- Y is 2 * X.
quadruple(X, Y) :- Y is twice(twice(X + 0)).

nat(0).
nat(s(X)) :- nat(X).
loop :- loop.
first(X) :- member(X, [1, 2]), !.
nothing() :- true.

printed(Goal, Text) :- with_output_to(string(Text), Goal).
reading(Text, Goal) :- open_string(Text, S), current_input(Old), setup_call_cleanup(set_input(S), Goal, set_input(Old)).
graph([a-[b, c], b-[d], c-[d], d-[], e-[]]).

nothing(), nothing ==> true.
quadruple(3, X) ==> X = 12.
X is 0'7 - "0", "a" < "b", Y is [a] ==> X-Y = 7-97.
X is ceil(1.5), abs(-2, Y), pow(2, 3, Z), sqrt(4, W) ==> X-Y-Z-W = 2-2-8-2.0.
nth_integer_root_and_remainder(3, 28, X, Y), nth_integer_root_and_remainder(3, -27, Z, _) ==> X-Y-Z = 3-1-(-3).
format(atom(X), "~2f ~d", [1r8, 1 + 2]) ==> X = '0.13 3'.

reading("a  b,c d", ( get0(A), get(B), skip(0',), get0(C), get(D), get(E) )) ==> [A, B, C, D, E] = [97, 98, 99, 100, -1].
printed(( put(0'a), put(b), write_ln(c), display(1 + 'A') ), X) ==> X = "abc\n+(1,'A')".
printed(writef('%w and %d\\n%4r|%4l|%5c|\\65', [a, b, x, y, z]), X) ==> X = "a and b\n   x|y   |  z  |A".
reading("Is it 42?\n", readln(X)) ==> X = ['Is', it, 42, ?].
open_string("ab", S), phrase_from_stream(( "a", [X] ), S) ==> X = 98.
open_string("a\nb", S), read_line_to_codes(S, X, T), read_line_to_codes(S, T, _) ==> X = `a\nb`.

call_with_depth_limit(nat(_), 3, X) ==> X in [1, 2, 3, depth_limit_exceeded].
call_with_depth_limit(loop, 50, X) ==> X = depth_limit_exceeded.
call_with_depth_limit(nat(a), 5, _) ==> false.
call_with_inference_limit(loop, 1000, X) ==> X = inference_limit_exceeded.
call_with_inference_limit(notrace(on_exception(x, throw(x), loop)), 200, R) ==> R = inference_limit_exceeded.
call_with_inference_limit(with_output_to_chars(with_output_to_codes(loop, _), _), 200, R) ==> R = inference_limit_exceeded.
call_with_inference_limit(findall(X, nat(X), _), 200, R) ==> R = inference_limit_exceeded.
call_with_inference_limit(( between(1, inf, _), fail ), 200, R) ==> R = inference_limit_exceeded.
call_with_inference_limit(maplist([_]>>loop, [1]), 200, R) ==> R = inference_limit_exceeded.
call_with_inference_limit(member(X, [1, 2]), 100000, R) ==> X-R in [1-true, 2-(!)].
call_with_inference_limit(first(X), 100000, R) ==> X-R = 1-(!).

list_to_rbtree([b-2, a-1], T), rb_insert(T, c, 3, U), rb_update(U, a, 0, V), rb_delete(V, b, W), rb_visit(W, X) ==> X = [a-0, c-3].
list_to_rbtree([b-2, a-1, d-4], T), rb_next(T, b, N, _), rb_previous(T, b, P, _), rb_max(T, M, _) ==> N-P-M = d-a-d.
list_to_rbtree([a-1], T), rb_insert_new(T, a, 2, _) ==> false.
empty_nb_set(S), forall(member(X, [b, a, b]), add_nb_set(X, S)), add_nb_set(a, S, N), nb_set_to_list(S, L) ==> N-L = false-[a, b].
ht_new(T), ht_put(T, a, 1), \+ \+ ht_put(T, b, 2), ht_put(T, a, 3), ht_pairs(T, X), ht_size(T, N) ==> X-N = [a-3]-1.

vertices_edges_to_ugraph([e], [a-c, a-b, c-d, b-d], X), graph(X) ==> true.
graph(G), top_sort(G, X) ==> X = [a, c, b, d, e].
top_sort([a-[b], b-[a]], _) ==> false.
graph(G), reachable(b, G, X), transitive_closure(G, [Y|_]), compose(G, G, [Z|_]) ==> [X, Y, Z] = [[b, d], a-[b, c, d], a-[d]].
graph(G), del_vertices(G, [b, e], H), add_edges(H, [d-f], I), transpose_ugraph(I, J), edges(J, X) ==> X = [c-a, d-c, f-d].

phrase(csv(X), `a,1,"x ""y""",2.5\n b,,c,d\n`) ==> X = [row(a, 1, 'x "y"', 2.5), row(' b', '', c, d)].
phrase(csv(X, [separator(0';), functor(p), convert(false), strip(true)]), `a; 1\r\n`) ==> X = [p(a, '1')].
phrase(csv([row(a, 1, 'x,y')]), X) ==> X = `a,1,"x,y"\r\n`.
phrase(csv(_), `a,b\nc\n`) ==> error domain_error(row_arity(2), 1).

dedent_lines("  a\n    b", X, []), indent_lines("> ", "a\n\nb", Y) ==> X-Y = "a\n  b"-"> a\n\n> b".
string_bytes("é", X, utf8), string_bytes(Y, X, utf8) ==> X-Y = [195, 169]-"é".
md5_hash("abc", X, []) ==> X = '900150983cd24fb0d6963f7d28e17f72'.
is_digit(0'1), is_upper('A'), \+ is_alpha(0'-), to_lower(0'A, X) ==> X = 0'a.
file_base_name('a/b.c.pl', B), file_directory_name('a/b.c.pl', D), file_name_extension(N, E, B) ==> [B, D, N, E] = ['b.c.pl', a, 'b.c', pl].
file_name_extension(a, pl, X), file_name_extension(X, pl, Y), directory_file_path(d, X, Z) ==> X-Y-Z = 'a.pl'-'a.pl'-'d/a.pl'.

comma_list((a, (b, c), d), X), comma_list(Y, X) ==> X-Y = [a, b, c, d]-(a, b, c, d).
varnumbers(f('$VAR'(0), '$VAR'(1), '$VAR'(0)), X) ==> X = f(A, _, A).
term_hash(f(a), X), term_hash(f(a), Y), term_hash(f(_), Z), X == Y, var(Z) ==> true.
foldsubterms([N, A, B]>>( integer(N), B is A + N ), f(1, g(2), [3]), 0, X) ==> X = 6.
scanl([A, B, C, D]>>( D is C + A * B ), [1, 2], [3, 4], 0, X) ==> X = [0, 3, 11].
phrase(foreach(member(X, [1, 2]), [X], [+]), L) ==> L = [1, +, 2].
set_flag(f, 3), get_flag(f, X), merge([1, 3], [2, 3], Y) ==> X-Y = 3-[1, 2, 3, 3].
printed(writef('%t', [a]), X), current_prolog_flag(gc, G), op(200, xfy, user:(**>)), current_op(P, _, **>) ==> X-G-P = "a"-true-200.

subtract([a|_], [a], _) ==> error existence_error(matching_rule, lists:subtract(_, [a], _)).
intersection(_, [a], _) ==> error existence_error(matching_rule, lists:intersection(_, [a], _)).
union(a, [], _) ==> error existence_error(matching_rule, lists:union(a, [], _)).
subset(_, [a]) ==> error existence_error(matching_rule, lists:subset(_, [a])).
sum_list([1|_], _) ==> error existence_error(matching_rule, lists:sum_list(_, 1, _)).
max_list([1, 2|_], _) ==> error existence_error(matching_rule, lists:max_list(_, 2, _)).
min_list(_, _) ==> error existence_error(matching_rule, lists:min_list(_, _)).
max_member(_, _) ==> error existence_error(matching_rule, lists:max_member(_, _)).
min_member(_, a) ==> error existence_error(matching_rule, lists:min_member(_, a)).
max_list([], _) ==> false.
max_list([a], X) ==> X = a.
string_code(I, "aba", 0'a) ==> I in [1, 3].
format(atom(_), "~w", []) ==> error format('not enough arguments').
format(atom(_), "~d", [1.0]) ==> error format_argument_type(d, 1.0).
format(atom(_), "~d", [a]) ==> error type_error(evaluable, a/0).
format(atom(_), "~a", [f(x)]) ==> error format_argument_type(a, f(x)).
format(atom(_), "~s", [1]) ==> error format_argument_type(s, 1).
format(atom(_), "~c", [a]) ==> error format_argument_type(c, a).
