% Atoms and strings. Any atomic term serves as its text, and the predicates on strings take lists of codes or of
% characters too. A Form is atom, string, codes or chars.

:- sealed([atom_length/2, atom_concat/3, sub_atom/5, atom_chars/2, atom_codes/2, char_code/2, number_chars/2,
           number_codes/2]).

'$check_atomic'(Term, Caller) :- ( atomic(Term) -> true ; '$check'(atom, Term, Caller) ).

'$check_atomic_if_bound'(Term, Caller) :- ( compound(Term) -> '$check'(atom, Term, Caller) ; true ).

'$check_character'(Term, Caller) :-
    (   atom(Term), '$text_length'(Term, 1) -> true
    ;   '$check'(nonvar, Term, Caller), '$raise'(type_error(character, Term), Caller)
    ).

'$is_code'(Code) :- Code >= 0, Code =< 0x10FFFF, \+ ( Code >= 0xD800, Code =< 0xDFFF ).

% A list becomes a string, and a variable stays.
'$unlisted'(Text, Atomic) :-
    ( ( compound(Text) ; Text == [] ) -> '$text_as'(Text, codes, string, Atomic) ; Atomic = Text ).

% So that a bound result may be any text that reads the same.
'$same_text'(Made, Given) :-
    ( var(Given) -> Given = Made ; '$atomic_as'(Made, string, Text), '$atomic_as'(Given, string, Text) ).

atom_length(Atom, Length) :-
    '$check_atomic'(Atom, atom_length/2), '$check_if_bound'(not_less_than_zero, Length, atom_length/2),
    '$text_length'(Atom, Length).

string_length(Text, Length) :-
    '$unlisted'(Text, Atomic), '$check_atomic'(Atomic, string_length/2), '$text_length'(Atomic, Length).

% Conversions

atom_chars(Atom, Chars) :- '$spelled'(Atom, atom, Chars, chars, atom_chars/2).
atom_codes(Atom, Codes) :- '$spelled'(Atom, atom, Codes, codes, atom_codes/2).
string_chars(Text, Chars) :- '$unlisted'(Text, String), '$spelled'(String, string, Chars, chars, string_chars/2).
string_codes(Text, Codes) :- '$unlisted'(Text, String), '$spelled'(String, string, Codes, codes, string_codes/2).

'$spelled'(Whole, WholeForm, List, ListForm, Caller) :-
    (   nonvar(Whole) -> '$check_atomic'(Whole, Caller), '$atomic_as'(Whole, ListForm, List)
    ;   string(List) -> '$atomic_as'(List, WholeForm, Whole)
    ;   '$check'(list, List, Caller), '$text_as'(List, ListForm, WholeForm, Whole)
    ).

char_code(Char, Code) :-
    (   nonvar(Char)
    ->  '$check_character'(Char, char_code/2), '$check_if_bound'(integer, Code, char_code/2),
        '$atomic_as'(Char, codes, [Code])
    ;   '$check'(integer, Code, char_code/2), '$text_as'([Code], codes, atom, Char)
    ).

atom_string(Atom, String) :-
    (   var(Atom) -> '$text_as'(String, codes, atom, Atom)
    ;   Atom = [_|_] -> text_to_string(Atom, Made), '$same_text'(Made, String)
    ;   '$check_atomic'(Atom, atom_string/2), '$atomic_as'(Atom, string, Made), '$same_text'(Made, String)
    ).

string_to_atom(String, Atom) :-
    ( var(String) -> '$atomic_as'(Atom, string, String) ; '$text_as'(String, codes, atom, Atom) ).

text_to_string(Text, String) :- '$text_as'(Text, codes, string, String).

string_code(Index, Text, Code) :- var(Index), !, string_codes(Text, Codes), nth1(Index, Codes, Code).
string_code(Index, Text, Code) :-
    '$check'(integer, Index, string_code/3), '$unlisted'(Text, Atomic), '$text_length'(Atomic, Length),
    Index >= 1, Index =< Length, Before is Index - 1,
    '$slice'(Atomic, Before, 1, codes, [Code]).

upcase_atom(Text, Upper) :- '$check_atomic'(Text, upcase_atom/2), '$upper'(Text, atom, Upper).
downcase_atom(Text, Lower) :- '$check_atomic'(Text, downcase_atom/2), '$lower'(Text, atom, Lower).
string_upper(Text, Upper) :- '$unlisted'(Text, Atomic), '$upper'(Atomic, string, Upper).
string_lower(Text, Lower) :- '$unlisted'(Text, Atomic), '$lower'(Atomic, string, Lower).

% Numbers

number_chars(Number, Chars) :- '$number_spelled'(Number, Chars, chars, number_chars/2).
number_codes(Number, Codes) :- '$number_spelled'(Number, Codes, codes, number_codes/2).

'$number_spelled'(Number, List, Form, Caller) :-
    '$check_if_bound'(number, Number, Caller),
    (   nonvar(Number), \+ ground(List) -> '$check'(list_or_partial_list, List, Caller), '$atomic_as'(Number, Form, List)
    ;   ( string(List) -> true ; '$check'(list, List, Caller) ),
        '$text_as'(List, Form, string, Text),
        ( '$text_number'(Text, Found) -> Number = Found ; '$raise'(syntax_error(illegal_number), Caller) )
    ).

'$text_number'(Text, Number) :- '$catch'('$read_number'(Text, Number), error(syntax_error(_), _), fail).

atom_number(Atom, Number) :-
    (   var(Atom) -> '$check'(number, Number, atom_number/2), '$atomic_as'(Number, atom, Atom)
    ;   ( string(Atom) -> true ; '$check'(atom, Atom, atom_number/2) ),
        '$bare_number'(Atom, Number)
    ).

'$bare_number'(Text, Number) :-
    '$text_number'(Text, Number), '$slice'(Text, 0, 1, string, First), '$search'("0123456789+-", First, 0, _).

number_string(Number, Text) :-
    (   var(Text) -> '$check'(number, Number, number_string/2), '$atomic_as'(Number, string, Text)
    ;   split_string(Text, "", " \t\r\n", [Bare]), '$text_number'(Bare, Number)
    ).

name(Atomic, Codes) :-
    (   nonvar(Atomic) -> '$check_atomic'(Atomic, name/2), '$atomic_as'(Atomic, codes, Codes)
    ;   '$text_as'(Codes, codes, string, Text),
        ( '$bare_number'(Text, Atomic) -> true ; '$atomic_as'(Text, atom, Atomic) )
    ).

% Joining and splitting

atom_concat(Front, Back, Whole) :- '$concatenation'(Front, Back, Whole, atom, atom_concat/3).

string_concat(Front, Back, Whole) :- '$text_concatenation'(Front, Back, Whole, string, string_concat/3).

text_concat(Front, Back, Whole) :-
    Texts = [Front, Back, Whole],
    (   member(Text, Texts), string(Text) -> Form = string
    ;   member(Text, Texts), nonvar(Text), Text = [First|_] -> ( integer(First) -> Form = codes ; Form = chars )
    ;   Form = atom
    ),
    '$text_concatenation'(Front, Back, Whole, Form, text_concat/3).

'$text_concatenation'(Front, Back, Whole, Form, Caller) :-
    '$unlisted'(Front, First), '$unlisted'(Back, Second), '$unlisted'(Whole, Both),
    '$concatenation'(First, Second, Both, Form, Caller).

'$concatenation'(Front, Back, Whole, Form, Caller) :-
    (   atomic(Front), atomic(Back), var(Whole) -> '$join'([Front, Back], '', Form, Whole)
    ;   '$check_atomic_if_bound'(Front, Caller), '$check_atomic_if_bound'(Back, Caller), '$check_atomic'(Whole, Caller),
        (   var(Back)
        ->  '$part_of_text'(Whole, 0, Length, _, Front, Form), '$part_of_text'(Whole, Length, _, 0, Back, Form)
        ;   '$part_of_text'(Whole, Length, _, 0, Back, Form), '$part_of_text'(Whole, 0, Length, _, Front, Form)
        )
    ).

sub_atom(Atom, Before, Length, After, Part) :- '$sub_text'(Atom, Before, Length, After, Part, atom, sub_atom/5).

sub_string(Text, Before, Length, After, Part) :-
    '$unlisted'(Text, Whole), '$unlisted'(Part, Wanted),
    '$sub_text'(Whole, Before, Length, After, Wanted, string, sub_string/5).

sub_atom_icasechk(Text, Before, Part) :-
    '$lower'(Text, string, Whole), '$lower'(Part, string, Wanted), sub_string(Whole, Before, _, _, Wanted), !.

'$sub_text'(Whole, Before, Length, After, Part, Form, Caller) :-
    '$check_atomic'(Whole, Caller), '$check_atomic_if_bound'(Part, Caller),
    '$check_count'(Before, Caller), '$check_count'(Length, Caller), '$check_count'(After, Caller),
    '$part_of_text'(Whole, Before, Length, After, Part, Form).

'$check_count'(Count, Caller) :- ( var(Count) -> true ; integer(Count) -> Count >= 0 ; '$check'(integer, Count, Caller) ).

'$part_of_text'(Whole, Before, Length, After, Part, Form) :-
    '$text_length'(Whole, Size),
    ( var(Part) -> true ; '$text_length'(Part, Length) ),
    (   nonvar(Before) -> true
    ;   nonvar(Length), nonvar(After) -> Before is Size - Length - After
    ;   nonvar(Part) -> '$search'(Whole, Part, 0, First), '$each_place'(Whole, Part, First, Before)
    ;   ( nonvar(Length) -> Last is Size - Length ; nonvar(After) -> Last is Size - After ; Last = Size ),
        between(0, Last, Before)
    ),
    Rest is Size - Before,
    ( nonvar(Length) -> true ; nonvar(After) -> Length is Rest - After ; between(0, Rest, Length) ),
    After is Rest - Length,
    Before >= 0, Length >= 0, After >= 0,
    (   var(Part) -> '$slice'(Whole, Before, Length, Form, Part)
    ;   '$slice'(Whole, Before, Length, string, Found), '$atomic_as'(Part, string, Found)
    ).

'$each_place'(Whole, Part, At, Place) :-
    From is At + 1,
    ( '$search'(Whole, Part, From, Next) -> ( Place = At ; '$each_place'(Whole, Part, Next, Place) ) ; Place = At ).

atomic_list_concat(Parts, Atom) :- '$join'(Parts, '', atom, Made), '$same_text'(Made, Atom).

atomic_list_concat(Parts, Separator, Atom) :-
    '$check_atomic'(Separator, atomic_list_concat/3),
    (   ( var(Atom) ; ground(Parts) ) -> '$join'(Parts, Separator, atom, Made), '$same_text'(Made, Atom)
    ;   '$check_atomic'(Atom, atomic_list_concat/3), '$text_length'(Separator, Step),
        ( Step > 0 -> true ; '$raise'(instantiation_error, atomic_list_concat/3) ),
        '$separated_parts'(Atom, Separator, Step, 0, Parts)
    ).

'$separated_parts'(Whole, Separator, Step, From, [Part|Parts]) :-
    (   '$search'(Whole, Separator, From, At)
    ->  Length is At - From, '$part_of_text'(Whole, From, Length, _, Part, atom),
        Next is At + Step, '$separated_parts'(Whole, Separator, Step, Next, Parts)
    ;   '$part_of_text'(Whole, From, _, 0, Part, atom), Parts = []
    ).

concat_atom(Parts, Atom) :- atomic_list_concat(Parts, Atom).
concat_atom(Parts, Separator, Atom) :- atomic_list_concat(Parts, Separator, Atom).
atomics_to_string(Parts, String) :- '$join'(Parts, '', string, String).
atomics_to_string(Parts, Separator, String) :- '$join'(Parts, Separator, string, String).

split_string(Text, Separators, Padding, Fields) :-
    '$unlisted'(Text, Whole), '$unlisted'(Separators, Between), '$unlisted'(Padding, Around),
    '$split'(Whole, Between, Around, Fields).

string_lines(String, Lines) :-
    (   var(String) -> append(Lines, [""], Ended), '$join'(Ended, "\n", string, String)
    ;   split_string(String, "\n", "", Fields), '$without_line_ends'(Fields, Lines)
    ).

'$without_line_ends'([Field|Fields], Lines) :-
    (   Fields == [] -> ( Field == "" -> Lines = [] ; Lines = [Field] )
    ;   ( string_concat(Line, "\r", Field) -> true ; Line = Field ),
        Lines = [Line|Rest], '$without_line_ends'(Fields, Rest)
    ).

normalize_space(Sink, Text) :-
    Blanks = " \t\n\v\f\r\u00A0\u2002\u2003\u2009\u202F\u3000",
    split_string(Text, Blanks, Blanks, Words), '$join'(Words, " ", string, Normal),
    '$deliver'(Sink, Normal, normalize_space/2).

% Terms

atom_to_term(Text, Term, Names) :- '$text_as'(Text, codes, string, String), '$read_goal'(String, iso, Term, Names).

term_to_atom(Term, Atom) :- '$term_as'(Term, atom, Atom).
term_string(Term, String) :- '$term_as'(Term, string, String).

term_string(Term, String, Options) :-
    (   var(String) -> '$written_with'(Term, [quoted(true), numbervars(true)|Options], term_string/3, String)
    ;   read_term_from_atom(String, Term, Options)
    ).

'$term_as'(Term, Form, Text) :-
    (   var(Text) -> '$term_text'(Term, true, String), '$atomic_as'(String, Form, Text)
    ;   Text == [] -> Term = []
    ;   atom_to_term(Text, Term, _)
    ).

numbervars(Term) :- numbervars(Term, 0, _).

numbervars(Term, Start, End) :-
    '$check'(integer, Start, numbervars/3), term_variables(Term, Variables), '$number_variables'(Variables, Start, End).

'$number_variables'([], End, End).
'$number_variables'([Variable|Variables], Number, End) :-
    ( attvar(Variable) -> '$raise'(type_error(free_of_attvar, Variable), numbervars/3) ; Variable = '$VAR'(Number) ),
    Next is Number + 1, '$number_variables'(Variables, Next, End).
