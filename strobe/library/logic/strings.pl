% Rarer predicates on text: indentation, interpolation, UTF-8, digests, and the tests of characters of library(ctypes).

get_string_code(Index, Text, Code) :-
    (   string_code(Index, Text, Found) -> Code = Found
    ;   string_length(Text, Length), '$raise'(domain_error(between(1, Length), Index), get_string_code/3)
    ).

atom_prefix(Atom, Prefix) :- sub_atom(Atom, 0, _, _, Prefix).
atomic_concat(Front, Back, Atom) :- atomic_list_concat([Front, Back], Atom).

indent_lines(Prefix, Text, Indented) :- indent_lines([Line]>>(\+ normalize_space(string(""), Line)), Prefix, Text, Indented).

indent_lines(Filter, Prefix, Text, Indented) :-
    split_string(Text, "\n", "", Lines),
    '$findall'(New, ( member(Line, Lines), ( call(Filter, Line) -> string_concat(Prefix, Line, New) ; New = Line ) ), All),
    '$join'(All, "\n", string, Indented).

% Removes the indentation that all lines have, but for the blank ones.
dedent_lines(Text, Dedented, Options) :-
    '$check'(list, Options, dedent_lines/3), split_string(Text, "\n", "", Lines),
    '$findall'(Depth, ( member(Line, Lines), '$indentation'(Line, Depth) ), Depths),
    ( min_list(Depths, Common) -> true ; Common = 0 ),
    '$findall'(New, ( member(Line, Lines),
                      ( '$indentation'(Line, _) -> sub_string(Line, Common, _, 0, New) ; New = "" ) ), All),
    '$join'(All, "\n", string, Dedented).

'$indentation'(Line, Depth) :- sub_atom(Line, Depth, 1, _, Char), Char \== ' ', Char \== '\t', !.

% Replaces $name, or whatever the options start and end put around a name, by its value among Name = Value.
interpolate_string(Text, Result, Values, Options) :-
    option(start(Start), Options, '$'), option(end(End), Options, ''), '$text_as'(Text, codes, codes, Codes),
    '$findall'(Mark-Value, ( member(Name = Value, Values), format(codes(Mark), "~w~w~w", [Start, Name, End]) ), Marks),
    '$interpolated'(Codes, Marks, End, Parts), '$join'(Parts, '', string, Result).

'$interpolated'([], _, _, []).
'$interpolated'([Code|Codes], Marks, End, [Part|Parts]) :-
    (   member(Mark-Value, Marks), append(Mark, Rest, [Code|Codes]), \+ ( End == '', Rest = [Next|_], code_type(Next, csym) )
    ->  '$term_text'(Value, false, Part)
    ;   char_code(Part, Code), Rest = Codes
    ),
    '$interpolated'(Rest, Marks, End, Parts).

string_bytes(Text, Bytes, Encoding) :-
    '$check'(oneof([utf8]), Encoding, string_bytes/3),
    (   var(Text)
    ->  '$check'(list(between(0, 255)), Bytes, string_bytes/3), '$scheme'(bytevector, Bytes, Vector),
        '$scheme'('utf8->string', [Vector], Text)
    ;   text_to_string(Text, String), '$scheme'('string->utf8', [String], Vector),
        '$scheme'('open-input-bytevector', [Vector], Port),
        '$port_bytes'(Port, Found), Bytes = Found
    ).

'$port_bytes'(Port, Bytes) :-
    '$next_unit'(binary, get, Port, Byte), ( Byte < 0 -> Bytes = [] ; Bytes = [Byte|Rest], '$port_bytes'(Port, Rest) ).

utf8_codes(Codes, Bytes, Rest) :-
    (   is_list(Codes) -> string_bytes(Codes, Encoded, utf8), append(Encoded, Rest, Bytes)
    ;   string_bytes(Text, Bytes, utf8), string_codes(Text, Codes), Rest = []
    ).

md5_hash(Text, Hash, Options) :- '$check'(list, Options, md5_hash/3), crypto_data_hash(Text, Hash, [algorithm(md5)]).

crypto_data_hash(Text, Hash, Options) :-
    option(algorithm(Algorithm), Options, sha256), text_to_string(Text, String), '$digest'(Algorithm, String, Digits),
    '$atomic_as'(Digits, atom, Hash).

is_alnum(Char) :- code_type(Char, alnum).
is_alpha(Char) :- code_type(Char, alpha).
is_ascii(Char) :- code_type(Char, ascii).
is_cntrl(Char) :- code_type(Char, cntrl).
is_csym(Char) :- code_type(Char, csym).
is_csymf(Char) :- code_type(Char, csymf).
is_digit(Char) :- code_type(Char, digit).
is_endline(Char) :- code_type(Char, end_of_line).
is_graph(Char) :- code_type(Char, graph).
is_lower(Char) :- code_type(Char, lower).
is_newline(Char) :- code_type(Char, newline).
is_period(Char) :- code_type(Char, period).
is_print(Char) :- code_type(Char, print).
is_punct(Char) :- code_type(Char, punct).
is_quote(Char) :- code_type(Char, quote).
is_space(Char) :- code_type(Char, space).
is_upper(Char) :- code_type(Char, upper).
is_white(Char) :- code_type(Char, white).

to_lower(Char, Lower) :- '$check'(nonvar, Char, to_lower/2), '$code_of'(Char, to_lower/2, Code), '$lower_code'(Code, Lower).
to_upper(Char, Upper) :- '$check'(nonvar, Char, to_upper/2), '$code_of'(Char, to_upper/2, Code), '$upper_code'(Code, Upper).
upper_lower(Upper, Lower) :- code_type(Upper, upper(Lower)).
