% format/1,2,3. The directives first become pieces: text, fill(Code), column(Stop) and fresh_line. Then the pieces are
% laid out and written at once, so a format that goes wrong writes nothing.

format(Format) :- format(current_output, Format, []).
format(Format, Arguments) :- format(current_output, Format, Arguments).

format(Sink, Format, Arguments) :-
    ( '$is_text_sink'(Sink) -> Column = 0 ; '$stream_number'(Sink, format/3, Number), '$stream_column'(Number, Column) ),
    '$text_as'(Format, codes, string, String),
    ( is_list(Arguments) -> List = Arguments ; List = [Arguments] ),
    '$format_pieces'(String, 0, List, Pieces),
    '$lay_out'(Pieces, Column, 0, [], Texts),
    '$join'(Texts, '', string, Text),
    '$deliver'(Sink, Text, format/3).

% Output is plain text, so the attributes have no effect.
ansi_format(_, Format, Arguments) :- format(Format, Arguments).

'$format_error'(Parts) :- '$join'(Parts, '', atom, Message), '$raise'(format(Message), format/3).

'$format_type'(Directive, Type, Given) :-
    ( '$is_of_type'(Type, Given) -> true ; '$raise'(format_argument_type(Directive, Given), format/3) ).

'$format_pieces'(Format, From, Arguments, [Literal|Pieces]) :-
    (   '$search'(Format, ~, From, At)
    ->  Length is At - From, '$slice'(Format, From, Length, string, Literal),
        '$format_char'(Format, At, Next, First),
        '$format_count'(First, Format, Next, Last, Arguments, Rest, Count, Directive),
        '$format_directive'(Directive, Count, Rest, Later, Piece),
        After is Last + 1, Pieces = [Piece|More], '$format_pieces'(Format, After, Later, More)
    ;   Arguments == []
    ->  '$text_length'(Format, Size), Length is Size - From, '$slice'(Format, From, Length, string, Literal), Pieces = []
    ;   '$format_error'(['too many arguments'])
    ).

% The character after the one at At.
'$format_char'(Format, At, Next, Char) :-
    Next is At + 1, '$text_length'(Format, Size),
    ( Next < Size -> '$slice'(Format, Next, 1, atom, Char) ; '$format_error'(['the format ends inside a directive']) ).

'$format_argument'(Arguments, Argument, Rest) :-
    ( Arguments = [Argument|Rest] -> true ; '$format_error'(['not enough arguments']) ).

% Count stays unbound if the directive has none.
'$format_count'(Char, Format, At, Last, Arguments, Rest, Count, Directive) :-
    (   Char == (*)
    ->  '$format_argument'(Arguments, Count, Rest), '$check'(not_less_than_zero, Count, format/3),
        '$format_char'(Format, At, Last, Directive)
    ;   Rest = Arguments,
        (   Char == '`'
        ->  '$format_char'(Format, At, Next, Given), char_code(Given, Count), '$format_char'(Format, Next, Last, Directive)
        ;   '$format_digits'(Char, Format, At, Last, 0, Number, Directive), ( Last > At -> Count = Number ; true )
        )
    ).

'$format_digits'(Char, Format, At, Last, Before, Number, Directive) :-
    (   '$search'('0123456789', Char, 0, Digit)
    ->  After is 10 * Before + Digit, '$format_char'(Format, At, Next, Following),
        '$format_digits'(Following, Format, Next, Last, After, Number, Directive)
    ;   Last = At, Number = Before, Directive = Char
    ).

'$by_default'(Count, Default) :- ( var(Count) -> Count = Default ; true ).

'$format_directive'(Directive, Count, Arguments, Rest, Piece) :-
    (   '$format_layout'(Directive, Count, Piece) -> Rest = Arguments
    ;   '$search'('wapqkisdDIcrRefg@', Directive, 0, _)
    ->  '$format_argument'(Arguments, Argument, Rest), '$format_value'(Directive, Count, Argument, Piece)
    ;   Directive == 'W'
    ->  '$format_argument'(Arguments, Term, Others), '$format_argument'(Others, Options, Rest),
        '$written_with'(Term, Options, format/3, Piece)
    ;   '$raise'(existence_error(format_character, Directive), format/3)
    ).

'$format_layout'(n, Count, Text) :- ( var(Count) -> Text = "\n" ; '$repeated'(0'\n, Count, Text) ).
'$format_layout'(~, _, "~").
'$format_layout'('N', _, fresh_line).
'$format_layout'(t, Code, fill(Code)) :- '$by_default'(Code, 0'\s).
'$format_layout'('|', Column, column(Stop)) :- ( var(Column) -> Stop = here ; Stop = at(Column) ).
'$format_layout'(+, Width, column(after(Width))) :- '$by_default'(Width, 8).

'$format_value'(w, _, Term, Text) :- '$term_text'(Term, false, Text).
'$format_value'(a, _, Given, Text) :- '$format_type'(a, atomic, Given), '$atomic_as'(Given, string, Text).
'$format_value'(p, _, Term, Text) :- '$printed'(Term, Text).
'$format_value'(q, _, Term, Text) :- '$term_text'(Term, true, Text).
'$format_value'(k, _, Term, Text) :- '$canonical_text'(Term, Text).
'$format_value'(i, _, _, "").
'$format_value'(s, _, Given, Text) :- '$format_type'(s, text, Given), '$text_as'(Given, codes, string, Text).
'$format_value'(d, Places, Integer, Text) :- '$format_integer'(Integer, Places, 0, '', Text).
'$format_value'('D', Places, Integer, Text) :- '$format_integer'(Integer, Places, 3, ',', Text).
'$format_value'('I', Size, Integer, Text) :- '$by_default'(Size, 3), '$format_integer'(Integer, 0, Size, '_', Text).
'$format_value'(c, Count, Code, Text) :-
    '$format_type'(c, integer, Code), '$by_default'(Count, 1), '$repeated'(Code, Count, Text).
'$format_value'(r, Radix, Integer, Text) :-
    '$check'(integer, Integer, format/3),
    (   nonvar(Radix), between(2, 36, Radix) -> '$integer_text'(Integer, Radix, Text)
    ;   '$format_error'(['~r needs a radix from 2 to 36'])
    ).
'$format_value'('R', Radix, Integer, Text) :- '$format_value'(r, Radix, Integer, Lower), '$upper'(Lower, string, Text).
'$format_value'(e, Digits, Expression, Text) :- '$format_float'(e, Digits, Expression, Text).
'$format_value'(f, Digits, Expression, Text) :- '$format_float'(f, Digits, Expression, Text).
'$format_value'(g, Digits, Expression, Text) :- '$format_float'(g, Digits, Expression, Text).
'$format_value'(@, _, Goal, Text) :- '$captured'(ignore(Goal), Text).

% An integer or a ratio keeps all its digits, however many a float would have.
'$format_float'(Style, Digits, Expression, Text) :-
    '$by_default'(Digits, 6), Number is Expression, '$check'(number, Number, format/3),
    (   Digits > 65536 -> '$format_error'(['a number can have at most 65536 decimal places'])
    ;   Style == f, \+ float(Number) -> Scaled is round(Number * 10 ^ Digits), '$format_integer'(Scaled, Digits, 0, '', Text)
    ;   ( float(Number) -> Float = Number ; Float is float(Number) ), '$float_text'(Float, Digits, Style, Text)
    ).

% The last Places digits go after a point, and those before it in groups of Size.
'$format_integer'(Given, Places, Size, Separator, Text) :-
    (   var(Given) -> '$raise'(instantiation_error, format/3)
    ;   \+ callable(Given) -> Integer = Given
    ;   '$only_arithmetic'(Given) -> Integer is Given
    ;   functor(Given, Name, Arity), '$raise'(type_error(evaluable, Name/Arity), format/3)
    ),
    '$format_type'(d, integer, Integer), '$by_default'(Places, 0),
    (   Places + Size =:= 0 -> '$integer_text'(Integer, 10, Text)
    ;   Magnitude is abs(Integer), '$integer_text'(Magnitude, 10, Bare), '$text_length'(Bare, Length),
        Missing is Places + 1 - Length, '$repeated'(0'0, Missing, Zeros), '$join'([Zeros, Bare], '', string, Digits),
        End is max(1, Length - Places), '$slice'(Digits, End, Places, string, Fraction),
        '$digit_groups'(Digits, End, Size, [], Groups), '$join'(Groups, Separator, string, Whole),
        ( Integer < 0 -> Sign = "-" ; Sign = "" ),
        ( Places > 0 -> Point = "." ; Point = "" ),
        '$join'([Sign, Whole, Point, Fraction], '', string, Text)
    ).

'$digit_groups'(Digits, End, Size, Later, Groups) :-
    (   Size > 0, End > Size
    ->  Start is End - Size, '$slice'(Digits, Start, Size, string, Group),
        '$digit_groups'(Digits, Start, Size, [Group|Later], Groups)
    ;   '$slice'(Digits, 0, End, string, Group), Groups = [Group|Later]
    ).

% Columns. A fill is a variable among the texts until the next stop says how wide it is. Fills has those of the present
% column, last first, as Code-Variable, and Previous is the last stop on this line.

'$lay_out'([], _, _, Fills, []) :- '$drop_fills'(Fills).
'$lay_out'([Piece|Pieces], Column, Previous, Fills, [Text|Texts]) :-
    (   Piece = fill(Code) -> '$lay_out'(Pieces, Column, Previous, [Code-Text|Fills], Texts)
    ;   Piece = column(Stop)
    ->  ( Stop = at(Target) -> true ; Stop = after(Width) -> Target is Previous + Width ; Target = Column ),
        Padding is max(0, Target - Column), Next is Column + Padding,
        ( Fills == [] -> '$repeated'(0'\s, Padding, Text) ; Text = "", '$share_padding'(Fills, Padding) ),
        '$lay_out'(Pieces, Next, Next, [], Texts)
    ;   ( Piece \== fresh_line -> Text = Piece ; Column > 0 -> Text = "\n" ; Text = "" ),
        '$column'(Text, Column, Next),
        (   '$search'(Text, '\n', 0, _) -> '$drop_fills'(Fills), '$lay_out'(Pieces, Next, 0, [], Texts)
        ;   '$lay_out'(Pieces, Next, Previous, Fills, Texts)
        )
    ).

'$drop_fills'([]).
'$drop_fills'([_-""|Fills]) :- '$drop_fills'(Fills).

% What does not divide evenly goes to the last ones.
'$share_padding'([], _).
'$share_padding'([Code-Text|Fills], Padding) :-
    length(Fills, Others), Share is (Padding + Others) // (Others + 1), '$repeated'(Code, Share, Text),
    Rest is Padding - Share, '$share_padding'(Fills, Rest).
