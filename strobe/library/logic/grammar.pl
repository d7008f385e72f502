% Grammar rules, as clauses with two more arguments: the input, and what is left of it.

phrase(Body, Input) :- phrase(Body, Input, []).

phrase(Body, Input, Rest) :- '$phrase_goal'(Body, Input, Rest, Goal), call(Goal).

'$phrase_goal'(Body, Input, Rest, Goal) :-
    '$check'(nonvar, Body, phrase/3), '$check_input'(Input), '$check_input'(Rest),
    '$grammar_body'(Body, Start, End, Goal),
    Start = Input, End = Rest.

% Only the first cell is looked at, since a grammar may call phrase/3 at every step.
'$check_input'(Input) :- ( \+ Input = [], \+ Input = [_|_] -> '$raise'(type_error(list, Input), phrase/3) ; true ).

dcg_translate_rule((Head --> Body), Clause) :-
    (   nonvar(Head), Head = (Name, PushedBack)
    ->  '$grammar_head'(Name, Start, End, Extended), '$grammar_body'(Body, Start, Middle, Goal),
        '$terminals'(PushedBack, Restored, Middle),
        Clause = (Extended :- Goal, End = Restored)
    ;   '$grammar_head'(Head, Start, End, Extended), '$rule_body'(Body, Start, End, Goal),
        Clause = (Extended :- Goal)
    ).

'$grammar_head'(Qualified, Start, End, Extended) :-
    '$unqualified'(Qualified, Head), '$non_terminal'(Head, Start, End, Extended),
    (   memberchk(Head, [(_, _), (_ ; _), '|'(_, _), (_ -> _), (_ *-> _), \+ _, {_}, !, [], [_|_]])
    ->  permission_error(define, dcg_nonterminal, Head)
    ;   true
    ).

% Terminals that begin a rule go into its head, where they are indexed.
'$rule_body'(Body, Start, End, Goal) :-
    (   '$is_literal'(Body) -> '$terminals'(Body, Start, End), Goal = true
    ;   nonvar(Body), Body = (First, More), '$is_literal'(First)
    ->  '$terminals'(First, Start, Middle), '$grammar_body'(More, Middle, End, Goal)
    ;   '$grammar_body'(Body, Start, End, Goal)
    ).

'$is_literal'(Body) :- ( is_list(Body) -> true ; string(Body) ).

'$terminals'(Literal, Start, End) :-
    ( string(Literal) -> string_codes(Literal, List) ; must_be(list, Literal), List = Literal ),
    append(List, End, Start).

'$non_terminal'(Symbol, Start, End, Goal) :-
    must_be(callable, Symbol), Symbol =.. Parts, append(Parts, [Start, End], Extended), Goal =.. Extended.

% It never binds Start or End, which the branches of a disjunction share.
'$grammar_body'(Body, Start, End, Goal) :- var(Body), !, Goal = phrase(Body, Start, End).
'$grammar_body'((Left, Right), Start, End, (First, Second)) :-
    !, '$grammar_body'(Left, Start, Middle, First), '$grammar_body'(Right, Middle, End, Second).
'$grammar_body'((Left ; Right), Start, End, (First ; Second)) :-
    !, '$grammar_body'(Left, Start, End, First), '$grammar_body'(Right, Start, End, Second).
'$grammar_body'('|'(Left, Right), Start, End, Goal) :- !, '$grammar_body'((Left ; Right), Start, End, Goal).
'$grammar_body'((If -> Then), Start, End, (First -> Second)) :- !, '$grammar_body'((If, Then), Start, End, (First, Second)).
'$grammar_body'((If *-> Then), Start, End, (First *-> Second)) :- !, '$grammar_body'((If, Then), Start, End, (First, Second)).
'$grammar_body'(\+ Body, Start, End, (\+ Goal, Start = End)) :- !, '$grammar_body'(Body, Start, _, Goal).
'$grammar_body'({Goal}, Start, End, (Goal, Start = End)) :- !.
'$grammar_body'({}, Start, End, Start = End) :- !.
'$grammar_body'(!, Start, End, (!, Start = End)) :- !.
'$grammar_body'(Module:Body, Start, End, Goal) :-
    !, '$grammar_body'(Body, Start, End, Plain), ( '$renames'(Module) -> Goal = Module:Plain ; Goal = Plain ).
'$grammar_body'(Body, Start, End, Goal) :-
    (   ( Body = [_|_] ; '$is_literal'(Body) ) -> '$terminals'(Body, List, End), Goal = (Start = List)
    ;   '$non_terminal'(Body, Start, End, Goal)
    ).

% Non-terminals that take others, as in other systems' library(dcg/high_order).

sequence(Element, [Item|Items], Input, Rest) :- call(Element, Item, Input, Next), sequence(Element, Items, Next, Rest).
sequence(_, [], Rest, Rest).

% After a separator an element must follow.
sequence(Element, Separator, List, Input, Rest) :-
    (   List = [Item|Items], call(Element, Item, Input, Next)
    *-> (   Items = [_|_], phrase(Separator, Next, After) -> sequence(Element, Separator, Items, After, Rest)
        ;   Items = [], Rest = Next
        )
    ;   List = [], Rest = Input
    ).

sequence(Start, Element, Separator, End, Items, Input, Rest) :-
    phrase(Start, Input, Next), sequence(Element, Separator, Items, Next, After), phrase(End, After, Rest), !.

optional(Body, Default, Input, Rest) :- ( phrase(Body, Input, Next) -> Rest = Next ; phrase(Default, Input, Rest) ).
