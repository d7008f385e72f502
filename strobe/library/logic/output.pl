% Writing text, bytes and terms to streams. The environment keeps column(Number) for each stream that is in mid-line.

:- sealed([nl/0, nl/1, put_char/1, put_char/2, put_code/1, put_code/2, put_byte/1, put_byte/2, write/1, write/2,
           writeq/1, writeq/2, write_canonical/1, write_canonical/2, write_term/2, write_term/3]).

'$put'(String) :- '$put'(current_output, String, write/1).
'$put'(Stream, String) :- '$put'(Stream, String, write/2).

'$put'(Stream, String, Caller) :-
    (   Stream == current_output, \+ '$get'(output, _) -> Number = 1, '$scheme'('write-string', [String], _)
    ;   '$stream_port'(Stream, output, text, Caller, Number, Port), '$scheme'('write-string', [String, Port], _)
    ),
    '$stream_column'(Number, Before), '$column'(String, Before, After),
    ( After =:= Before -> true ; After =:= 0 -> '$unset'(column(Number)) ; '$set'(column(Number), After) ).

'$stream_column'(Number, Column) :- ( '$get'(column(Number), Found) -> Column = Found ; Column = 0 ).

nl :- '$put'(current_output, "\n", nl/0).
nl(Stream) :- '$put'(Stream, "\n", nl/1).

tab(Count) :- tab(current_output, Count).
tab(Stream, Expression) :-
    Count is Expression, '$check'(integer, Count, tab/2), '$repeated'(0'\s, Count, Spaces), '$put'(Stream, Spaces, tab/2).

'$repeated'(Code, Count, String) :-
    (   Count =< 0 -> String = ""
    ;   Half is Count >> 1, '$repeated'(Code, Half, Part),
        ( Count /\ 1 =:= 0 -> Odd = "" ; '$text_as'([Code], codes, string, Odd) ),
        '$join'([Part, Part, Odd], '', string, String)
    ).

put_char(Char) :- put_char(current_output, Char).
put_char(Stream, Char) :-
    '$check'(nonvar, Stream, put_char/2), '$check_character'(Char, put_char/2),
    '$atomic_as'(Char, string, String), '$put'(Stream, String, put_char/2).

put_code(Code) :- put_code(current_output, Code).
put_code(Stream, Code) :-
    '$check'(integer, Code, put_code/2), '$text_as'([Code], codes, string, String), '$put'(Stream, String, put_code/2).

put_byte(Byte) :- put_byte(current_output, Byte).
put_byte(Stream, Byte) :-
    '$check'(nonvar, Byte, put_byte/2),
    ( integer(Byte), between(0, 255, Byte) -> true ; '$raise'(type_error(byte, Byte), put_byte/2) ),
    '$stream_port'(Stream, output, binary, put_byte/2, _, Port), '$scheme'('write-u8', [Byte, Port], _).

% Terms

write(Term) :- '$term_text'(Term, false, Text), '$put'(current_output, Text, write/1).
write(Stream, Term) :- '$term_text'(Term, false, Text), '$put'(Stream, Text, write/2).
writeq(Term) :- writeq(current_output, Term).
writeq(Stream, Term) :- '$term_text'(Term, true, Text), '$put'(Stream, Text, writeq/2).
writeln(Term) :- writeln(current_output, Term).
writeln(Stream, Term) :- '$term_text'(Term, false, Text), '$put_line'(Stream, Text, writeln/2).

'$put_line'(Stream, Text, Caller) :- '$join'([Text, "\n"], '', string, Line), '$put'(Stream, Line, Caller).

print(Term) :- print(current_output, Term).
print(Stream, Term) :- '$printed'(Term, Text), '$put'(Stream, Text, print/2).

'$printed'(Term, Text) :-
    (   '$predicate'(portray, 1, _, _), '$captured'(\+ \+ portray(Term), Portrayed) -> Text = Portrayed
    ;   '$term_text'(Term, true, Text)
    ).

println :- nl.
println(A) :- '$print_line'([A]).
println(A, B) :- '$print_line'([A, B]).
println(A, B, C) :- '$print_line'([A, B, C]).
println(A, B, C, D) :- '$print_line'([A, B, C, D]).
println(A, B, C, D, E) :- '$print_line'([A, B, C, D, E]).
println(A, B, C, D, E, F) :- '$print_line'([A, B, C, D, E, F]).
println(A, B, C, D, E, F, G) :- '$print_line'([A, B, C, D, E, F, G]).
println(A, B, C, D, E, F, G, H) :- '$print_line'([A, B, C, D, E, F, G, H]).

'$print_line'(Terms) :-
    '$findall'(Text, ( member(Term, Terms), '$term_text'(Term, false, Text) ), Texts),
    '$join'(Texts, " ", string, Line), '$put_line'(current_output, Line, println/1).

write_canonical(Term) :- write_canonical(current_output, Term).
write_canonical(Stream, Term) :- '$canonical_text'(Term, Text), '$put'(Stream, Text, write_canonical/2).

'$canonical_text'(Term, Text) :-
    '$without_attributes'(Term, Plain),
    '$findall'(Made, ( '$letter_variables'(Plain), '$styled_text'(Plain, [quoted, ignore_ops, names], 1200, 0, Made) ), [Text]).

% core/languages/prolog/writer.pxi has the same numbers.
'$style_bit'(quoted, 1).
'$style_bit'(ignore_ops, 2).
'$style_bit'(numbervars, 4).
'$style_bit'(spacing, 8).
'$style_bit'(names, 16).

'$styled_text'(Term, Styles, Priority, Depth, Text) :-
    '$style_bits'(Styles, 0, Bits), '$term_text'(Term, Bits, Priority, Depth, Text).

'$style_bits'([], Bits, Bits).
'$style_bits'([Style|Styles], Before, Bits) :- '$style_bit'(Style, Bit), After is Before \/ Bit, '$style_bits'(Styles, After, Bits).

write_term(Term, Options) :- write_term(current_output, Term, Options).
write_term(Stream, Term, Options) :-
    '$check'(nonvar, Stream, write_term/3), '$written_with'(Term, Options, write_term/3, Text),
    '$put'(Stream, Text, write_term/3).

% Of two options with one name, the later counts.
'$written_with'(Term, Given, Caller, Text) :-
    '$check'(list(nonvar), Given, Caller),
    \+ ( member(Option, Given), '$check_write_option'(Option, Caller), fail ),
    reverse(Given, Reversed),
    append(Reversed, [priority(1200), max_depth(0), variable_names([]), fullstop(false), nl(false)], Options),
    memberchk(priority(Priority), Options), memberchk(max_depth(Depth), Options), memberchk(variable_names(Names), Options),
    '$findall'(Style, '$chosen_style'(Options, Style), Styles),
    ( term_attvars(Names, []) -> Named-Plain = Names-Term ; copy_term_nat(Names-Term, Named-Plain) ),
    '$findall'(Made, ( '$apply_names'(Named), '$styled_text'(Plain, Styles, Priority, Depth, Made) ), [Bare]),
    memberchk(fullstop(Stops), Options), memberchk(nl(Breaks), Options),
    ( Stops == true -> '$full_stop_after'(Bare, Stop) ; Stop = "" ),
    ( Breaks == true -> End = "\n" ; Stops == true -> End = " " ; End = "" ),
    '$join'([Bare, Stop, End], '', string, Text).

'$chosen_style'(Options, Style) :-
    member(Style-Option, [quoted-quoted(_), ignore_ops-ignore_ops(_), numbervars-numbervars(_), spacing-spacing(_),
                          names-variable_names(_)]),
    memberchk(Option, Options), arg(1, Option, Value), \+ memberchk(Value, [false, standard, []]).

'$check_write_option'(Option, Caller) :-
    (   Option = variable_names(Names)
    ->  '$check'(list(nonvar), Names, Caller),
        (   member(Pair, Names), \+ ( Pair = (Name = _), '$check'(nonvar, Name, Caller), atom(Name) )
        ->  '$raise'(domain_error(write_option, Option), Caller)
        ;   true
        )
    ;   '$check'(ground, Option, Caller), Option =.. [Name, Value], '$is_write_option'(Name, Value) -> true
    ;   '$raise'(domain_error(write_option, Option), Caller)
    ).

'$is_write_option'(max_depth, Depth) :- integer(Depth), between(0, 1000000000, Depth).
'$is_write_option'(priority, Priority) :- integer(Priority), between(0, 1200, Priority).
'$is_write_option'(spacing, Spacing) :- memberchk(Spacing, [standard, next_argument]).
'$is_write_option'(Name, Value) :-
    memberchk(Name, [quoted, ignore_ops, numbervars, fullstop, nl, portray, cycles]), memberchk(Value, [true, false]).

'$full_stop_after'(Text, Stop) :-
    (   sub_string(Text, _, 1, 0, Last), '$join'([Last, "."], '', string, Both), \+ '$clause_end'(Both, 0, _),
        \+ memberchk(Last, ["'", "\"", "%"])
    ->  Stop = " ."
    ;   Stop = "."
    ).

% Naming variables. These bind them, so the caller backtracks.

'$apply_names'([]).
'$apply_names'([Name = Variable|Names]) :- ( var(Variable) -> Variable = '$variable'(Name) ; true ), '$apply_names'(Names).

'$letter_variables'(Term) :-
    '$single_variables'(Term, Singles), '$mark_anonymous'(Singles), term_variables(Term, Others), '$letter_each'(Others, 0).

'$mark_anonymous'([]).
'$mark_anonymous'(['$variable'('_')|Variables]) :- '$mark_anonymous'(Variables).

'$letter_each'([], _).
'$letter_each'(['$variable'(Name)|Variables], Number) :-
    '$term_text'('$VAR'(Number), false, Text), '$atomic_as'(Text, atom, Name),
    Next is Number + 1, '$letter_each'(Variables, Next).

% Text in memory

with_output_to(Sink, Goal) :-
    '$check'(nonvar, Sink, with_output_to/2),
    ( '$is_text_sink'(Sink) -> true ; '$raise'(domain_error(output_sink, Sink), with_output_to/2) ),
    '$captured'(Goal, Text), '$deliver'(Sink, Text, with_output_to/2).

'$captured'(Goal, Text) :-
    '$current_stream'(output, Before), '$scheme'('open-output-string', [], Port),
    '$add_stream'(stream(Port, output, text, [mode(write)]), Number), '$set'(output, Number),
    (   '$catch'(call(Goal), Error, ( '$end_capture'(Number, Before), throw(Error) ))
    ->  '$end_capture'(Number, Before), '$scheme'('get-output-string', [Port], Text)
    ;   '$end_capture'(Number, Before), fail
    ).

'$end_capture'(Number, Before) :-
    '$forget_stream'(Number),
    ( Before > 1, '$find_stream'('$stream'(Before), _) -> '$set'(output, Before) ; '$unset'(output) ).

'$is_text_sink'(Sink) :- nonvar(Sink), memberchk(Sink, [string(_), atom(_), codes(_), chars(_), codes(_, _), chars(_, _)]).

'$deliver'(Sink, Text, Caller) :-
    (   \+ '$is_text_sink'(Sink) -> '$put'(Sink, Text, Caller)
    ;   Sink =.. [Form, Result] -> '$atomic_as'(Text, Form, Result)
    ;   Sink =.. [Form, Result, Tail], '$atomic_as'(Text, Form, List), append(List, Tail, Result)
    ).

% Clauses, laid out as source

portray_clause(Clause) :- portray_clause(current_output, Clause).

portray_clause(Stream, Term) :-
    '$without_attributes'(Term, Clause),
    '$findall'(Made, ( '$letter_variables'(Clause), '$clause_layout'(Clause, Parts), '$join'(Parts, '', string, Made) ), [Bare]),
    '$full_stop_after'(Bare, Stop), '$join'([Bare, Stop], '', string, Text), '$put_line'(Stream, Text, portray_clause/2).

'$clause_layout'((Head :- Body), Parts) :-
    !,
    (   Body == true, Head \= (_ :- _) -> '$clause_layout'(Head, Parts)
    ;   '$source_text'(Head, 1199, Text), Parts = [Text, " :-\n    "|Rest], '$body_layout'(Body, 4, 1000, Rest, [])
    ).
'$clause_layout'((:- Body), [":- "|Parts]) :- !, '$body_layout'(Body, 3, 1000, Parts, []).
'$clause_layout'(Fact, [Text]) :- '$source_text'(Fact, 1200, Text).

'$source_text'(Term, Priority, Text) :-
    ( atom(Term), Priority < 1200 -> Most = 0 ; Most = Priority ),
    '$styled_text'(Term, [quoted, numbervars, spacing, names], Most, 0, Text).

% A goal goes in parentheses, with its operators in a column, if its priority is more than Most.
'$body_layout'(Goal, Indent, Most, Parts, End) :-
    (   '$control_operator'(Goal, Priority, Left, Mark, Right)
    ->  (   Priority > Most
        ->  Inner is Indent + 4, '$new_line'(Indent, Break),
            Parts = ["(   "|Inside], '$body_layout'(Goal, Inner, Priority, Inside, [Break, ")"|End])
        ;   Below is Priority - 1, '$body_layout'(Left, Indent, Below, Parts, Joint),
            (   Priority =:= 1000 -> '$new_line'(Indent, Break), Joint = [Mark, Break|Rest]
            ;   Outer is Indent - 4, '$new_line'(Outer, Break), Joint = [Break, Mark|Rest]
            ),
            '$body_layout'(Right, Indent, Priority, Rest, End)
        )
    ;   Goal = (\+ Negated)
    ->  Inner is Indent + 3, Parts = ["\\+ "|Rest], '$body_layout'(Negated, Inner, 900, Rest, End)
    ;   Bound is min(Most, 999), '$source_text'(Goal, Bound, Text), Parts = [Text|End]
    ).

'$control_operator'((Left, Right), 1000, Left, ",", Right).
'$control_operator'((Left -> Right), 1050, Left, "->  ", Right).
'$control_operator'((Left *-> Right), 1050, Left, "*-> ", Right).
'$control_operator'((Left ; Right), 1100, Left, ";   ", Right).

'$new_line'(Indent, Break) :- '$repeated'(0'\s, Indent, Spaces), '$join'(["\n", Spaces], '', string, Break).
