% Rarer predicates on the structure of terms, of goals and of numbers.

nonground(Term, Variable) :- term_variables(Term, [Variable|_]).
term_singletons(Term, Variables) :- '$single_variables'(Term, Variables).

subsumes(General, Specific) :- subsumes_term(General, Specific), General = Specific.
sub_var(Variable, Term) :- contains_var(Variable, Term).

same_functor(Left, Right) :- same_functor(Left, Right, _, _).
same_functor(Left, Right, Arity) :- same_functor(Left, Right, _, Arity).
same_functor(Left, Right, Name, Arity) :-
    ( nonvar(Right) -> functor(Right, Name, Arity) ; true ), functor(Left, Name, Arity), functor(Right, Name, Arity).

foldsubterms(Goal, Term, Before, Result) :-
    (   var(Term) -> Result = Before
    ;   call(Goal, Term, Before, After) -> Result = After
    ;   Term =.. [_|Arguments], '$fold_subterms'(Arguments, Goal, Before, Result)
    ).

'$fold_subterms'([], _, Result, Result).
'$fold_subterms'([Term|Terms], Goal, Before, Result) :-
    foldsubterms(Goal, Term, Before, After), '$fold_subterms'(Terms, Goal, After, Result).

% The hash is left unbound unless the term is ground. It is of the term's text, so it is the same in every process.
term_hash(Term, Hash) :-
    ( ground(Term) -> '$canonical_text'(Term, Text), string_codes(Text, Codes), '$hash_codes'(Codes, 0, Hash) ; true ).

'$hash_codes'([], Before, Hash) :- Hash is Before /\ 0xffffff.
'$hash_codes'([Code|Codes], Before, Hash) :-
    After is (Before * 16777619 + Code) mod 2147483647, '$hash_codes'(Codes, After, Hash).

numbervars(Term, Start, End, Options) :-
    '$check'(list, Options, numbervars/4),
    option(attvar(Action), Options, error), '$check'(oneof([bind, skip, error]), Action, numbervars/4),
    term_variables(Term, Variables), '$variables_to_number'(Variables, Action, Chosen),
    ( memberchk(singletons(true), Options) -> '$single_variables'(Term, Singles), '$number_singles'(Singles) ; true ),
    numbervars(Chosen, Start, End).

'$variables_to_number'([], _, []).
'$variables_to_number'([Variable|Variables], Action, Chosen) :-
    (   attvar(Variable), Action == skip -> Chosen = Others
    ;   ( Action == bind -> del_attrs(Variable) ; true ), Chosen = [Variable|Others]
    ),
    '$variables_to_number'(Variables, Action, Others).

'$number_singles'([]).
'$number_singles'([Variable|Variables]) :- ( attvar(Variable) -> true ; Variable = '$VAR'('_') ), '$number_singles'(Variables).

varnumbers(Term, Copy) :- '$unnumbered'(Term, Copy, _).

% Variables is an open list, by their numbers.
'$unnumbered'(Term, Copy, Variables) :-
    (   \+ compound(Term) -> Copy = Term
    ;   Term = '$VAR'(Number), integer(Number) -> nth0(Number, Variables, Copy)
    ;   Term =.. [Name|Arguments], '$each_unnumbered'(Arguments, Copies, Variables), Copy =.. [Name|Copies]
    ).

'$each_unnumbered'([], [], _).
'$each_unnumbered'([Term|Terms], [Copy|Copies], Variables) :-
    '$unnumbered'(Term, Copy, Variables), '$each_unnumbered'(Terms, Copies, Variables).

strip_module(Term, Module, Plain) :-
    (   nonvar(Term), Term = Outer:Inner, atom(Outer)
    ->  ( nonvar(Inner), Inner = Next:_, atom(Next) -> strip_module(Inner, Module, Plain) ; Module = Outer, Plain = Inner )
    ;   Module = user, Plain = Term
    ).

comma_list(Term, List) :- '$operand_list'(',', Term, List).
semicolon_list(Term, List) :- '$operand_list'(;, Term, List).

'$operand_list'(Name, Term, List) :-
    (   var(Term), is_list(List)
    ->  List = [First|More], ( More == [] -> Term = First ; '$operand_list'(Name, Rest, More), Term =.. [Name, First, Rest] )
    ;   '$operands'(Term, Name, Found, []), List = Found
    ).

'$operands'(Term, Name, List, Rest) :-
    (   compound(Term), Term =.. [Name, Left, Right]
    ->  '$operands'(Left, Name, List, Middle), '$operands'(Right, Name, Middle, Rest)
    ;   List = [Term|Rest]
    ).

pi_head(Indicator, Head) :-
    (   var(Head) -> '$indicated'(Indicator, Name, Arity, pi_head/2), functor(Head, Name, Arity)
    ;   functor(Head, Name, Arity), Indicator = Name/Arity
    ).

% Numbers

% Makes Name(Argument, ...) a function, whose value is the last argument of the program's predicate of that name.
arithmetic_function(Indicator) :-
    '$indicated'(Indicator, Name, Arity, arithmetic_function/1), '$set'(arithmetic_function(Name, Arity), true).

'$program_function'(Name, Arguments, Value) :-
    '$findall'(Number, ( member(Argument, Arguments), Number is Argument ), Numbers), Closure =.. [Name|Numbers],
    once(call(Closure, Value)).

current_arithmetic_function(Head) :-
    '$check'(callable, Head, current_arithmetic_function/1), functor(Head, Name, Arity),
    ( '$evaluable'(Name, Arity) ; '$library_evaluable'(Name, Arity) ; '$get'(arithmetic_function(Name, Arity), true) ), !.

nth_integer_root_and_remainder(Degree, Integer, Root, Remainder) :-
    '$check'(positive_integer, Degree, nth_integer_root_and_remainder/4),
    '$check'(integer, Integer, nth_integer_root_and_remainder/4),
    (   Integer =:= 0 -> Found = 0
    ;   Integer < 0, Degree mod 2 =:= 0 -> '$raise'(evaluation_error(undefined), nth_integer_root_and_remainder/4)
    ;   Size is abs(Integer), Above is 1 << (msb(Size) // Degree + 1), '$integer_root'(Degree, Size, Above, Whole),
        Found is sign(Integer) * Whole
    ),
    Root = Found, Remainder is Integer - Found ^ Degree.

% Newton's method, from above.
'$integer_root'(Degree, Integer, Guess, Root) :-
    Next is ((Degree - 1) * Guess + Integer // Guess ^ (Degree - 1)) // Degree,
    ( Next < Guess -> '$integer_root'(Degree, Integer, Next, Root) ; Root = Guess ).

float_class(Float, Class) :-
    '$check'(float, Float, float_class/2),
    (   Float =\= Float -> Class = nan
    ;   abs(Float) =:= inf -> Class = infinite
    ;   Float =:= 0 -> Class = zero
    ;   abs(Float) < 2.2250738585072014e-308 -> Class = subnormal
    ;   Class = normal
    ).
