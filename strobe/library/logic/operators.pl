% op/3 and current_op/3. core/languages/prolog/operators.pxi has the standard table, and says how a name's meanings are packed.

:- sealed([op/3, current_op/3, char_conversion/2, current_char_conversion/2]).

% The type, the place of its field, and the bits in it for operands that may have the operator's own priority.
'$operator_type'(fx, 0, 0).
'$operator_type'(fy, 0, 4096).
'$operator_type'(xfx, 13, 0).
'$operator_type'(xfy, 13, 4096).
'$operator_type'(yfx, 13, 2048).
'$operator_type'(xf, 26, 0).
'$operator_type'(yf, 26, 2048).

op(Priority, Type, Qualified) :-
    '$unqualified'(Qualified, Names), '$check'(nonvar, Priority, op/3), '$check'(nonvar, Type, op/3),
    ( atom(Names), Names \== [] -> List = [Names] ; List = Names ),
    '$check'(list(atom), List, op/3), '$check'(integer, Priority, op/3), '$check'(atom, Type, op/3),
    ( between(0, 1200, Priority) -> true ; '$raise'(domain_error(operator_priority, Priority), op/3) ),
    ( '$operator_type'(Type, Place, Bits) -> true ; '$raise'(domain_error(operator_specifier, Type), op/3) ),
    (   member(Name, List), '$forbidden_operator'(Name, Priority, Place, Action)
    ->  '$raise'(permission_error(Action, operator, Name), op/3)
    ;   Priority =:= 0 -> '$define_operators'(List, Place, 0)
    ;   Field is Priority + Bits, '$define_operators'(List, Place, Field)
    ).

'$forbidden_operator'(',', _, _, modify).
'$forbidden_operator'([], _, _, create).
'$forbidden_operator'({}, _, _, create).
'$forbidden_operator'('|', Priority, Place, create) :- ( Place =\= 13 -> true ; Priority > 0, Priority < 1001 ).
% No name is both infix and postfix.
'$forbidden_operator'(Name, Priority, Place, create) :-
    Priority > 0, Place > 0, '$operator'(Name, Meanings), Meanings >> (39 - Place) /\ 8191 =\= 0.

'$define_operators'([], _, _).
'$define_operators'([Name|Names], Place, Field) :-
    '$operator'(Name, Old),
    New is Old /\ \ (8191 << Place) \/ Field << Place,
    (   New =:= Old -> true
    ;   '$get'(op(Name), _) -> '$set'(op(Name), New)
    ;   '$changed_operators'(Changed), '$set'(operators, [Name|Changed]), '$set'(op(Name), New)
    ),
    '$define_operators'(Names, Place, Field).

'$changed_operators'(Names) :- ( '$get'(operators, Found) -> Names = Found ; Names = [] ).

current_op(Priority, Type, Name) :-
    (   nonvar(Priority), \+ ( integer(Priority), between(0, 1200, Priority) )
    ->  '$raise'(domain_error(operator_priority, Priority), current_op/3)
    ;   nonvar(Type), \+ '$operator_type'(Type, _, _) -> '$raise'(domain_error(operator_specifier, Type), current_op/3)
    ;   nonvar(Name) -> '$check'(atom, Name, current_op/3), Names = [Name]
    ;   '$standard_operators'(Standard), '$changed_operators'(Changed), append(Changed, Standard, All), sort(All, Names)
    ),
    '$findall'(op(Priority, Type, Name), ( member(Name, Names), '$operator_meaning'(Name, Priority, Type) ), Found),
    member(op(Priority, Type, Name), Found).

'$operator_meaning'(Name, Priority, Type) :-
    '$operator'(Name, Meanings),
    '$operator_type'(Type, Place, Bits),
    Meanings >> Place /\ 6144 =:= Bits,
    Priority is Meanings >> Place /\ 2047,
    Priority > 0.

% The flag char_conversion is always off, so the table is only kept.
char_conversion(From, To) :-
    '$check_character'(From, char_conversion/2), '$check_character'(To, char_conversion/2),
    '$conversions'(Old), '$findall'(Other-Image, ( member(Other-Image, Old), Other \== From ), Kept),
    '$set'(conversions, [From-To|Kept]).

current_char_conversion(From, To) :-
    ( var(To) -> true ; '$check_character'(To, current_char_conversion/2) ),
    '$conversions'(Table),
    (   var(From) -> member(From-To, Table)
    ;   '$check_character'(From, current_char_conversion/2), ( memberchk(From-Image, Table) -> To = Image ; To = From )
    ).

'$conversions'(Table) :- ( '$get'(conversions, Found) -> Table = Found ; Table = [] ).
