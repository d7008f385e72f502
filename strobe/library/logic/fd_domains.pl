% CLP(FD): the domains of variables. The library is read without CLP(FD)'s operators, so it writes `X in 1..3` as in(X, ..(1, 3)).

'$fd_operators' :-
    op(760, yfx, #<==>), op(750, xfy, #==>), op(750, yfx, #<==), op(740, yfx, #\/), op(730, yfx, #\), op(720, yfx, #/\),
    op(710, fy, #\), op(700, xfx, [#=, #\=, #<, #>, #=<, #>=, in, ins, in_set]), op(450, xfx, ..), op(150, fx, #).

in(Variable, Range) :- '$fd_range'(Range, Domain), '$fd_in'([Variable], Domain).

ins(Variables, Range) :- '$check'(list, Variables, ins/2), '$fd_range'(Range, Domain), '$fd_in'(Variables, Domain).

% Checks that each is an integer or a variable, which from now on can only become one.
'$fd_integers'(Variables, Caller) :- '$check'(list, Variables, Caller), ins(Variables, ..(inf, sup)).

'$fd_range'(Range, Domain) :-
    (   '$fd_pieces'(Range, Pieces, []) -> true
    ;   '$raise'(domain_error(clpfd_domain, Range), in/2)
    ),
    (   Pieces = [_] -> InOrder = Pieces
    ;   partition([Low-_]>>(Low == inf), Pieces, Unbounded, Others), keysort(Others, Sorted), append(Unbounded, Sorted, InOrder)
    ),
    '$fd_domain'(InOrder, Domain).

'$fd_pieces'(Range, Pieces, Rest) :-
    (   var(Range) -> '$raise'(instantiation_error, in/2)
    ;   integer(Range) -> Pieces = [Range-Range|Rest]
    ;   Range = ..(Low, High) -> '$fd_is_bound'(Low, inf), '$fd_is_bound'(High, sup), Pieces = [Low-High|Rest]
    ;   Range = Left \/ Right, '$fd_pieces'(Left, Pieces, Middle), '$fd_pieces'(Right, Middle, Rest)
    ).

'$fd_is_bound'(Bound, Infinity) :- ( var(Bound) -> '$raise'(instantiation_error, in/2) ; integer(Bound) -> true ; Bound == Infinity ).


fd_inf(Variable, Low) :- '$fd_bounds'(Variable, Low, _).
fd_sup(Variable, High) :- '$fd_bounds'(Variable, _, High).
fd_size(Variable, Size) :- '$fd_size'(Variable, Size).
fd_degree(Variable, Degree) :- '$fd_sources'(Variable, Sources), length(Sources, Degree).

fd_dom(Variable, Range) :-
    '$fd_intervals'(Variable, [Low-High|Others]),
    ( Others == [] -> Range = ..(Low, High) ; '$fd_piece'(Low, High, First), '$fd_union'(Others, First, Range) ).

'$fd_piece'(Low, High, Piece) :- ( Low == High -> Piece = Low ; Piece = ..(Low, High) ).

'$fd_union'([], Range, Range).
'$fd_union'([Low-High|Others], Before, Range) :- '$fd_piece'(Low, High, Piece), '$fd_union'(Others, Before \/ Piece, Range).


% The residual goals are the constraints as they were posted, and the domains of the variables that those name.
'$fd_qualified'([], Goals, Goals).
'$fd_qualified'([Source|Sources], [clpfd:Source|Goals], Rest) :- '$fd_qualified'(Sources, Goals, Rest).

'$fd_domain_goals'([], Goals, Goals).
'$fd_domain_goals'([Variable|Variables], Goals, Rest) :-
    (   fd_var(Variable), fd_dom(Variable, Range), ( Range \== ..(inf, sup) ; '$fd_sources'(Variable, []) )
    ->  Goals = [clpfd:in(Variable, Range)|Later]
    ;   Goals = Later
    ),
    '$fd_domain_goals'(Variables, Later, Rest).
