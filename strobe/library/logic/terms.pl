% Comparing and taking apart terms, and relations between integers.

:- sealed([subsumes_term/2, arg/3]).

subsumes_term(General, Specific) :-
    \+ \+ ( '$without_attributes'(General-Specific, Pattern-Instance),
            term_variables(Instance, Before),
            unify_with_occurs_check(Pattern, Instance),
            term_variables(Before, After),
            Before == After ).

Left =@= Right :-
    \+ \+ ( copy_term_nat(Left, LeftCopy), copy_term_nat(Right, RightCopy),
            term_variables(LeftCopy, Variables), term_variables(RightCopy, Variables),
            LeftCopy == RightCopy ).

subsumes_chk(General, Specific) :- subsumes_term(General, Specific).

variant(Left, Right) :- Left =@= Right.

Left \=@= Right :- \+ Left =@= Right.

'?='(Left, Right) :- \+ unifiable(Left, Right, [_|_]).

term_variables(Term, Variables, Rest) :- term_variables(Term, Found), append(Found, Rest, Variables).

cyclic_term(Term) :- \+ acyclic_term(Term).

compound_name_arguments(Term, Name, Arguments) :-
    '$check_if_bound'(compound, Term, compound_name_arguments/3),
    Term =.. [Name|Arguments].

compound_name_arity(Term, Name, Arity) :-
    '$check_if_bound'(compound, Term, compound_name_arity/3),
    functor(Term, Name, Arity).

sub_term(Term, Term).
sub_term(Part, Term) :- compound(Term), Term =.. [_|Arguments], member(Argument, Arguments), sub_term(Part, Argument).

contains_term(Part, Term) :- sub_term(Part, Term), !.
contains_var(Part, Term) :- sub_term(Found, Term), Found == Part, !.
free_of_term(Part, Term) :- \+ contains_term(Part, Term).
free_of_var(Part, Term) :- \+ contains_var(Part, Term).

occurrences_of_term(Part, Term, Count) :- '$findall'(one, sub_term(Part, Term), All), length(All, Count).
occurrences_of_var(Part, Term, Count) :- '$findall'(one, ( sub_term(Found, Term), Found == Part ), All), length(All, Count).

arg(Place, Term, Argument) :- ( var(Place) -> genarg(Place, Term, Argument) ; '$arg'(Place, Term, Argument) ).

genarg(Place, Term, Argument) :-
    '$check'(compound, Term, arg/3), functor(Term, _, Arity), between(1, Arity, Place), '$arg'(Place, Term, Argument).

mapargs(Goal, Term, Mapped) :- Term =.. [Name|Arguments], maplist(Goal, Arguments, Images), Mapped =.. [Name|Images].

mapsubterms(Goal, Term, Mapped) :-
    (   var(Term) -> Mapped = Term
    ;   call(Goal, Term, Image) -> Mapped = Image
    ;   Term =.. [Name|Arguments], '$map_subterms'(Arguments, Goal, Images), Mapped =.. [Name|Images]
    ).

'$map_subterms'([], _, []).
'$map_subterms'([Term|Terms], Goal, [Image|Images]) :- mapsubterms(Goal, Term, Image), '$map_subterms'(Terms, Goal, Images).

succ(Before, After) :- integer(Before), Before >= 0, var(After), !, After is Before + 1.
succ(Before, After) :-
    '$check_if_bound'(not_less_than_zero, Before, succ/2),
    '$check'(not_less_than_zero, After, succ/2),
    After > 0,
    Before is After - 1.

plus(Left, Right, Sum) :-
    '$check_if_bound'(number, Left, plus/3), '$check_if_bound'(number, Right, plus/3), '$check_if_bound'(number, Sum, plus/3),
    (   nonvar(Left), nonvar(Right) -> Sum is Left + Right
    ;   nonvar(Left), nonvar(Sum) -> Right is Sum - Left
    ;   nonvar(Right), nonvar(Sum) -> Left is Sum - Right
    ;   '$raise'(instantiation_error, plus/3)
    ).

divmod(Dividend, Divisor, Quotient, Remainder) :- Quotient is Dividend div Divisor, Remainder is Dividend mod Divisor.
