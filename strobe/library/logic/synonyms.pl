% Older names, from Quintus Prolog and from early SWI-Prolog, for what the library has.

abs(X, Y) :- Y is abs(X).
sign(X, Y) :- Y is sign(X).
floor(X, Y) :- Y is floor(X).
ceiling(X, Y) :- Y is ceiling(X).
round(X, Y) :- Y is round(X).
sqrt(X, Y) :- Y is sqrt(X).
log(X, Y) :- Y is log(X).
log10(X, Y) :- Y is log10(X).
sin(X, Y) :- Y is sin(X).
cos(X, Y) :- Y is cos(X).
tan(X, Y) :- Y is tan(X).
asin(X, Y) :- Y is asin(X).
acos(X, Y) :- Y is acos(X).
atan(X, Y) :- Y is atan(X).
atan2(Y, X, Angle) :- Angle is atan2(Y, X).
pow(X, Y, Power) :- Power is X ** Y.

simple(Term) :- \+ compound(Term).
proper_list(Term) :- is_list(Term).

checklist(Goal, List) :- maplist(Goal, List).
sublist(Test, List, Kept) :- include(Test, List, Kept).
merge(Left, Right, Merged) :- append(Left, Right, Both), msort(Both, Merged).
merge_set(Left, Right, Union) :- ord_union(Left, Right, Union).
free_variables(Term, Variables) :- term_variables(Term, Variables).
'C'([Item|Rest], Item, Rest).

on_exception(Catcher, Goal, Recovery) :- catch(Goal, Catcher, Recovery).
raise_exception(Ball) :- throw(Ball).

concat(Front, Back, Atom) :- atom_concat(Front, Back, Atom).
atom_char(Char, Code) :- char_code(Char, Code).
string_to_list(Text, Codes) :- string_codes(Text, Codes).
substring(Text, From, Length, Part) :- Before is From - 1, sub_string(Text, Before, Length, _, Part).

sformat(Text, Format) :- format(string(Text), Format, []).
sformat(Text, Format, Arguments) :- format(string(Text), Format, Arguments).

skip_line :- skip(10).
skip_line(Stream) :- skip(Stream, 10).

% In library(charsio), too, the text is a list of codes.
format_to_codes(Format, Arguments, Codes) :- format(codes(Codes), Format, Arguments).
format_to_chars(Format, Arguments, Codes) :- format(codes(Codes), Format, Arguments).
write_to_codes(Term, Codes) :- format(codes(Codes), "~w", [Term]).
write_to_chars(Term, Codes) :- write_to_codes(Term, Codes).
atom_to_chars(Term, Codes) :- write_to_codes(Term, Codes).
number_to_chars(Number, Codes) :- write_to_codes(Number, Codes).
with_output_to_codes(Goal, Codes) :- with_output_to(codes(Codes), Goal).
with_output_to_chars(Goal, Codes) :- with_output_to(codes(Codes), Goal).
read_from_codes(Codes, Term) :- atom_to_term(Codes, Term, _).
read_from_chars(Codes, Term) :- atom_to_term(Codes, Term, _).
open_codes_stream(Codes, Stream) :- open_string(Codes, Stream).
open_chars_stream(Codes, Stream) :- open_string(Codes, Stream).
