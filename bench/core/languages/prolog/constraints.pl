% Five constraint problems, which SWI-Prolog and Strobe both read as they are.

:- use_module(library(clpfd)).

repeated(Name, Times, Answer) :- forall(between(2, Times, _), once(solve(Name, _))), once(solve(Name, Answer)).

% Arto Inkala's puzzle of 2012.
solve(sudoku, First) :-
    Rows = [[8,_,_,_,_,_,_,_,_], [_,_,3,6,_,_,_,_,_], [_,7,_,_,9,_,2,_,_],
            [_,5,_,_,_,7,_,_,_], [_,_,_,_,4,5,7,_,_], [_,_,_,1,_,_,_,3,_],
            [_,_,1,_,_,_,_,6,8], [_,_,8,5,_,_,_,1,_], [_,9,_,_,_,_,4,_,_]],
    append(Rows, Cells), Cells ins 1..9,
    transpose(Rows, Columns), boxes(Rows, Boxes),
    maplist(all_distinct, Rows), maplist(all_distinct, Columns), maplist(all_distinct, Boxes),
    labeling([ff], Cells),
    Rows = [First|_].
solve(money, Letters) :-
    Letters = [S, E, N, D, M, O, R, Y], Letters ins 0..9, all_different(Letters), S #\= 0, M #\= 0,
    1000 * S + 100 * E + 10 * N + D + 1000 * M + 100 * O + 10 * R + E #= 10000 * M + 1000 * O + 100 * N + 10 * E + Y,
    label(Letters).
solve(queens, Queens) :- length(Queens, 30), Queens ins 1..30, safe(Queens), labeling([ff], Queens).
solve(magic, Cells) :-
    length(Rows, 5), maplist(same_length(Rows), Rows), append(Rows, Cells), Cells ins 1..25, all_different(Cells),
    transpose(Rows, Columns), reverse(Rows, Upturned), diagonal(Rows, 1, Falling), diagonal(Upturned, 1, Rising),
    append([[Falling, Rising], Rows, Columns], Lines), maplist(adds_up_to(65), Lines),
    labeling([ff], Cells).
% Fisher and Thompson's job shop of six jobs and six machines. Each pair of tasks on a machine is put in order, then started.
solve(jobs, End) :-
    findall(Job, job(Job), Jobs), End in 0..100,
    foldl(in_sequence(End), Jobs, Tasks, []), orders(Tasks, Orders, []),
    maplist(arg(2), Tasks, Starts), Starts ins 0..100,
    append([Orders, [End], Starts], Variables), labeling([min(End)], Variables).

boxes([], []).
boxes([[], [], []|Rows], Boxes) :- boxes(Rows, Boxes).
boxes([[A, B, C|Top], [D, E, F|Middle], [G, H, I|Bottom]|Rows], [[A, B, C, D, E, F, G, H, I]|Boxes]) :-
    boxes([Top, Middle, Bottom|Rows], Boxes).

safe([]).
safe([Queen|Others]) :- apart(Others, Queen, 1), safe(Others).

apart([], _, _).
apart([Other|Others], Queen, Distance) :-
    Queen #\= Other, abs(Queen - Other) #\= Distance, Further is Distance + 1, apart(Others, Queen, Further).

diagonal([], _, []).
diagonal([Row|Rows], Place, [Cell|Cells]) :- nth1(Place, Row, Cell), Next is Place + 1, diagonal(Rows, Next, Cells).

adds_up_to(Total, Line) :- sum(Line, #=, Total).

job([2-1, 0-3, 1-6, 3-7, 5-3, 4-6]).
job([1-8, 2-5, 4-10, 5-10, 0-10, 3-4]).
job([2-5, 3-4, 5-8, 0-9, 1-1, 4-7]).
job([1-5, 0-5, 2-5, 3-3, 4-8, 5-9]).
job([2-9, 1-3, 4-5, 5-4, 0-3, 3-1]).
job([1-3, 3-3, 5-9, 0-10, 4-4, 2-1]).

in_sequence(End, Job, Tasks, Rest) :- after(Job, 0, End, Tasks, Rest).

after([], Free, End, Tasks, Tasks) :- Free #=< End.
after([Machine-Length|Steps], Free, End, [task(Machine, Start, Length)|Tasks], Rest) :-
    Start #>= Free, after(Steps, Start + Length, End, Tasks, Rest).

orders([], Orders, Orders).
orders([Task|Tasks], Orders, Rest) :- foldl(order(Task), Tasks, Orders, Later), orders(Tasks, Later, Rest).

order(task(Machine, Start, Length), task(Other, OtherStart, OtherLength), Orders, Rest) :-
    (   Machine == Other
    ->  Orders = [Second|Rest], Second #==> OtherStart + OtherLength #=< Start, #\ Second #==> Start + Length #=< OtherStart
    ;   Orders = Rest
    ).
