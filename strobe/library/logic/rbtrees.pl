% The predicates of other systems' library(rbtrees), on the balanced trees of assoc.pl.

rb_new(t).
rb_empty(t).

is_rbtree(Tree) :- is_assoc(Tree).

rb_lookup(Key, Value, Tree) :- get_assoc(Key, Tree, Value).
rb_in(Key, Value, Tree) :- gen_assoc(Key, Tree, Value).

rb_insert(Tree, Key, Value, Changed) :- put_assoc(Key, Tree, Value, Changed).
rb_insert_new(Tree, Key, Value, Changed) :- \+ get_assoc(Key, Tree, _), put_assoc(Key, Tree, Value, Changed).

rb_update(Tree, Key, New, Changed) :- get_assoc(Key, Tree, _, Changed, New).
rb_update(Tree, Key, Old, New, Changed) :- get_assoc(Key, Tree, Old, Changed, New).
rb_apply(Tree, Key, Goal, Changed) :- get_assoc(Key, Tree, Old), call(Goal, Old, New), put_assoc(Key, Tree, New, Changed).

rb_delete(Tree, Key, Changed) :- del_assoc(Key, Tree, _, Changed).
rb_delete(Tree, Key, Value, Changed) :- del_assoc(Key, Tree, Value, Changed).
rb_del_min(Tree, Key, Value, Changed) :- del_min_assoc(Tree, Key, Value, Changed).
rb_del_max(Tree, Key, Value, Changed) :- del_max_assoc(Tree, Key, Value, Changed).

rb_min(Tree, Key, Value) :- min_assoc(Tree, Key, Value).
rb_max(Tree, Key, Value) :- max_assoc(Tree, Key, Value).

rb_next(Tree, Key, Next, Value) :- get_assoc(Key, Tree, _), '$nearest_key'(Tree, >, Key, none, Next-Value).
rb_previous(Tree, Key, Previous, Value) :- get_assoc(Key, Tree, _), '$nearest_key'(Tree, <, Key, none, Previous-Value).

'$nearest_key'(t, _, _, Nearest, Nearest).
'$nearest_key'(t(Here, Held, _, Left, Right), Side, Key, Before, Nearest) :-
    ( Side == (>) -> Nearer = Left, Further = Right ; Nearer = Right, Further = Left ),
    (   compare(Side, Here, Key) -> '$nearest_key'(Nearer, Side, Key, Here-Held, Nearest)
    ;   '$nearest_key'(Further, Side, Key, Before, Nearest)
    ).

rb_visit(Tree, Pairs) :- assoc_to_list(Tree, Pairs).
rb_keys(Tree, Keys) :- assoc_to_keys(Tree, Keys).
rb_size(Tree, Size) :- assoc_to_list(Tree, Pairs), length(Pairs, Size).

rb_map(Tree, Goal) :- map_assoc(Goal, Tree).
rb_map(Tree, Goal, Mapped) :- map_assoc(Goal, Tree, Mapped).
rb_fold(Goal, Tree, Before, Result) :- assoc_to_list(Tree, Pairs), foldl(Goal, Pairs, Before, Result).

list_to_rbtree(Pairs, Tree) :-
    '$check'(list(pair), Pairs, list_to_rbtree/2), sort(1, @<, Pairs, Sorted), list_to_assoc(Sorted, Tree).
ord_list_to_rbtree(Pairs, Tree) :- list_to_assoc(Pairs, Tree).
