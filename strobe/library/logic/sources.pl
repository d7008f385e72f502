% Finding and loading source files, where the host has granted files.

[Source|Sources] :- consult([Source|Sources]).

consult(Sources) :- '$load_sources'(Sources, again).
ensure_loaded(Sources) :- '$load_sources'(Sources, once).
use_module(Sources) :- '$load_sources'(Sources, once).
use_module(Source, Imports) :-
    '$load_sources'(Source, once),
    \+ ( is_list(Imports), member(Indicator as Alias, Imports), \+ '$import_as'(Indicator, Alias) ).

'$import_as'(Indicator, Alias) :-
    '$indicated'(Indicator, Name, Arity, use_module/2), length(Arguments, Arity), Goal =.. [Name|Arguments],
    Head =.. [Alias|Arguments],
    ( ( Alias == Name ; '$predicate'(Alias, Arity, _, _) ) -> true ; '$add'((Head :- Goal)) ).

'$load_sources'(Sources, Often) :-
    '$listed'(Sources, Specs, []), \+ ( member(Spec, Specs), \+ '$load_source'(Spec, Often) ).

'$load_source'(Spec, _) :- \+ ground(Spec), !, '$raise'(instantiation_error, consult/1).
'$load_source'(library(Name), _) :- memberchk(Name, [clpfd, clp/clpfd, clpz]), !, '$fd_operators'.
'$load_source'(library(yall), _) :- !, '$set'(local_parameters, true).
'$load_source'(library(Name), _) :- !, ( '$standard_library'(Name) -> true ; existence_error(source_sink, library(Name)) ).
'$load_source'(Spec, Often) :-
    ( '$query_value'(source, Beside) -> true ; Beside = false ),
    '$source_path'(Spec, Beside, Path),
    ( Often == once, '$get'(loaded(Path), _) -> true ; '$load_file'(Path) ).

% What an earlier load of the file defined is removed first, but for what it loaded in turn. The file's choice of
% double_quotes ends with it. That of the file that `strobe run` was given lasts for the goals, but not for what they load.
'$load_file'(Path) :-
    '$source_text'(Path, Text),
    \+ ( '$get'(loaded(Path), Old), member(Indicator, Old), '$unset'(defined_by_file(Indicator)), \+ abolish(Indicator) ),
    '$predicates'(Before), '$flag'(double_quotes, Quotes),
    ( '$get'(quotes_for_files, Own), \+ '$query_value'(source, _) -> '$set'(flag(double_quotes), Own) ; true ),
    '$begin_file'(Path), '$catch'('$consult'(Text, Path, auto), Ball, true),
    '$set'(flag(double_quotes), Quotes),
    '$predicates'(After), sort(Before, Known), sort(After, All), ord_subtract(All, Known, New),
    '$findall'(Own, ( member(Own, New), \+ '$get'(defined_by_file(Own), _), '$set'(defined_by_file(Own), true) ), Defined),
    '$set'(loaded(Path), Defined),
    ( var(Ball) -> true ; throw(Ball) ).

% The query's value `file` is Path-Serial while a file loads, and the setting file_of(Name, Arity) is that of the load that
% last defined a predicate. Text from the host is no file, and only ever adds.
'$begin_file'(Path) :-
    ( '$get'(loads, Earlier) -> Serial is Earlier + 1 ; Serial = 1 ), '$set'(loads, Serial), '$set_query_value'(file, Path-Serial).

% Before a file's first clause of a static predicate, those from another load are removed.
'$supersede'(Clause) :-
    (   '$query_value'(file, Path-Serial), ( Clause = (Head :- _) -> true ; Head = Clause ), callable(Head),
        functor(Head, Name, Arity), \+ '$get'(file_of(Name, Arity), _-Serial), Head \= _:_, '$this_module'(user)
    ->  (   '$get'(file_of(Name, Arity), Other-_), '$belongs_to_one_file'(Name, Arity)
        ->  functor(Any, Name, Arity), retractall(Any),
            (   Other == Path -> true
            ;   '$tell_user'("warning: ~w redefines ~q from ~w; declare it multifile to keep both~n", [Path, Name/Arity, Other])
            )
        ;   true
        ),
        '$set'(file_of(Name, Arity), Path-Serial)
    ;   true
    ).

'$belongs_to_one_file'(Name, Arity) :-
    '$predicate'(Name, Arity, Flags, _), Flags /\ 1 =:= 0,
    \+ '$get'(multifile(Name, Arity), true), \+ '$get'(private(Name, Arity), _),
    \+ memberchk(Name/Arity, [term_expansion/2, goal_expansion/2, portray/1, message_hook/3, file_search_path/2]).

'$source_text'(Path, Text) :- '$scheme'('%read-source-file', [consult, Path], Text).

% Beside is the file that names it, or false.
'$source_path'(Spec, Beside, Path) :-
    '$spec_name'(Spec, Name),
    (   (   string(Beside), \+ sub_atom(Name, 0, 1, _, /), Stem = [Beside, '/../', Name]
        ;   Stem = [Name]
        ),
        member(Extension, [['.pl'], ['.prolog'], []]),
        append(Stem, Extension, Parts), atomic_list_concat(Parts, Joined), '$normal_path'(Joined, Path),
        exists_file(Path)
    ->  true
    ;   existence_error(source_sink, Spec)
    ).

'$spec_name'(Spec, Name) :-
    (   nonvar(Spec), Spec = Folder/File -> '$spec_name'(Folder, Start), atomic_list_concat([Start, /, File], Name)
    ;   ( string(Spec) ; atom(Spec) ) -> atom_string(Name, Spec)
    ;   must_be(nonvar, Spec), domain_error(source_sink, Spec)
    ).

% Without the steps . and .., so that a file has one name.
'$normal_path'(Written, Path) :-
    atomic_list_concat(Steps, /, Written), '$normal_steps'(Steps, [], Kept), atomic_list_concat(Kept, /, Joined),
    atom_string(Joined, Path).

'$normal_steps'([], Reversed, Steps) :- reverse(Reversed, Steps).
'$normal_steps'([Step|More], Reversed, Steps) :-
    (   Step == '.' -> '$normal_steps'(More, Reversed, Steps)
    ;   Step == '..', Reversed = [Last|Earlier], Last \== '..', Last \== '' -> '$normal_steps'(More, Earlier, Steps)
    ;   '$normal_steps'(More, [Step|Reversed], Steps)
    ).

% Other systems' names for parts of this library, all of which can be called without them.
'$standard_library'(Name) :-
    memberchk(Name, [aggregate, ansi_term, apply, apply_macros, arithmetic, assoc, backcomp, between, charsio, codesio,
                     crypto, csv, ctypes, date, dcg/basics, dcg/high_order, dcgs, debug, dicts, dif, edinburgh, error,
                     filesex, format, gensym, hashtable, heaps, listing, lists, main, md5, nb_set, occurs, option, ordsets,
                     pairs, pcre, pio, plunit, prolog_code, prolog_stack, pure_input, quintus, random, rbtrees, readutil,
                     reif, solution_sequences, sort, statistics, strings, system, tabling, terms, time, ugraphs, utf8,
                     varnumbers, when, writef, yall]).
