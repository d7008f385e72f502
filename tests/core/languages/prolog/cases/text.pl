% Lengths and conversions
atom_length('€uro', N) ==> N = 4.
atom_length(1.25, N) ==> N = 4.
atom_length(_, _) ==> error instantiation_error.
atom_length(f(x), _) ==> error type_error(atom, f(x)).
atom_length(a, b) ==> error type_error(integer, b).
atom_length(a, -1) ==> error domain_error(not_less_than_zero, -1).
atom_chars(X, ['1', '2']) ==> X = '12'.
atom_chars([], X) ==> X = ['[', ']'].
atom_chars(X, ['[', ']']) ==> X = [].
atom_chars(_, [a|_]) ==> error instantiation_error.
atom_chars(_, [a, _]) ==> error instantiation_error.
atom_chars(_, [a, f(b)]) ==> error type_error(character, f(b)).
atom_chars(_, iso) ==> error type_error(list, iso).
atom_codes(X, [0x1F600]), atom_length(X, N) ==> N = 1.
atom_codes(_, [-1]) ==> error representation_error(character_code).
atom_codes(_, [0xD800]) ==> error representation_error(character_code).
char_code(X, 0'a) ==> X = a.
char_code(ab, _) ==> error type_error(character, ab).
atom_string(X, "12") ==> X = '12'.
atom_string(12, X) ==> X = "12".
string_chars(X, [a, b]) ==> X = "ab".
string_codes(abc, X) ==> X = [97, 98, 99].
string_to_atom("a b", X) ==> X = 'a b'.
string_length(`abc`, N) ==> N = 3.
text_to_string([h, i], X) ==> X = "hi".
string_code(2, "abc", X) ==> X = 98.
string_code(4, "abc", _) ==> false.
upcase_atom('été', X) ==> X = 'ÉTÉ'.
string_lower("ÉTÉ", X) ==> X = "été".

% Numbers
number_codes(X, " 0x1F") ==> X = 31.
number_chars(X, [-, '1', '.', '5', e, '3']) ==> X = -1500.0.
number_chars(X, ['0', '''', a]) ==> X = 97.
number_chars(_, ['3', ' ']) ==> error syntax_error(illegal_number).
number_chars(_, []) ==> error syntax_error(illegal_number).
number_chars(a, _) ==> error type_error(number, a).
number_codes(12, X) ==> X = [49, 50].
atom_number('-12', X) ==> X = -12.
atom_number('1e999', _) ==> false.
atom_number('', _) ==> false.
atom_number('12a', _) ==> false.
atom_number(X, 1.5) ==> X = '1.5'.
number_string(X, " 42\n") ==> X = 42.
name(X, `12`), name(Y, `a1`) ==> X-Y = 12-a1.

% Joining and splitting
atom_concat(X, Y, ab) ==> X-Y in [''-ab, a-b, ab-''].
atom_concat(X, b, ab) ==> X = a.
atom_concat(a, 1, X) ==> X = a1.
atom_concat(a, _, _) ==> error instantiation_error.
atom_concat(f(a), b, _) ==> error type_error(atom, f(a)).
string_concat(a, X, "abc") ==> X = "bc".
text_concat(`a`, `b`, X) ==> X = [97, 98].
sub_atom(hello, 1, 3, A, X) ==> A-X = 1-ell.
sub_atom(abab, B, _, _, ab) ==> B in [0, 2].
sub_atom(aaa, B, _, _, aa) ==> B in [0, 1].
sub_atom(ab, _, _, _, X) ==> X in ['', a, ab, '', b, ''].
sub_atom(abc, _, 1, 0, X) ==> X = c.
sub_atom(abc, 2, 2, _, _) ==> false.
sub_atom(abc, 100000000000000000000, _, _, _) ==> false.
sub_atom(abc, a, _, _, _) ==> error type_error(integer, a).
sub_string("hello world", 6, _, 0, X) ==> X = "world".
atomic_list_concat([a, "b", 1, 2.5], X) ==> X = 'ab12.5'.
atomic_list_concat(X, ', ', 'a, , b') ==> X = [a, '', b].
atomic_list_concat([a, X], -, 'a-b') ==> X = b.
atomic_list_concat([a, _], _) ==> error instantiation_error.
split_string("a, b ,c", ",", " ", X) ==> X = ["a", "b", "c"].
split_string("a  b", " ", "", X) ==> X = ["a", "", "b"].
split_string(" a  b ", " ", " ", X) ==> X = ["a", "b"].
split_string("a,\n\nb", ",\n", "\n", X) ==> X = ["a", "", "b"].
split_string("a, \nb", ",\n", " \n", X) ==> X = ["a", "b"].
split_string(" a b ", "", " ", X) ==> X = ["a b"].
split_string("", ",", "", X) ==> X = [""].
string_lines("a\r\nb\n", X) ==> X = ["a", "b"].
normalize_space(atom(X), "  a \n b ") ==> X = 'a b'.

% Terms
atom_to_term('f(X, Y, X)', T, Names) ==> T-Names = f(A, B, A)-['X' = A, 'Y' = B].
atom_to_term(_, _, _) ==> error instantiation_error.
term_to_atom(f('A', "b", 1 + 2), X) ==> X = 'f(\'A\',"b",1+2)'.
term_string(T, "[X|Y]", [variable_names(Names)]) ==> T-Names = [A|B]-['X' = A, 'Y' = B].
T = f(X, _, X), numbervars(T, 0, End) ==> T-End = f('$VAR'(0), '$VAR'(1), '$VAR'(0))-2.

% Characters
char_type(é, alpha), char_type('_', csym), char_type('\t', white), char_type(!, punct) ==> true.
char_type('1', alpha) ==> false.
char_type(X, digit(5)) ==> X in ['5'].
char_type(f, xdigit(X)) ==> X = 15.
char_type('A', upper(X)) ==> X = a.
char_type(X, to_upper(a)) ==> X in ['A'].
code_type(X, to_lower(0'A)) ==> X in [0'a].
char_type(a, shiny) ==> error domain_error(char_type, shiny).
atom_string([a, b], S) ==> S = "ab".
