% Finding and loading source files, where the host has granted files.

[Source|Sources] :- consult([Source|Sources]).

consult(Sources) :- '$load_sources'(Sources, again).
ensure_loaded(Sources) :- '$load_sources'(Sources, once).
use_module(Sources) :- '$load_sources'(Sources, once).
use_module(Source, _) :- '$load_sources'(Source, once).

'$load_sources'(Sources, Often) :-
    '$listed'(Sources, Specs, []), \+ ( member(Spec, Specs), \+ '$load_source'(Spec, Often) ).

'$load_source'(Spec, _) :- \+ ground(Spec), !, '$raise'(instantiation_error, consult/1).
'$load_source'(library(Name), _) :- !, ( '$standard_library'(Name) -> true ; existence_error(source_sink, library(Name)) ).
'$load_source'(Spec, Often) :-
    ( '$query_value'(source, Beside) -> true ; Beside = false ),
    '$source_path'(Spec, Beside, Path),
    ( Often == once, '$get'(loaded(Path), _) -> true ; '$load_file'(Path) ).

% What an earlier load of the file defined is removed first, but for what it loaded in turn. The file's choice of
% double_quotes ends with it.
'$load_file'(Path) :-
    '$source_text'(Path, Text),
    \+ ( '$get'(loaded(Path), Old), member(Indicator, Old), '$unset'(defined_by_file(Indicator)), \+ abolish(Indicator) ),
    '$predicates'(Before), '$flag'(double_quotes, Quotes),
    '$catch'('$consult'(Text, Path, auto), Ball, true),
    '$set'(flag(double_quotes), Quotes),
    '$predicates'(After), sort(Before, Known), sort(After, All), ord_subtract(All, Known, New),
    '$findall'(Own, ( member(Own, New), \+ '$get'(defined_by_file(Own), _), '$set'(defined_by_file(Own), true) ), Defined),
    '$set'(loaded(Path), Defined),
    ( var(Ball) -> true ; throw(Ball) ).

'$source_text'(Path, Text) :- '$scheme'('%read-source-file', [consult, Path], Text).

% Beside is the file that names it, or false.
'$source_path'(Spec, Beside, Path) :-
    '$spec_name'(Spec, Name),
    (   (   string(Beside), \+ sub_atom(Name, 0, 1, _, /), Stem = [Beside, '/../', Name]
        ;   Stem = [Name]
        ),
        member(Extension, [['.pl'], []]),
        append(Stem, Extension, Parts), atomic_list_concat(Parts, Joined), '$normal_path'(Joined, Path),
        '$scheme'('file-exists?', [Path], true)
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

% Other systems' names for parts of this library, which is always loaded.
'$standard_library'(Name) :-
    memberchk(Name, [aggregate, ansi_term, apply, apply_macros, assoc, between, dcg/basics, dcg/high_order, dcgs, debug, dif,
                     error, format, gensym, heaps, listing, lists, main, occurs, option, ordsets, pairs, random, readutil,
                     solution_sequences, sort, statistics, strings, tabling, terms, when, yall]).
