% An exception in words. A message is made of parts: strings, words(Atom), plain(Term) and quoted(Term).

'$error_message'(Ball, Message) :-
    (   nonvar(Ball), Ball = error(Formal, Context), nonvar(Formal), '$error_parts'(Formal, Parts)
    ->  '$context_parts'(Context, Formal, Remarks)
    ;   Parts = ["uncaught exception: ", quoted(Ball)], Remarks = []
    ),
    '$join_parts'(Parts, "", Start),
    '$join_parts'(Remarks, Start, Message).

'$error_parts'(instantiation_error, ["an argument is not sufficiently instantiated"]).
'$error_parts'(uninstantiation_error(Culprit), ["expected an unbound variable, got ", quoted(Culprit)]).
'$error_parts'(type_error(Type, Culprit), Parts) :-
    (   Type == evaluable, ground(Culprit), Culprit = Name/Arity, atom(Name),
        ( '$library_evaluable'(Name, Arity) ; '$function'(Name) )
    ->  Parts = ["type error: ", quoted(Culprit), " cannot be reached through a variable inside an expression; ",
                 "evaluate it first, by Value is Variable"]
    ;   Type == evaluable -> Parts = ["type error: ", quoted(Culprit), " is not a function"]
    ;   Parts = ["type error: expected ", words(Type), ", got ", quoted(Culprit)]
    ).
'$error_parts'(domain_error(Domain, Culprit), ["domain error: expected ", words(Domain), ", got ", quoted(Culprit)]).
'$error_parts'(existence_error(Kind, Culprit), Parts) :-
    (   Kind == goal_variable -> Parts = ["the goal has no variable named ", plain(Culprit)]
    ;   Kind == matching_rule -> Parts = ["no rule matches ", quoted(Culprit)]
    ;   Kind == procedure -> Parts = ["unknown procedure ", quoted(Culprit)|Hint], '$procedure_hint'(Culprit, Hint)
    ;   Kind == source_sink, ground(Culprit), Culprit = library(Name)
    ->  Parts = ["Strobe has no ", quoted(Culprit)|Hint], ( '$lacking'(library(Name), Reason) -> Hint = [": ", Reason] ; Hint = [] )
    ;   Parts = ["unknown ", words(Kind), " ", quoted(Culprit)]
    ).
'$error_parts'(permission_error(Action, Kind, Culprit),
               ["no permission to ", words(Action), " ", words(Kind), " ", quoted(Culprit)]).
'$error_parts'(representation_error(Limit), Parts) :-
    (   Limit == acyclic_term -> Parts = ["the term is cyclic: it contains itself, as X does after X = X + 1"]
    ;   Parts = ["cannot be represented: ", words(Limit)]
    ).
'$error_parts'(evaluation_error(Problem), ["arithmetic error: ", words(Problem)]).
'$error_parts'(resource_error(Resource), ["not enough ", words(Resource)]).
'$error_parts'(syntax_error(Problem), ["syntax error: ", words(Problem)]).
'$error_parts'(directive_failed(Goal), ["the directive failed: ", quoted(Goal)]).
'$error_parts'(format_argument_type(Directive, Culprit), ["format: ~", plain(Directive), " cannot take ", quoted(Culprit)]).
'$error_parts'(format(Problem), ["format: ", plain(Problem)]).
'$error_parts'(host_error(Message), [plain(Message)]).

'$procedure_hint'(Indicator, Hint) :-
    '$other_arities'(Indicator, Own),
    ( Own == [], ground(Indicator), '$lacking'(Indicator, Reason) -> Hint = ["; ", Reason] ; Hint = Own ).

'$other_arities'(Indicator, Hint) :-
    (   ground(Indicator), Indicator = Name/_, '$predicates'(Known), '$find_indicator'(Known, Name, Other)
    ->  Hint = ["; there is ", quoted(Other)]
    ;   Hint = []
    ).

'$find_indicator'([Known|Rest], Name, Found) :-
    ( Known = Name/_ -> Found = Known ; '$find_indicator'(Rest, Name, Found) ).

'$context_parts'(Context, Formal, Parts) :-
    (   nonvar(Context), Context = context(Culprit, Remark)
    ->  ( var(Remark) -> Parts = Place ; Parts = [": ", plain(Remark)|Place] ),
        ( nonvar(Culprit), Formal \== existence_error(procedure, Culprit) -> Place = [", in ", quoted(Culprit)] ; Place = [] )
    ;   Parts = []
    ).

'$join_parts'([], Text, Text).
'$join_parts'([Part|Parts], Before, Text) :-
    '$part_text'(Part, Piece),
    Joined is Before + Piece,
    '$join_parts'(Parts, Joined, Text).

'$part_text'(Part, Part) :- string(Part), !.
'$part_text'(plain(Term), Text) :- '$term_text'(Term, false, Text).
'$part_text'(quoted(Term), Text) :- '$term_text'(Term, true, Text).
'$part_text'(words(Term), Text) :-
    (   atom(Term) -> atomic_list_concat(Words, '_', Term), atomic_list_concat(Words, ' ', Spaced) ; Spaced = Term ),
    '$term_text'(Spaced, false, Text).
