% Loading a program's text: clauses, grammar rules and directives.
%
% A load is load(Text, File, Place, Deferred). The box Place holds the offset of the clause being added, so that one catch
% serves for all, and the box Deferred gathers the initialization goals.

'$consult'(Text, File, Chosen) :-
    ( Chosen == auto -> '$detect_dialect'(Text, Dialect) ; Dialect = Chosen ),
    ( string(File), '$normal_path'(File, Path), \+ '$get'(loaded(Path), _) -> '$note_source'(Path) ; true ),
    (   '$query_value'(file, File-_) -> true
    ;   string(File), '$get'(faults, _) -> '$normal_path'(File, Main), '$begin_file'(Main)
    ;   '$set_query_value'(file, none)
    ),
    '$box'([], Deferred), '$leave_module',
    '$load_text'(Text, File, Dialect, Deferred),
    '$box_empty'(Deferred, Goals, []), keysort(Goals, InOrder),
    '$initialize'(InOrder, load(Text, File, _, _)).

'$note_source'(Path) :-
    '$set'(loaded(Path), []), ( '$get'(sources, Earlier) -> true ; Earlier = [] ), '$set'(sources, [Path|Earlier]).

'$load_text'(Text, File, Dialect, Deferred) :-
    '$box'(0, Place),
    Load = load(Text, File, Place, Deferred),
    '$catch'('$load_from'(0, Dialect, Load), Ball, '$load_failed'(Ball, Load)).

'$load_from'(From, Dialect, Load) :-
    (   '$get'(keep_going, true)
    ->  '$catch'('$load_next'(From, Dialect, Load, After), Ball, '$skip_fault'(Ball, Load, Dialect-From, After))
    ;   '$load_next'(From, Dialect, Load, After)
    ),
    ( After = NextDialect-Next -> '$load_from'(Next, NextDialect, Load) ; true ).

'$load_next'(From, Dialect, Load, After) :-
    Load = load(Text, _, Place, _),
    '$read'(Text, From, Dialect, Term, _, Start, End),
    ( Term == end_of_file -> After = end ; '$box_set'(Place, Start), '$load_term'(Term, Load, Dialect-End, After) ).

'$skip_fault'(Ball, Load, Dialect-From, After) :-
    '$catch'('$load_failed'(Ball, Load), Located, '$report_fault'(error, Located)), Load = load(Text, _, _, _),
    ( '$clause_end'(Text, From, End) -> After = Dialect-End ; After = end ).

% `strobe run` counts the faults of a load. Then a directive that fails is only reported, and with keep_going so is any error.
'$report_fault'(Kind, '$located'(Ball, File, Text, Offset)) :-
    '$slice'(Text, 0, Offset, string, Before), '$split'(Before, "\n", "", Lines), length(Lines, Line),
    '$error_message'(Ball, Message), format(user_error, "~w: ~w (~w:~d)~n", [Kind, Message, File, Line]),
    '$get'(faults, Count), More is Count + 1, '$set'(faults, More).

'$load_failed'(Ball, Load) :-
    Load = load(_, _, Place, _),
    ( subsumes_term(error(syntax_error(_), at(_)), Ball) -> Ball = error(_, at(Offset)) ; '$box_value'(Place, Offset) ),
    '$throw_at'(Ball, Load, Offset).

'$throw_at'(Ball, load(Text, File, _, _), Offset) :-
    ( Ball = '$located'(_, _, _, _) -> throw(Ball) ; throw('$located'(Ball, File, Text, Offset)) ).

% The program's own goals have a catch of their own, since a syntax error in one is not in this text.
'$once_at'(Goal, Load, Offset) :- '$catch'(call(Goal), Ball, '$throw_at'(Ball, Load, Offset)), !.

'$once_here'(Goal, Load) :- Load = load(_, _, Place, _), '$box_value'(Place, Offset), '$once_at'(Goal, Load, Offset).

'$run_directive'(Goal, Load, Offset) :-
    Load = load(Text, File, _, _), '$prepare_goal'(Goal),
    (   \+ ( '$set_query_value'(source, File), '$once_at'(Goal, Load, Offset) )
    ->  Failure = '$located'(error(directive_failed(Goal), _), File, Text, Offset),
        ( '$get'(faults, _) -> '$report_fault'(warning, Failure) ; throw(Failure) )
    ;   true
    ).

'$initialize'([], _).
'$initialize'([_-goal(Goal, Included, Offset)|Goals], Load) :-
    ( Included == none -> Own = Load ; Own = Included ),
    '$catch'('$run_directive'(Goal, Own, Offset), Ball,
             ( '$get'(keep_going, true) -> '$report_fault'(error, Ball) ; throw(Ball) )),
    '$initialize'(Goals, Load).

% Before and After are Dialect-Offset, which a directive can change.
'$load_term'(Term, Load, Before, After) :-
    (   '$predicate'(term_expansion, 2, _, _), '$once_here'(term_expansion(Term, Expansion), Load)
    ->  ( is_list(Expansion) -> '$load_items'(Expansion, Load, Before, After) ; '$load_item'(Expansion, Load, Before, After) )
    ;   '$load_item'(Term, Load, Before, After)
    ).

'$load_items'([], _, Position, Position).
'$load_items'([Item|Items], Load, Before, After) :- '$load_item'(Item, Load, Before, Middle), '$load_items'(Items, Load, Middle, After).

'$load_item'(Item, Load, Before, After) :-
    (   var(Item) -> instantiation_error(Item)
    ;   ( Item = (:- Goal) ; Item = (?- Goal) )
    ->  must_be(callable, Goal), '$expanded'((:- Goal), (:- Expanded)), '$directive'(Expanded, Load, Before, After)
    ;   '$load_clause'(Item), After = Before
    ).

'$load_clause'((Head --> Body)) :- !, dcg_translate_rule((Head --> Body), Clause), '$load_clause'(Clause).
'$load_clause'(Module:Clause) :-
    nonvar(Clause), !, \+ \+ ( '$visit_module'(Module), '$set_query_value'(file, none), '$load_clause'(Clause) ).
'$load_clause'((Head => Body)) :-
    !, ( nonvar(Head), Head = (Plain, _) -> '$supersede'(Plain) ; '$supersede'(Head) ), '$add_matching_rule'(Head, Body).
'$load_clause'(Clause) :- '$expanded'(Clause, Expanded), '$supersede'(Expanded), '$add_clause'(Expanded).

% See expansion.pl, which most programs never load.
'$expanded'(Written, Expanded) :-
    (   '$get'(local_parameters, true), Written = (Head :- Body) -> '$local_parameters'(Body, Own), Clause = (Head :- Own)
    ;   Clause = Written
    ),
    (   ( '$has_dots'(Clause) ; ( Clause = (_ :- _) ; Clause = (:- _) ), '$predicate'(goal_expansion, 2, _, _) )
    ->  '$expand_clause'(Clause, Expanded)
    ;   Expanded = Clause
    ).

expand_term(Term, Expanded) :-
    ( '$predicate'(term_expansion, 2, _, _), call(term_expansion(Term, Own)) -> true ; Own = Term ),
    ( nonvar(Own), Own = (_ --> _) -> dcg_translate_rule(Own, Clause) ; Clause = Own ),
    ( var(Clause) -> Expanded = Clause ; '$expanded'(Clause, Expanded) ).


'$directive'(dialect(Dialect), _, _-Offset, Dialect-Offset) :- !, must_be(oneof([iso, article]), Dialect).
'$directive'(if(Test), Load, Before, After) :-
    !, ( \+ '$once_here'(Test, Load) -> '$skip_branch'(Before, Load, 0, next, After) ; After = Before ).
'$directive'(elif(_), Load, Before, After) :- !, '$skip_branch'(Before, Load, 0, none, After).
'$directive'(else, Load, Before, After) :- !, '$skip_branch'(Before, Load, 0, none, After).
'$directive'(Goal, Load, Position, Position) :- '$declaration'(Goal, Load, Position).

% Wanted is `next` if no branch has been taken yet.
'$skip_branch'(Dialect-From, Load, Depth, Wanted, After) :-
    Load = load(Text, _, _, _),
    '$read'(Text, From, Dialect, Term, _, _, End),
    ( subsumes_term((:- _), Term), Term = (:- Directive), nonvar(Directive) -> true ; Directive = true ),
    (   Term == end_of_file -> existence_error(directive, endif)
    ;   Depth-Directive = 0-endif -> After = Dialect-End
    ;   Depth-Wanted-Directive = 0-next-else -> After = Dialect-End
    ;   Depth-Wanted-Directive = 0-next-elif(Test) -> '$directive'(if(Test), Load, Dialect-End, After)
    ;   ( Directive = if(_) -> Nested is Depth + 1 ; Directive = endif -> Nested is Depth - 1 ; Nested = Depth ),
        '$skip_branch'(Dialect-End, Load, Nested, Wanted, After)
    ).

'$declaration'(initialization(Goal), Load, _) :- !, '$defer'(after_load, Goal, Load).
'$declaration'(initialization(Goal, When), Load, _) :- When \== now, !, must_be(oneof([after_load, main]), When), '$defer'(When, Goal, Load).
'$declaration'(module(Module, Exports), _, _) :- !, '$begin_module'(Module, Exports).
'$declaration'(begin_tests(Unit), _, _) :- !, '$begin_unit'(Unit, []).
'$declaration'(begin_tests(Unit, Options), _, _) :- !, '$begin_unit'(Unit, Options).
'$declaration'(end_tests(Unit), _, _) :- !, '$end_unit'(Unit).
'$declaration'(meta_predicate(Heads), _, _) :- !, '$declare_meta'(Heads).
'$declaration'(multifile(Predicates), _, _) :- !, multifile(Predicates), '$share_all'(Predicates).
'$declaration'(include(Spec), load(_, File, _, Deferred), Dialect-_) :-
    !, '$source_path'(Spec, File, Path), '$source_text'(Path, Text), '$box'([], Own),
    '$load_text'(Text, Path, Dialect, Own),
    '$box_empty'(Own, Goals, []),
    \+ ( member(When-goal(Goal, Inner, Offset), Goals),
         ( Inner == none -> Included = load(Text, Path, _, _) ; Included = Inner ),
         \+ '$box_push'(Deferred, When-goal(Goal, Included, Offset)) ).
'$declaration'(table(Specs), _, _) :- !, '$declare_tables'(Specs).
'$declaration'(dynamic(Predicates), _, _) :- !, '$claim_all'(Predicates, (dynamic)/1), '$call_here'(dynamic(Predicates)).
'$declaration'(discontiguous(Predicates), _, _) :-
    !, '$claim_all'(Predicates, (discontiguous)/1), '$call_here'(discontiguous(Predicates)).
'$declaration'(thread_local(Predicates), Load, Position) :- !, '$declaration'(dynamic(Predicates), Load, Position).
'$declaration'(Goal, _, _) :- '$without_effect'(Goal), !.
'$declaration'(Goal, Load, _) :-
    Load = load(_, _, Place, _), '$box_value'(Place, Offset), '$in_this_module'(Goal, Own), '$run_directive'(Own, Load, Offset).

'$without_effect'(endif).
'$without_effect'(encoding(utf8)).
'$without_effect'(det(_)).
'$without_effect'(license(_)).
'$without_effect'(module_transparent(_)).
'$without_effect'(non_terminal(_)).
'$without_effect'(require(_)).
'$without_effect'(mode(_)).
'$without_effect'(public(_)).
'$without_effect'(volatile(_)).

'$defer'(When, Goal, load(_, _, Place, Deferred)) :-
    '$box_value'(Place, Offset), '$in_this_module'(Goal, Own), '$box_push'(Deferred, When-goal(Own, none, Offset)).

initialization(Goal) :- once(Goal).
initialization(Goal, When) :- '$check'(oneof([now, after_load, main]), When, (initialization)/2), once(Goal).
