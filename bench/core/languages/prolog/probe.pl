% Puts goals to a program that has been loaded, and prints their outcomes alike in Strobe and in SWI-Prolog.
% A program may redefine library predicates, so this calls only built-in ones.

probe_all([]).
probe_all([Text|Texts]) :- probe_begin(Text), probe_goal(Text), probe_all(Texts).

probe_begin(Text) :- set_output(user_output), nl, write('<<<goal>>>'), write(Text), nl.

probe_goal(Text) :-
    nb_setval(probe_count, 0),
    (   catch(( term_to_atom(Goal, Text), call(Goal), probe_solution(Goal) ), Ball, probe_thrown(Ball)) -> true
    ;   write(' no more')
    ).

% Succeeds at the third.
probe_solution(Goal) :- probe_show(Goal), nb_getval(probe_count, Before), Count is Before + 1, nb_setval(probe_count, Count), Count >= 3.

probe_show(Term) :- nl, ( acyclic_term(Term) -> copy_term(Term, Copy, _), numbervars(Copy, 0, _), writeq(Copy) ; write(cyclic) ).

probe_thrown(Ball) :-
    (   Ball == inference_limit_exceeded -> throw(Ball)
    ;   Ball = error(resource_error(_), _) -> write('<<<dropped>>>')
    ;   Ball = error(syntax_error(_), _) -> write('<<<dropped>>>')
    ;   Ball = error(Formal, _) -> probe_show(error(Formal))
    ;   probe_show(Ball)
    ).

% The rest is for SWI-Prolog's first run, which finds the goals that end soon.

probe_choose(File, Queries) :-
    ( probe_defines(File, main) -> probe_within(main, 10000000) ; true ),
    ( current_predicate(plunit:current_unit/4), plunit:current_unit(_, _, _, _) -> probe_within(run_tests, 30000000) ; true ),
    forall(lists:member(Query, Queries), probe_within(Query, 1000000)),
    findall(Head, ( probe_defines(File, Head), Head \== main ), Heads), sort(Heads, Sorted),
    forall(( lists:nth1(Place, Sorted, Head), Place =< 40 ),
           ( numbervars(Head, 0, _), format(atom(Text), '~q', [Head]), probe_within(Text, 30000) )).

probe_defines(File, Head) :-
    absolute_file_name(File, Path), source_file(Module:Head, Path), functor(Head, Name, _),
    \+ sub_atom(Name, 0, _, _, $), \+ sub_atom(Name, 0, _, _, '__aux_'),        % which SWI-Prolog has added
    ( Module == user -> true ; predicate_property(user:Head, imported_from(Module)) ).

probe_within(Text, Inferences) :-
    probe_begin(Text),
    (   call_with_inference_limit(probe_goal(Text), Inferences, Result), Result \== inference_limit_exceeded -> true
    ;   write('<<<dropped>>>')
    ).
