% Less common arities and relatives of the everyday predicates.

scanl(_, [], [], Last, [Last]).
scanl(Goal, [A|As], [B|Bs], Before, [Before|Rest]) :- call(Goal, A, B, Before, After), scanl(Goal, As, Bs, After, Rest).

scanl(_, [], [], [], Last, [Last]).
scanl(Goal, [A|As], [B|Bs], [C|Cs], Before, [Before|Rest]) :-
    call(Goal, A, B, C, Before, After), scanl(Goal, As, Bs, Cs, After, Rest).

% Shared/Lambda, where the lambda has no parameters.
Shared / Goal :- '$lambda'(Shared/[], Goal, []).

subseq([], [], []).
subseq([Item|Items], Chosen, [Item|Rest]) :- subseq(Items, Chosen, Rest).
subseq([Item|Items], [Item|Chosen], Rest) :- subseq(Items, Chosen, Rest).

ord_intersect(Left, Right, Common) :- ord_intersection(Left, Right, Common).
ord_intersection(Left, Right, Common, Difference) :-
    ord_intersection(Left, Right, Common), ord_subtract(Right, Left, Difference).

findnsols(Size, Template, Goal, Chunk, Tail) :- findnsols(Size, Template, Goal, Found), append(Found, Tail, Chunk).

call_dcg(Body, Before, After) :-
    '$check'(nonvar, Body, call_dcg/3), '$grammar_body'(Body, Start, End, Goal), Start-End = Before-After, call(Goal).

foreach(Generator, Element, Input, Rest) :- foreach(Generator, Element, [], Input, Rest).

foreach(Generator, Element, Separator, Input, Rest) :-
    term_variables(Generator, Own), term_variables(Own-Element, All), append(Own, Shared, All),
    findall(Shared-Element, Generator, Instances), '$phrase_instances'(Instances, Shared, [], Separator, Input, Rest).

'$phrase_instances'([], _, _, _, Rest, Rest).
'$phrase_instances'([Shared-Element|Instances], Shared, Before, Separator, Input, Rest) :-
    phrase((Before, Element), Input, Next), '$phrase_instances'(Instances, Shared, Separator, Separator, Next, Rest).

maybe(Chances, Total) :- random_between(1, Total, Drawn), Drawn =< Chances.

random_subseq([], [], []).
random_subseq([Item|Items], Chosen, Rest) :-
    (   maybe -> Chosen = [Item|More], random_subseq(Items, More, Rest)
    ;   Rest = [Item|More], random_subseq(Items, Chosen, More)
    ).

random_numlist(Probability, Low, High, List) :- '$findall'(Number, ( between(Low, High, Number), maybe(Probability) ), List).

get_flag(Key, Value) :- flag(Key, Found, Found), Value = Found.
set_flag(Key, Value) :- flag(Key, _, Value).

nb_linkval(Name, Value) :- nb_setval(Name, Value).

dynamic(Predicates, Options) :- '$check'(list, Options, (dynamic)/2), dynamic(Predicates).

portray_clause(Stream, Clause, Options) :- '$check'(list, Options, portray_clause/3), portray_clause(Stream, Clause).

message_to_string(Message, Text) :- '$error_message'(Message, Text).

getenv(Name, Value) :-
    text_to_string(Name, Key), '$scheme'('get-environment-variable', [Key], Found), string(Found), atom_string(Value, Found).

abort :- throw('$aborted').

% There is no debugger to turn off, and memory needs no prompting.
notrace.
nodebug.
notrace(Goal) :- once(Goal).
trim_stacks.
garbage_collect_atoms.
