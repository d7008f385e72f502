all(Text, Reader, Items) :- open_string(Text, Stream), items(Stream, Reader, Items).
items(Stream, Reader, Items) :-
    catch(call(Reader, Stream, Item), error(syntax_error(_), _), Item = mistake),
    ( memberchk(Item, [end_of_file, -1]) -> Items = [] ; Items = [Item|Rest], items(Stream, Reader, Rest) ).

all("a. f(X, X).\n'b. c'. % d.\n0'.. [1.5,\n2]. /* e. */", read, X) ==> X = [a, f(A, A), 'b. c', 46, [1.5, 2]].
all("a b. c.\r\nd", read, X) ==> X = [mistake, c, mistake].
all("aé", get_char, X) ==> X = [a, é].
all("aé", get_code, X) ==> X = [97, 233].
all("a\r\n\nb", read_line_to_string, X) ==> X = ["a", "", "b"].
open_string("a. rest", S), read(S, _), read_string(S, _, X) ==> X = " rest".
open_string("ab", S), peek_char(S, A), get_char(S, B), get_char(S, C), at_end_of_stream(S) ==> [A, B, C] = [a, a, b].
open_string("f(X, Y, X).", S), read_term(S, T, [singletons(Names)]) ==> T-Names = f(A, B, A)-['Y' = B].
open_string("a b ,c", S), read_string(S, ",", " ", A, B), read_string(S, ",", " ", C, D) ==> [A, B, C, D] = [44, "a b", -1, "c"].
open_string("ab", S), read_stream_to_codes(S, X) ==> X = [97, 98].
open_string("a.", S), set_input(S), read(X), close(S), current_input(In), once(stream_property(In, alias(Y))) ==> X-Y = a-user_input.
forall(between(120, 130, N), ( format(string(T), "~*c1.5. a.", [N, 32]), all(T, read, [1.5, a]) )) ==> true.
findall("a. ", between(1, 20000, _), L), atomics_to_string(L, T), all(T, read, X), length(X, N) ==> N = 20000.
findall("a.\n", between(1, 20000, _), L), format(string(T), "~q.", [L]), all(T, read, [L]) ==> true.

get_char(_, _) ==> error instantiation_error.
get_char(nowhere, _) ==> error existence_error(stream, nowhere).
get_char(f(1), _) ==> error domain_error(stream_or_alias, f(1)).
get_char(user_output, _) ==> error permission_error(input, stream, user_output).
get_char(user_input, 1) ==> error type_error(in_character, 1).
get_byte(user_input, _) ==> error permission_error(input, text_stream, user_input).
write(user_input, a) ==> error permission_error(output, stream, user_input).
put_char(ab) ==> error type_error(character, ab).
open_string("", S), close(S), \+ is_stream(S) ==> true.
read_term(user_input, _, [colour(red)]) ==> error domain_error(read_option, colour(red)).
open(_, read, _) ==> error instantiation_error.
open(f, eat, _) ==> error domain_error(io_mode, eat).
open(f, read, s) ==> error uninstantiation_error(s).
open(f, write, _) ==> error permission_error(open, source_sink, f).
