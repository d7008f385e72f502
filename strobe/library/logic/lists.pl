% Lists.

% A predicate that only takes a list apart does not make one up. Goal is the step that met something else.
'$no_rule'(Goal) :- functor(Goal, Name, Arity), '$raise'(existence_error(matching_rule, lists:Goal), Name/Arity).

append([], List, List).
append([Item|Front], Back, [Item|Whole]) :- append(Front, Back, Whole).

append(Lists, Whole) :- '$check'(list, Lists, append/2), '$append_all'(Lists, Whole).

'$append_all'([], []).
'$append_all'([List|Lists], Whole) :- append(List, Rest, Whole), '$append_all'(Lists, Rest).

prefix(Front, Whole) :- append(Front, _, Whole).

% Looking one cell ahead leaves no choice point after the last item.
member(Item, [First|Rest]) :- '$member'(Rest, First, Item).

'$member'(_, Item, Item).
'$member'([Next|Rest], _, Item) :- '$member'(Rest, Next, Item).

memberchk(Item, [First|Rest]) :- ( Item = First -> true ; memberchk(Item, Rest) ).

select(Item, [First|More], Rest) :- '$select'(More, First, Item, Rest).

'$select'(Rest, Item, Item, Rest).
'$select'([Next|More], First, Item, [First|Rest]) :- '$select'(More, Next, Item, Rest).

select(Old, [Old|Rest], New, [New|Rest]).
select(Old, [Item|Items], New, [Item|Changed]) :- select(Old, Items, New, Changed).

selectchk(Item, List, Rest) :- select(Item, List, Found), !, Rest = Found.
selectchk(Old, List, New, Changed) :- select(Old, List, New, Changed), !.

nextto(Left, Right, List) :- append(_, [Left, Right|_], List).

delete([], _, []).
delete([Item|Items], Unwanted, Kept) :- ( Item \= Unwanted -> Kept = [Item|Rest] ; Kept = Rest ), delete(Items, Unwanted, Rest).

nth0(Index, List, Item) :- '$nth'(Index, 0, List, Item, nth0/3).
nth1(Index, List, Item) :- '$nth'(Index, 1, List, Item, nth1/3).

'$nth'(Index, Base, List, Item, _) :- integer(Index), Index >= Base, !, Skipped is Index - Base, '$item_after'(Skipped, List, Item).
'$nth'(Index, Base, [First|Rest], Item, _) :- var(Index), !, '$numbered_item'(Rest, First, Item, Base, Index).
'$nth'(Index, _, _, _, Caller) :- '$check_if_bound'(integer, Index, Caller), fail.

'$item_after'(Skipped, [First|Rest], Item) :-
    ( Skipped =:= 0 -> Item = First ; Fewer is Skipped - 1, '$item_after'(Fewer, Rest, Item) ).

'$numbered_item'(_, Item, Item, Index, Index).
'$numbered_item'([Next|Rest], _, Item, Here, Index) :- After is Here + 1, '$numbered_item'(Rest, Next, Item, After, Index).

nth0(Index, List, Item, Rest) :- '$nth_and_rest'(Index, 0, List, Item, Rest, nth0/4).
nth1(Index, List, Item, Rest) :- '$nth_and_rest'(Index, 1, List, Item, Rest, nth1/4).

'$nth_and_rest'(Index, Base, List, Item, Rest, _) :- var(Index), !, '$numbered_select'(List, Item, Rest, Base, Index).
'$nth_and_rest'(Index, Base, List, Item, Rest, Caller) :-
    '$check'(integer, Index, Caller), Skipped is Index - Base, Skipped >= 0, '$select_after'(Skipped, List, Item, Rest).

'$numbered_select'([Item|Rest], Item, Rest, Index, Index).
'$numbered_select'([First|More], Item, [First|Rest], Here, Index) :-
    After is Here + 1, '$numbered_select'(More, Item, Rest, After, Index).

'$select_after'(0, List, Item, Rest) :- !, List = [Item|Rest].
'$select_after'(Skipped, [First|More], Item, [First|Rest]) :- Fewer is Skipped - 1, '$select_after'(Fewer, More, Item, Rest).

last([First|Rest], Last) :- '$last'(Rest, First, Last).

'$last'([], Last, Last).
'$last'([Next|Rest], _, Last) :- '$last'(Rest, Next, Last).

same_length([], []).
same_length([_|Left], [_|Right]) :- same_length(Left, Right).

proper_length(List, Length) :- '$skip_list'(List, Count, End), End == [], Length = Count.

reverse(List, Reversed) :- ( is_list(List) -> true ; same_length(List, Reversed) ), '$reverse_onto'(List, [], Reversed).

'$reverse_onto'([], Reversed, Reversed).
'$reverse_onto'([Item|Items], Done, Reversed) :- '$reverse_onto'(Items, [Item|Done], Reversed).

permutation(List, Permuted) :-
    '$check'(list_or_partial_list, List, permutation/2), '$check'(list_or_partial_list, Permuted, permutation/2),
    same_length(List, Permuted), '$permutation'(List, Permuted).

'$permutation'([], []).
'$permutation'([First|More], [Item|Permuted]) :- '$select'(More, First, Item, Rest), '$permutation'(Rest, Permuted).

flatten(Tree, Flat) :- '$flatten'(Tree, Leaves, []), Flat = Leaves.

'$flatten'(Tree, Leaves, Rest) :-
    (   var(Tree) -> Leaves = [Tree|Rest]
    ;   Tree == [] -> Leaves = Rest
    ;   Tree = [Left|Right] -> '$flatten'(Left, Leaves, Middle), '$flatten'(Right, Middle, Rest)
    ;   Leaves = [Tree|Rest]
    ).

clumped([], []).
clumped([Item|Items], [Item-Count|Runs]) :- '$run_of'(Items, Item, 1, Count, Rest), clumped(Rest, Runs).

'$run_of'([Next|Items], Item, Seen, Count, Rest) :- Next == Item, !, More is Seen + 1, '$run_of'(Items, Item, More, Count, Rest).
'$run_of'(Rest, _, Count, Count, Rest).


numlist(Low, High, List) :-
    '$check'(integer, Low, numlist/3), '$check'(integer, High, numlist/3), Low =< High, '$numlist'(Low, High, List).

'$numlist'(Low, High, [Low|Rest]) :- ( Low =:= High -> Rest = [] ; Next is Low + 1, '$numlist'(Next, High, Rest) ).

sum_list(Numbers, Sum) :- '$fold_numbers'(sum_list, Numbers, 0, Sum).
sumlist(Numbers, Sum) :- '$fold_numbers'(sum_list, Numbers, 0, Sum).
max_list(List, Most) :- '$first_item'(List, First, Numbers, max_list(List, Most)), '$fold_numbers'(max_list, Numbers, First, Most).
min_list(List, Least) :- '$first_item'(List, First, Numbers, min_list(List, Least)), '$fold_numbers'(min_list, Numbers, First, Least).

% The list's end is checked first, so that the loops need no test of their own.
'$fold_numbers'(Name, List, Start, Result) :-
    '$skip_list'(List, Count, End),
    (   End == [] -> '$number_loop'(Name, List, Start, Result)
    ;   length(Front, Count), append(Front, _, List), '$number_loop'(Name, Front, Start, SoFar),
        Goal =.. [Name, End, SoFar, Result], '$no_rule'(Goal)
    ).

'$number_loop'(sum_list, Numbers, Start, Sum) :- '$sum_list'(Numbers, Start, Sum).
'$number_loop'(max_list, Numbers, Start, Most) :- '$max_list'(Numbers, Start, Most).
'$number_loop'(min_list, Numbers, Start, Least) :- '$min_list'(Numbers, Start, Least).

'$sum_list'([], Sum, Sum).
'$sum_list'([Number|Numbers], Before, Sum) :- After is Before + Number, '$sum_list'(Numbers, After, Sum).

'$max_list'([], Most, Most).
'$max_list'([Number|Numbers], Before, Most) :- After is max(Before, Number), '$max_list'(Numbers, After, Most).

'$min_list'([], Least, Least).
'$min_list'([Number|Numbers], Before, Least) :- After is min(Before, Number), '$min_list'(Numbers, After, Least).

'$first_item'(List, First, Rest, Goal) :- ( nonvar(List), List = [First|Rest] -> true ; List \== [], '$no_rule'(Goal) ).

'$whole_list'(List, Goal) :- ( is_list(List) -> true ; '$no_rule'(Goal) ).

max_member(Most, List) :- '$whole_list'(List, max_member(Most, List)), max_member(@=<, Most, List).
min_member(Least, List) :- '$whole_list'(List, min_member(Least, List)), min_member(@=<, Least, List).

max_member(AtMost, Most, List) :-
    '$whole_list'(List, max_member(AtMost, Most, List)), List = [First|Items], '$max_member'(Items, AtMost, First, Most).

'$max_member'([], _, Most, Most).
'$max_member'([Item|Items], AtMost, Before, Most) :-
    ( call(AtMost, Item, Before) -> After = Before ; After = Item ), '$max_member'(Items, AtMost, After, Most).

min_member(AtMost, Least, List) :-
    '$whole_list'(List, min_member(AtMost, Least, List)), List = [First|Items], '$min_member'(Items, AtMost, First, Least).

'$min_member'([], _, Least, Least).
'$min_member'([Item|Items], AtMost, Before, Least) :-
    ( call(AtMost, Before, Item) -> After = Before ; After = Item ), '$min_member'(Items, AtMost, After, Least).
