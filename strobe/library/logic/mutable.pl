% Sets that backtracking leaves alone, and tables that it restores.

% A set's hash table has each member under place(Number), counts them under `size`, and finds them by has(Key).
empty_nb_set(Set) :- ( var(Set) -> '$table'(Table), '$set'(Table, size, 0), Set = nb_set(Table) ; size_nb_set(Set, 0) ).

size_nb_set(nb_set(Table), Size) :- '$get'(Table, size, Size).

add_nb_set(Item, Set) :- add_nb_set(Item, Set, _).

add_nb_set(Item, nb_set(Table), IsNew) :-
    '$variant_key'(Table, Item, Key),
    (   '$get'(Table, has(Key), _) -> IsNew = false
    ;   IsNew = true, '$increment'(Table, size, Place), '$set'(Table, has(Key), true), '$set'(Table, place(Place), Item)
    ).

nb_set_to_list(nb_set(Table), List) :-
    '$get'(Table, size, Size), '$findall'(Item, ( between(1, Size, Place), '$get'(Table, place(Place), Item) ), Items),
    sort(Items, List).

gen_nb_set(Set, Item) :- nb_set_to_list(Set, Items), member(Item, Items).

% A table is ht(Size, Tree), with a tree of assoc.pl.
ht_new(Table) :- functor(Table, ht, 2), '$setarg'(1, Table, 0), '$setarg'(2, Table, t).

ht_is_hashtable(Table) :- nonvar(Table), Table = ht(_, _).

ht_size(ht(Size, _), Size).
ht_get(ht(_, Tree), Key, Value) :- get_assoc(Key, Tree, Value).
ht_gen(ht(_, Tree), Key, Value) :- gen_assoc(Key, Tree, Value).
ht_keys(ht(_, Tree), Keys) :- assoc_to_keys(Tree, Keys).

ht_pairs(Table, Pairs) :-
    (   var(Table)
    ->  ht_new(Table), list_to_assoc(Pairs, Tree), length(Pairs, Size), '$setarg'(1, Table, Size), '$setarg'(2, Table, Tree)
    ;   Table = ht(_, Tree), assoc_to_list(Tree, Pairs)
    ).

ht_put(Table, Key, Value) :- ht_put(Table, Key, Value, _, _).
ht_put_new(Table, Key, Value) :- \+ ht_get(Table, Key, _), ht_put(Table, Key, Value).
ht_update(Table, Key, Old, New) :- ht_get(Table, Key, Old), ht_put(Table, Key, New).

ht_put(Table, Key, Value, IfNew, Old) :-
    '$check'(nonvar, Key, ht_put/5), Table = ht(Size, Tree),
    ( get_assoc(Key, Tree, Found) -> Old = Found ; Old = IfNew, Larger is Size + 1, '$setarg'(1, Table, Larger) ),
    put_assoc(Key, Tree, Value, Changed), '$setarg'(2, Table, Changed).

ht_del(Table, Key, Value) :-
    Table = ht(Size, Tree), del_assoc(Key, Tree, Value, Changed), Smaller is Size - 1, '$setarg'(1, Table, Smaller),
    '$setarg'(2, Table, Changed).
