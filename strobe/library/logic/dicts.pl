% Dicts, as in SWI-Prolog 7. Tag{b: 2, a: 1} is the term '$dict'(Tag, [a:1, b:2]), whose keys are in the standard order.

is_dict(Term) :- is_dict(Term, _).
is_dict(Term, Tag) :- nonvar(Term), Term = '$dict'(Tag, _).

'$entries'(Dict, Caller, Tag, Entries) :-
    (   is_dict(Dict) -> Dict = '$dict'(Tag, Entries)
    ;   '$check'(nonvar, Dict, Caller), '$raise'(type_error(dict, Dict), Caller)
    ).

'$check_key'(Key, Caller) :-
    ( ( atom(Key) ; integer(Key) ) -> true ; '$check'(nonvar, Key, Caller), '$raise'(type_error('dict-key', Key), Caller) ).

% From a dict, or from a list of Key-Value, Key = Value, Key:Value or Key(Value).
'$given_entries'(Given, Caller, Entries) :-
    (   is_dict(Given) -> Given = '$dict'(_, Entries)
    ;   '$check'(list(nonvar), Given, Caller), '$as_entries'(Given, Caller, Unsorted), sort(1, @=<, Unsorted, Entries),
        ( nextto(Key:_, Key:_, Entries) -> '$raise'(duplicate_key(Key), Caller) ; true )
    ).

'$as_entries'([], _, []).
'$as_entries'([Pair|Pairs], Caller, [Key:Value|Entries]) :-
    (   ( memberchk(Pair, [Key-Value, Key = Value, Key:Value]) ; Pair =.. [Key, Value] ) -> true
    ;   '$raise'(type_error(pair, Pair), Caller)
    ),
    '$check_key'(Key, Caller), '$as_entries'(Pairs, Caller, Entries).

dict_create(Dict, Tag, Pairs) :- '$given_entries'(Pairs, dict_create/3, Entries), Dict = '$dict'(Tag, Entries).

dict_pairs(Dict, Tag, Pairs) :-
    (   var(Dict) -> '$given_entries'(Pairs, dict_pairs/3, Entries), Dict = '$dict'(Tag, Entries)
    ;   '$entries'(Dict, dict_pairs/3, Tag, Entries), '$entry_pairs'(Entries, Pairs)
    ).

'$entry_pairs'([], []).
'$entry_pairs'([Key:Value|Entries], [Key-Value|Pairs]) :- '$entry_pairs'(Entries, Pairs).

dict_keys(Dict, Keys) :- dict_pairs(Dict, _, Pairs), pairs_keys(Pairs, Keys).
dict_size(Dict, Size) :- '$entries'(Dict, dict_size/2, _, Entries), length(Entries, Size).

get_dict(Key, Dict, Value) :-
    '$entries'(Dict, get_dict/3, _, Entries),
    ( var(Key) -> member(Key:Value, Entries) ; '$check_key'(Key, get_dict/3), memberchk(Key:Found, Entries), Value = Found ).

get_dict(Key, Dict, Old, New, Changed) :- get_dict(Key, Dict, Old), put_dict(Key, Dict, New, Changed).

put_dict(New, Dict, Changed) :-
    '$entries'(Dict, put_dict/3, Tag, Old), '$given_entries'(New, put_dict/3, Added), '$merge_entries'(Added, Old, Entries),
    Changed = '$dict'(Tag, Entries).

put_dict(Key, Dict, Value, Changed) :- '$check_key'(Key, put_dict/4), put_dict('$dict'(_, [Key:Value]), Dict, Changed).

'$merge_entries'([], Old, Entries) :- !, Entries = Old.
'$merge_entries'(Added, [], Entries) :- !, Entries = Added.
'$merge_entries'([A:New|Added], [B:Old|Rest], Entries) :-
    (   B @< A -> Entries = [B:Old|More], '$merge_entries'([A:New|Added], Rest, More)
    ;   Entries = [A:New|More], ( A == B -> '$merge_entries'(Added, Rest, More) ; '$merge_entries'(Added, [B:Old|Rest], More) )
    ).

del_dict(Key, Dict, Value, Smaller) :-
    get_dict(Key, Dict, Value), Dict = '$dict'(Tag, Entries), selectchk(Key:_, Entries, Rest), Smaller = '$dict'(Tag, Rest).

select_dict(Part, Dict, Rest) :-
    '$entries'(Part, select_dict/3, Tag, Wanted), '$entries'(Dict, select_dict/3, Tag, Entries),
    '$select_entries'(Wanted, Entries, Others), Rest = '$dict'(_, Others).

'$select_entries'([], Rest, Rest).
'$select_entries'([Entry|Wanted], Entries, Rest) :- selectchk(Entry, Entries, Others), '$select_entries'(Wanted, Others, Rest).

Part :< Dict :- select_dict(Part, Dict, _).

Left >:< Right :- '$entries'(Left, (>:<)/2, Tag, Some), '$entries'(Right, (>:<)/2, Tag, Others), '$agree'(Some, Others).

'$agree'([], _).
'$agree'([Key:Value|Entries], Others) :- ( memberchk(Key:Other, Others) -> Value = Other ; true ), '$agree'(Entries, Others).

% What Dict.Key and Dict.Function(...) become: see expansion.pl. A list of pairs serves as a dict.
'.'(Given, Key, Value) :-
    ( is_list(Given) -> dict_create(Dict, _, Given) ; '$entries'(Given, '.'/3, _, _), Dict = Given ),
    (   compound(Key) -> '$dict_function'(Key, Dict, Value)
    ;   var(Key) -> get_dict(Key, Dict, Value)
    ;   get_dict(Key, Dict, Found) -> Value = Found
    ;   Dict = '$dict'(Tag, _), atom(Tag), '$get'(dict_function(Tag, Key), true)
    ->  call(Tag:Key, Dict, Value)       % from Dict.name()
    ;   '$raise'(existence_error(key, Key, Dict), '.'/3)
    ).

'$dict_function'(get(Path), Dict, Value) :- !, '$get_path'(Path, Dict, Value).
'$dict_function'(get(Path, Default), Dict, Value) :- !, ( '$get_path'(Path, Dict, Found) -> Value = Found ; Value = Default ).
'$dict_function'(put(New), Dict, Changed) :- !, put_dict(New, Dict, Changed).
'$dict_function'(put(Path, Value), Dict, Changed) :- !, '$put_path'(Path, Dict, Value, Changed).
'$dict_function'(Function, Dict, Value) :-
    Dict = '$dict'(Tag, _), functor(Function, Name, Arity), ( atom(Tag) -> Module = Tag ; Module = user ),
    Whole is Arity + 2, '$name_in'(Module, Name, Whole, Own),
    (   '$predicate'(Own, Whole, _, _) -> call(Module:Function, Dict, Value)
    ;   '$raise'(existence_error(dict_function, Name/Arity), '.'/3)
    ).

'$get_path'(Path, Dict, Value) :-
    (   nonvar(Path), Path = Outer/Key -> '$get_path'(Outer, Dict, Inner), get_dict(Key, Inner, Value)
    ;   get_dict(Path, Dict, Value)
    ).

'$put_path'(Path, Dict, Value, Changed) :-
    (   nonvar(Path), Path = Outer/Key
    ->  ( '$get_path'(Outer, Dict, Found) -> Inner = Found ; Inner = '$dict'(_, []) ),
        put_dict(Key, Inner, Value, New), '$put_path'(Outer, Dict, New, Changed)
    ;   put_dict(Path, Dict, Value, Changed)
    ).
