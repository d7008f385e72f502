% The input and output of Edinburgh Prolog and C-Prolog. streams.pl has see/1 and tell/1.

get0(Code) :- get_code(Code).
get0(Stream, Code) :- get_code(Stream, Code).

% The next character that is not blank.
get(Code) :- get(current_input, Code).
get(Stream, Code) :- get_code(Stream, Next), ( between(0, 32, Next) -> get(Stream, Code) ; Code = Next ).

get_single_char(Code) :- get_code(user_input, Code).

skip(Char) :- skip(current_input, Char).
skip(Stream, Char) :- '$given_code'(Char, skip/2, Code), '$codes_before'(Stream, [Code], _, _).

put(Char) :- put(current_output, Char).
put(Stream, Char) :- '$given_code'(Char, put/2, Code), put_code(Stream, Code).

% A code, a character or a text of one.
'$given_code'(Given, Caller, Code) :-
    '$check'(nonvar, Given, Caller), ( Given = [Only] -> '$code_of'(Only, Caller, Code) ; '$code_of'(Given, Caller, Code) ).

append(File) :- open(File, append, Stream), set_output(Stream).

reconsult(Sources) :- consult(Sources).

flush :- flush_output.

write_ln(Term) :- writeln(Term).

display(Term) :- display(current_output, Term).
display(Stream, Term) :- write_term(Stream, Term, [quoted(true), ignore_ops(true)]).

% No prompt is ever shown before reading.
prompt1(_).

unknown(Old, New) :-
    current_prolog_flag(unknown, Now), ( Now == error -> Old = trace ; Old = Now ),
    ( New == trace -> set_prolog_flag(unknown, error) ; set_prolog_flag(unknown, New) ).

writef(Format) :- writef(Format, []).
writef(Format, Arguments) :- swritef(Text, Format, Arguments), write(Text).

swritef(Text, Format) :- swritef(Text, Format, []).
swritef(Text, Format, Arguments) :-
    '$text_as'(Format, codes, codes, Codes), '$writef_parts'(Codes, Arguments, Parts), '$join'(Parts, '', string, Text).

'$writef_parts'([], _, []).
'$writef_parts'([Code|Codes], Arguments, [Part|Parts]) :-
    (   Code =:= 0'%, '$writef_directive'(Codes, Arguments, Rest, Others, Part) -> true
    ;   Others = Arguments,
        ( Code =:= 0'\\, '$writef_escape'(Codes, Rest, Meant) -> char_code(Part, Meant) ; char_code(Part, Code), Rest = Codes )
    ),
    '$writef_parts'(Rest, Others, Parts).

'$writef_directive'([0'f|Rest], Arguments, Rest, Arguments, "").
'$writef_directive'([0'n|Rest], [Code|Arguments], Rest, Arguments, Char) :- char_code(Char, Code).
'$writef_directive'([0'r|Rest], [Term, Count|Arguments], Rest, Arguments, Text) :-
    format(string(Text), "~@", [forall(between(1, Count, _), write(Term))]).
'$writef_directive'([Letter|Rest], [Term|Arguments], Rest, Arguments, Text) :-
    memberchk(Letter-Format, [0'w-"~w", 0'd-"~w", 0'p-"~p", 0't-"~p", 0'q-"~q", 0's-"~s"]), format(string(Text), Format, [Term]).
'$writef_directive'(Codes, [Term|Arguments], Rest, Arguments, Text) :-
    digits([Digit|Digits], Codes, [Letter|Rest]), number_codes(Width, [Digit|Digits]), Lower is Letter \/ 32,
    memberchk(Lower-Format, [0'l-"~w~t~*|", 0'r-"~t~w~*|", 0'c-"~t~w~t~*|"]), format(string(Text), Format, [Term, Width]).

'$writef_escape'([Letter|Rest], Rest, Code) :- memberchk(Letter-Code, [0'n-10, 0'l-10, 0'r-13, 0't-9, 0'\\-0'\\, 0'%-0'%]).
'$writef_escape'(Codes, Rest, Code) :-
    member(Digits, [[_, _, _], [_, _], [_]]), append(Digits, Rest, Codes), digits(Found, Digits, []), number_codes(Code, Found).
