% ISO's error terms, and checks of arguments.

'$raise'(Formal, Indicator) :- throw(error(Formal, context(Indicator, _))).

instantiation_error(_) :- throw(error(instantiation_error, _)).
uninstantiation_error(Culprit) :- throw(error(uninstantiation_error(Culprit), _)).
type_error(Type, Culprit) :- throw(error(type_error(Type, Culprit), _)).
domain_error(Domain, Culprit) :- throw(error(domain_error(Domain, Culprit), _)).
existence_error(Kind, Culprit) :- throw(error(existence_error(Kind, Culprit), _)).
existence_error(Kind, Culprit, Place) :- throw(error(existence_error(Kind, Culprit, Place), _)).
permission_error(Action, Kind, Culprit) :- throw(error(permission_error(Action, Kind, Culprit), _)).
representation_error(Limit) :- throw(error(representation_error(Limit), _)).
resource_error(Resource) :- throw(error(resource_error(Resource), _)).
syntax_error(Message) :- throw(error(syntax_error(Message), _)).

assertion(Goal) :- ( \+ call(Goal) -> '$raise'(assertion_failed(Goal), assertion/1) ; true ).

must_be(Type, Value) :- '$check'(nonvar, Type, must_be/2), '$check'(Type, Value, must_be/2).

is_of_type(Type, Value) :- '$check'(nonvar, Type, is_of_type/2), '$is_of_type'(Type, Value).

'$check'(Type, Value, Indicator) :-
    (   '$is_of_type'(Type, Value) -> true
    ;   '$mismatch'(Type, Value, Formal), '$raise'(Formal, Indicator)
    ).

'$check_if_bound'(Type, Value, Indicator) :- ( var(Value) -> true ; '$check'(Type, Value, Indicator) ).

'$is_of_type'(any, _) :- !.
'$is_of_type'(var, X) :- !, var(X).
'$is_of_type'(nonvar, X) :- !, nonvar(X).
'$is_of_type'(ground, X) :- !, ground(X).
'$is_of_type'(atom, X) :- !, atom(X).
'$is_of_type'(atomic, X) :- !, atomic(X).
'$is_of_type'(callable, X) :- !, callable(X).
'$is_of_type'(compound, X) :- !, compound(X).
'$is_of_type'(string, X) :- !, string(X).
'$is_of_type'(number, X) :- !, number(X).
'$is_of_type'(float, X) :- !, float(X).
'$is_of_type'(integer, X) :- !, integer(X).
'$is_of_type'(rational, X) :- !, rational(X).
'$is_of_type'(nonneg, X) :- !, integer(X), X >= 0.
'$is_of_type'(not_less_than_zero, X) :- !, integer(X), X >= 0.
'$is_of_type'(positive_integer, X) :- !, integer(X), X > 0.
'$is_of_type'(negative_integer, X) :- !, integer(X), X < 0.
'$is_of_type'(between(Low, High), X) :- !, ( integer(Low), integer(High) -> integer(X) ; number(X) ), X >= Low, X =< High.
'$is_of_type'(boolean, X) :- !, ( X == true -> true ; X == false ).
'$is_of_type'(oneof(Choices), X) :- !, nonvar(X), \+ \+ memberchk(X, Choices).
'$is_of_type'(bool, X) :- !, '$is_of_type'(boolean, X).
'$is_of_type'(dict, X) :- !, is_dict(X).
'$is_of_type'(acyclic, X) :- !, acyclic_term(X).
'$is_of_type'(stream, X) :- !, is_stream(X).
'$is_of_type'(code, X) :- !, integer(X), '$is_code'(X).
'$is_of_type'(pair, X) :- !, nonvar(X), X = _-_.
'$is_of_type'(char, X) :- !, atom(X), atom_length(X, 1).
'$is_of_type'(chars, X) :- !, '$is_of_type'(list(char), X).
'$is_of_type'(codes, X) :- !, '$is_of_type'(list(between(0, 1114111)), X).
'$is_of_type'(text, X) :- !, ( ( atom(X) ; string(X) ; '$is_of_type'(chars, X) ; '$is_of_type'(codes, X) ) -> true ).
'$is_of_type'(list, X) :- !, is_list(X).
'$is_of_type'(proper_list, X) :- !, is_list(X).
'$is_of_type'(list(Type), X) :- !, is_list(X), \+ ( member(Item, X), \+ '$is_of_type'(Type, Item) ).
'$is_of_type'(list_or_partial_list, X) :- !, '$skip_list'(X, _, End), ( var(End) -> true ; End == [] ).
'$is_of_type'(Type, _) :- existence_error(type, Type).

'$mismatch'(var, X, Formal) :- !, Formal = uninstantiation_error(X).
'$mismatch'(_, X, Formal) :- var(X), !, Formal = instantiation_error.
'$mismatch'(ground, _, Formal) :- !, Formal = instantiation_error.
'$mismatch'(oneof(Choices), X, Formal) :- !, Formal = domain_error(oneof(Choices), X).
'$mismatch'(between(Low, High), X, Formal) :-
    !,
    ( integer(Low), integer(High) -> Type = integer ; Type = number ),
    ( '$is_of_type'(Type, X) -> Formal = domain_error(between(Low, High), X) ; Formal = type_error(Type, X) ).
'$mismatch'(not_less_than_zero, X, Formal) :- integer(X), !, Formal = domain_error(not_less_than_zero, X).
'$mismatch'(Type, X, Formal) :-
    memberchk(Type, [nonneg, not_less_than_zero, positive_integer, negative_integer]), \+ integer(X), !,
    Formal = type_error(integer, X).
'$mismatch'(list(Type), X, Formal) :-
    is_list(X), member(Item, X), \+ '$is_of_type'(Type, Item), !,
    '$mismatch'(Type, Item, Formal).
'$mismatch'(Type, X, Formal) :-
    memberchk(Type, [list, proper_list, list(_), list_or_partial_list]), !,
    '$skip_list'(X, _, End),
    ( var(End) -> Formal = instantiation_error ; Formal = type_error(list, X) ).
'$mismatch'(Type, X, type_error(Type, X)).
