% Comma-separated values as terms row(Field, ...), as in SWI-Prolog's library(csv). Scheme's CSV reads and writes the text.

csv(Rows, Codes, Rest) :- csv(Rows, [], Codes, Rest).

csv(Rows, Options, Codes, Rest) :-
    (   is_list(Codes) -> string_codes(Text, Codes), '$csv_rows'(Text, Options, Rows), Rest = []
    ;   '$csv_text'(Rows, Options, Text), format(codes(Codes, Rest), "~s", [Text])
    ).

csv_read_file(File, Rows) :- csv_read_file(File, Rows, []).
csv_read_file(File, Rows, Given) :-
    '$csv_options'(File, Given, Options), read_file_to_string(File, Text, []), '$csv_rows'(Text, Options, Rows).

csv_read_file_row(File, Row, Options) :-
    csv_read_file(File, Rows, Options), nth1(Line, Rows, Row), ( memberchk(line(Wanted), Options) -> Wanted = Line ; true ).

csv_read_stream(Stream, Rows, Options) :- read_string(Stream, _, Text), '$csv_rows'(Text, Options, Rows).

csv_write_file(File, Rows) :- csv_write_file(File, Rows, []).
csv_write_file(File, Rows, Given) :-
    '$csv_options'(File, Given, Options), '$csv_text'(Rows, Options, Text),
    setup_call_cleanup(open(File, write, Stream), write(Stream, Text), close(Stream)).

csv_write_stream(Stream, Rows, Options) :- '$csv_text'(Rows, Options, Text), write(Stream, Text).

'$csv_options'(File, Given, Options) :-
    ( file_name_extension(_, tsv, File) -> append(Given, [separator(9)], Options) ; Options = Given ).

'$csv_separator'(Options, Separator) :- option(separator(Code), Options, 0',), string_codes(Separator, [Code]).

'$csv_rows'(Text, Options, Rows) :-
    '$csv_separator'(Options, Separator),
    '$catch'('$scheme'('csv->list', [Text, Separator], Lines), error(host_error(_), _), fail),
    option(functor(Name), Options, row), option(strip(Strip), Options, false), option(convert(Convert), Options, true),
    '$findall'(Row, ( member(Line, Lines), '$csv_fields'(Line, Strip, Convert, Fields), Row =.. [Name|Fields] ), Found),
    option(arity(Arity), Options, _),
    (   option(match_arity(true), Options, true), Found = [First|_], ignore(functor(First, _, Arity)),
        member(Other, Found), functor(Other, _, Count), Count =\= Arity
    ->  domain_error(row_arity(Arity), Count)
    ;   Rows = Found
    ).

'$csv_fields'([], _, _, []).
'$csv_fields'([Written|More], Strip, Convert, [Field|Fields]) :-
    ( Strip == true -> split_string(Written, "", " \t", [Text]) ; Text = Written ),
    ( Convert == true, '$bare_number'(Text, Number) -> Field = Number ; atom_string(Field, Text) ),
    '$csv_fields'(More, Strip, Convert, Fields).

'$csv_text'(Rows, Options, Text) :-
    must_be(list(compound), Rows), '$csv_separator'(Options, Separator),
    '$findall'(Line, ( member(Row, Rows), Row =.. [_|Fields],
                       '$findall'(Field, ( member(Value, Fields), '$term_text'(Value, false, Field) ), Line) ), Lines),
    '$scheme'('list->csv', [Lines, Separator], Text).
