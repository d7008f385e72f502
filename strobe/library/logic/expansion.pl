% Rewriting the goals of a clause as it loads: by the program's goal_expansion/2, and to look up each Dict.key.

% A specification says what each argument is: a goal that gets so many more arguments, a goal under ^, a grammar body (//),
% a clause or a predicate indicator (:), or anything else.
'$meta_specification'(Goal, Specification) :-
    compound(Goal), functor(Goal, Name, Arity),
    (   '$get'(meta(Name, Arity), Specification) -> true
    ;   '$predicate'(Name, Arity, _, _) -> fail
    ;   functor(Specification, Name, Arity), '$meta'(Specification) -> true
    ;   '$closure_first'(Name, Others), Extra is Arity - Others, Extra >= 0, Rest is Arity - 1,
        length(Plain, Rest), maplist(=(?), Plain), Specification =.. [Name, Extra|Plain]
    ).

% Those of many arities whose closure comes first, and gets all but so many of as many arguments as they have.
'$closure_first'(call, 1).
'$closure_first'(maplist, 1).
'$closure_first'(foldl, 1).
'$closure_first'(scanl, 1).

'$meta'((0, 0)).                        '$meta'((0 ; 0)).                       '$meta'('|'(0, 0)).
'$meta'((0 -> 0)).                      '$meta'((0 *-> 0)).                     '$meta'(\+ 0).
'$meta'(not(0)).                        '$meta'(once(0)).                       '$meta'(ignore(0)).
'$meta'(time(0)).                       '$meta'(assertion(0)).                  '$meta'(initialization(0)).
'$meta'(forall(0, 0)).                  '$meta'(foreach(0, 0)).                 '$meta'(apply(1, ?)).
'$meta'(catch(0, ?, 0)).                '$meta'(catch_with_backtrace(0, ?, 0)). '$meta'(call_det(0, ?)).
'$meta'(call_cleanup(0, 0)).            '$meta'(setup_call_cleanup(0, 0, 0)).   '$meta'(with_output_to(?, 0)).
'$meta'(findall(?, 0, ?)).              '$meta'(findall(?, 0, ?, ?)).           '$meta'(findnsols(?, ?, 0, ?)).
'$meta'(bagof(?, ^, ?)).                '$meta'(setof(?, ^, ?)).                '$meta'(^(?, 0)).
'$meta'(aggregate(?, ^, ?)).            '$meta'(aggregate(?, ?, ^, ?)).         '$meta'(group_by(?, ?, 0, ?)).
'$meta'(aggregate_all(?, 0, ?)).        '$meta'(aggregate_all(?, ?, 0, ?)).     '$meta'(order_by(?, 0)).
'$meta'(limit(?, 0)).                   '$meta'(offset(?, 0)).                  '$meta'(call_nth(0, ?)).
'$meta'(distinct(0)).                   '$meta'(distinct(?, 0)).                '$meta'(proof(0, ?)).
'$meta'(freeze(?, 0)).                  '$meta'(when(?, 0)).                    '$meta'(call_with_time_limit(?, 0)).
'$meta'(constrain(?, ?, 0)).            '$meta'(notrace(0)).                    '$meta'(on_exception(?, 0, 0)).
'$meta'(with_output_to_chars(0, ?)).    '$meta'(with_output_to_codes(0, ?)).
'$meta'(call_with_depth_limit(0, ?, ?)).                                        '$meta'(call_with_inference_limit(0, ?, ?)).
'$meta'(include(1, ?, ?)).              '$meta'(exclude(1, ?, ?)).              '$meta'(convlist(2, ?, ?)).
'$meta'(partition(1, ?, ?, ?)).         '$meta'(partition(2, ?, ?, ?, ?)).      '$meta'(predsort(3, ?, ?)).
'$meta'(max_member(2, ?, ?)).           '$meta'(min_member(2, ?, ?)).           '$meta'(map_list_to_pairs(2, ?, ?)).
'$meta'(map_assoc(1, ?)).               '$meta'(map_assoc(2, ?, ?)).            '$meta'(re_foldl(3, ?, ?, ?, ?, ?)).
'$meta'(mapargs(2, ?, ?)).              '$meta'(mapsubterms(2, ?, ?)).          '$meta'(foldsubterms(3, ?, ?, ?)).
'$meta'(rb_map(?, 1)).                  '$meta'(rb_map(?, 2, ?)).               '$meta'(rb_fold(3, ?, ?, ?)).
'$meta'(rb_apply(?, ?, 2, ?)).          '$meta'(checklist(1, ?)).               '$meta'(sublist(1, ?, ?)).
'$meta'(if_(1, 0, 0)).                  '$meta'(tfilter(2, ?, ?)).              '$meta'(tpartition(2, ?, ?, ?)).
'$meta'(tmember(2, ?)).                 '$meta'(tmember_t(2, ?, ?)).            '$meta'(cond_t(1, 0, ?)).
'$meta'(phrase(//, ?)).                 '$meta'(phrase(//, ?, ?)).              '$meta'(call_dcg(//, ?, ?)).
'$meta'(phrase_from_file(//, ?)).       '$meta'(phrase_from_file(//, ?, ?)).    '$meta'(phrase_from_stream(//, ?)).
'$meta'(sequence(3, ?, ?, ?)).          '$meta'(sequence(3, //, ?, ?, ?)).      '$meta'(sequence(//, 3, //, //, ?, ?, ?)).
'$meta'(optional(//, //, ?, ?)).        '$meta'(foreach(0, //, ?, ?)).          '$meta'(foreach(0, //, //, ?, ?)).
'$meta'(assert(:)).                     '$meta'(asserta(:)).                    '$meta'(assertz(:)).
'$meta'(assert(:, ?)).                  '$meta'(asserta(:, ?)).                 '$meta'(assertz(:, ?)).
'$meta'(retract(:)).                    '$meta'(retractall(:)).                 '$meta'(abolish(:)).
'$meta'(clause(:, ?)).                  '$meta'(clause(:, ?, ?)).               '$meta'(predicate_property(:, ?)).
'$meta'(dynamic(:)).                    '$meta'(discontiguous(:)).              '$meta'(current_predicate(:)).
'$meta'(listing(:)).

% Mapper is the library's, and gets what an argument is, the argument, and its image.
'$map_meta_arguments'(Mapper, Goal, Specification, Mapped) :-
    Goal =.. [Name|Arguments], Specification =.. [_|Kinds],
    '$map_by_kind'(Kinds, Arguments, Mapper, Images), Mapped =.. [Name|Images].

'$map_by_kind'([], [], _, []).
'$map_by_kind'([Kind|Kinds], [Argument|Arguments], Mapper, [Image|Images]) :-
    (   Kind == (^), nonvar(Argument), Argument = Variables^Goal
    ->  Image = Variables^Inner, '$map_by_kind'([^], [Goal], Mapper, [Inner])
    ;   Kind == (^) -> '$call'(Mapper, 0, Argument, Image)
    ;   ( integer(Kind) ; Kind == (//) ; Kind == (:) ) -> '$call'(Mapper, Kind, Argument, Image)
    ;   Image = Argument
    ),
    '$map_by_kind'(Kinds, Arguments, Mapper, Images).


% The look-ups in a head come after the body, since the dict may be its result.
'$expand_clause'((:- Goal), (:- Expanded)) :- !, expand_goal(Goal, Expanded).
'$expand_clause'(Clause, (Plain :- Whole)) :-
    ( Clause = (Written :- Body) -> true ; Written = Clause, Body = true ), '$function_head'(Written, Head),
    expand_goal(Body, Expanded), '$without_dots'(Head, Plain, LookUps, true),
    ( LookUps == true -> Whole = Expanded ; Whole = (Expanded, LookUps) ).

% Dict.name(Argument, ...) := Value defines a function for the dicts whose tag is this module's name.
'$function_head'(Written, Head) :-
    (   subsumes_term(('$dot'(_, _) := _), Written)
    ->  Written = ('$dot'(Dict, Function) := Value), '$non_terminal'(Function, Dict, Value, Head),
        ( atom(Function) -> '$this_module'(Module), '$set'(dict_function(Module, Function), true) ; true )
    ;   Head = Written
    ).

expand_goal(Goal, Expanded) :- '$expand_goal'([], 0, Goal, Expanded).

% Earlier has the goals that this one came from, so that none is expanded twice.
'$expand_goal'(Earlier, Kind, Goal, Expanded) :-
    (   ( Kind \== 0 ; \+ callable(Goal) ) -> Expanded = Goal
    ;   Goal = Module:Inner -> '$expand_goal'(Earlier, 0, Inner, Plain), Expanded = Module:Plain
    ;   '$predicate'(goal_expansion, 2, _, _), \+ ( member(Before, Earlier), Before == Goal ),
        copy_term(Goal, Copy), call(goal_expansion(Goal, Other)), Goal =@= Copy
    ->  '$expand_goal'([Goal|Earlier], 0, Other, Expanded)
    ;   '$meta_specification'(Goal, Specification)
    ->  '$map_meta_arguments'('$expand_goal'(Earlier), Goal, Specification, Mapped),
        ( Goal = (_, _) -> Expanded = Mapped ; '$look_ups_first'(Mapped, Expanded) )
    ;   '$look_ups_first'(Goal, Expanded)
    ).

'$look_ups_first'(Goal, Expanded) :- '$without_dots'(Goal, Plain, Expanded, Plain).

% Goals is the look-ups, and then Rest. A lambda's body is a goal of its own.
'$without_dots'(Term, Plain, Goals, Rest) :-
    (   \+ '$has_dots'(Term) -> Plain = Term, Goals = Rest
    ;   Term = (Parameters >> Body), \+ '$has_dots'(Parameters), ( is_list(Parameters) ; nonvar(Parameters), Parameters = _/_ )
    ->  expand_goal(Body, Expanded), Plain = (Parameters >> Expanded), Goals = Rest
    ;   Term =.. [Name|Arguments], '$each_without_dots'(Arguments, Values, Goals, Later),
        (   Term = '$dot'(_, _) -> Values = [Dict, Key], Later = ('.'(Dict, Key, Plain), Rest)
        ;   Plain =.. [Name|Values], Later = Rest
        )
    ).

'$each_without_dots'([], [], Rest, Rest).
'$each_without_dots'([Term|Terms], [Plain|More], Goals, Rest) :-
    '$without_dots'(Term, Plain, Goals, Later), '$each_without_dots'(Terms, More, Later, Rest).

% Once library(yall) has been asked for, a lambda's parameters are its own, even where the clause uses their names too.
'$local_parameters'(Term, New) :-
    (   \+ compound(Term) -> New = Term
    ;   Term = (Parameters>>Body), nonvar(Parameters), ( Parameters = Shared/List -> true ; Parameters = List ), is_list(List)
    ->  '$local_parameters'(Body, Inner),
        term_variables(List, Own), term_variables(Own-Inner, All), append(Own, Others, All),
        copy_term(Shared-Others-(Parameters>>Inner), Shared-Others-New)
    ;   Term =.. [Name|Arguments], '$all_local_parameters'(Arguments, Parts), New =.. [Name|Parts]
    ).

'$all_local_parameters'([], []).
'$all_local_parameters'([Term|Terms], [New|News]) :- '$local_parameters'(Term, New), '$all_local_parameters'(Terms, News).
