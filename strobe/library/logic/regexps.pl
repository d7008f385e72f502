% Regular expressions, with the predicates of SWI-Prolog's library(pcre), on the engine that Scheme and Python use.
%
% A compiled one is '$regex'(Source, Groups, Options). Source is in that engine's syntax, and Groups has a Key-Type for
% each group, where Type is unbound unless the group's name ends in one.

re_compile(Pattern, Regex, Options) :- '$compiled_regex'(Pattern, Options, re_compile/3, Regex).

'$compiled_regex'(Pattern, Given, Caller, '$regex'(Source, Groups, Options)) :-
    '$check'(nonvar, Pattern, Caller), '$check'(list(nonvar), Given, Caller),
    (   Pattern = '$regex'(Source, Groups, Own) -> append(Given, Own, Options)
    ;   ( Pattern = Text/Flags -> atom_chars(Flags, Letters) ; Text = Pattern, Letters = [] ),
        '$flag_options'(Letters, Caller, Given, Options),
        '$findall'(Flag, '$inline_flag'(Options, Flag), Inline),
        '$text_as'(Text, codes, codes, Written), '$pattern_codes'(Written, outside, Codes),
        format(string(Source), "(?~s)~s", [Inline, Codes]),
        '$catch'('$scheme'('%regexp-names', [regex, Source], Names), error(host_error(Problem), _),
                 '$bad_pattern'(Problem, Caller)),
        '$group_keys'(Names, 0, Groups)
    ).

'$bad_pattern'(Problem, Caller) :- atom_string(Message, Problem), '$raise'(syntax_error(Message), Caller).

'$flag_options'([], _, Options, Options).
'$flag_options'([Letter|Letters], Caller, Given, [Option|Options]) :-
    (   memberchk(Letter-Option, [i-caseless(true), m-multiline(true), s-dotall(true), x-extended(true), g-global(true),
                                  a-capture_type(atom), r-capture_type(range), t-capture_type(term), n-capture_type(term)])
    ->  '$flag_options'(Letters, Caller, Given, Options)
    ;   '$raise'(existence_error(re_flag, Letter), Caller)
    ).

'$inline_flag'(Options, Flag) :- ( memberchk(ucp(true), Options) -> Flag = 0'u ; Flag = 0'a ).
'$inline_flag'(Options, Flag) :-
    member(Option-Flag, [caseless(true)-0'i, multiline(true)-0'm, dotall(true)-0's, extended(true)-0'x]),
    memberchk(Option, Options).

'$group_keys'([], _, []).
'$group_keys'([Name|Names], Number, [Key-Type|Groups]) :-
    (   \+ string(Name) -> Key = Number
    ;   member(Suffix-Type, ['_S'-string, '_A'-atom, '_I'-term, '_F'-term, '_N'-term, '_T'-term, '_R'-range]),
        atom_concat(Key, Suffix, Name)
    ->  true
    ;   atom_string(Key, Name)
    ),
    Next is Number + 1, '$group_keys'(Names, Next, Groups).

% PCRE's syntax to the engine's. Place is inside or outside a class in brackets.
'$pattern_codes'([], _, []).
'$pattern_codes'([Code|Codes], Place, Pattern) :-
    (   '$respelt'(Code, Codes, Place, Rest, Next, Text) -> append(Text, More, Pattern)
    ;   Pattern = [Code|More], Rest = Codes, Next = Place
    ),
    '$pattern_codes'(Rest, Next, More).

'$respelt'(0'(, [0'?, 0'<, Code|Rest], outside, Rest, outside, [0'(, 0'?, 0'P, 0'<, Code]) :- \+ memberchk(Code, `=!`).
'$respelt'(0'[, Codes, outside, Rest, inside, [0'[|Start]) :- member(Start, [`^]`, `^`, `]`, []]), append(Start, Rest, Codes).
'$respelt'(0'[, [0':|Codes], inside, Rest, inside, Text) :- '$posix_class'(Name, Text), append(Name, [0':, 0']|Rest], Codes).
'$respelt'(0'], Rest, inside, Rest, outside, `]`).
'$respelt'(0'\\, [Letter|Codes], Place, Rest, Place, Text) :-
    ( '$respelt_escape'(Letter, Codes, Place, Rest, Text) -> true ; Text = [0'\\, Letter], Rest = Codes ).

'$respelt_escape'(0'z, Rest, outside, Rest, `\\Z`).
'$respelt_escape'(0'Z, Rest, outside, Rest, `(?=\\n?\\Z)`).
'$respelt_escape'(0'R, Rest, outside, Rest, `(?>\\r\\n|[\\n-\\r\\x85\\u2028\\u2029])`).
'$respelt_escape'(0'h, Rest, outside, Rest, `[ \\t\\xa0]`).
'$respelt_escape'(0'h, Rest, inside, Rest, ` \\t\\xa0`).
'$respelt_escape'(0'e, Rest, _, Rest, `\\x1b`).
'$respelt_escape'(0'p, [0'{, 0'L, 0'}|Rest], outside, Rest, `(?u:[^\\W\\d_])`).
'$respelt_escape'(0'k, [0'<|Codes], outside, Rest, Text) :-
    append(Name, [0'>|Rest], Codes), format(codes(Text), "(?P=~s)", [Name]).
'$respelt_escape'(0'x, [0'{|Codes], _, Rest, Text) :-
    append(Digits, [0'}|Rest], Codes), format(codes(Text), "\\U~`0t~s~10|", [Digits]).
'$respelt_escape'(0'Q, Codes, _, Rest, Text) :-
    ( append(Literal, [0'\\, 0'E|Rest], Codes) -> true ; Literal = Codes, Rest = [] ),
    string_codes(String, Literal), '$scheme'('regexp-quote', [String], Quoted), string_codes(Quoted, Text).

'$posix_class'(`alpha`, `A-Za-z`).      '$posix_class'(`digit`, `0-9`).         '$posix_class'(`alnum`, `0-9A-Za-z`).
'$posix_class'(`upper`, `A-Z`).         '$posix_class'(`lower`, `a-z`).         '$posix_class'(`xdigit`, `0-9A-Fa-f`).
'$posix_class'(`space`, ` \\t-\\r`).    '$posix_class'(`blank`, ` \\t`).        '$posix_class'(`word`, `0-9A-Za-z_`).
'$posix_class'(`graph`, `!-~`).         '$posix_class'(`print`, ` -~`).         '$posix_class'(`ascii`, `\\x00-\\x7f`).
'$posix_class'(`punct`, `!-/:-@\\[-\`{-~`).                                     '$posix_class'(`cntrl`, `\\x00-\\x1f\\x7f`).

% Matching. A match is a list of each group's Start-End or `none`. matcher.pxi has the bits of the ways to match.

'$first_match'('$regex'(Source, _, Options), String, Match) :-
    option(start(From), Options, 0), ( memberchk(anchored(true), Options) -> How = 1 ; How = 0 ),
    '$regex_search'(Source, String, From, How, Match).

'$all_matches'(Regex, String, Matches) :-
    ( '$first_match'(Regex, String, Match) -> '$matches_from'(Match, Regex, String, Matches) ; Matches = [] ).

'$matches_from'(Match, Regex, String, [Match|Matches]) :-
    Match = [Start-End|_], Regex = '$regex'(Source, _, _), ( Start =:= End -> How = 4 ; How = 0 ),
    ( '$regex_search'(Source, String, End, How, Next) -> '$matches_from'(Next, Regex, String, Matches) ; Matches = [] ).

re_match(Pattern, Text) :- re_match(Pattern, Text, []).
re_match(Pattern, Text, Options) :-
    '$compiled_regex'(Pattern, Options, re_match/3, Regex), text_to_string(Text, String), '$first_match'(Regex, String, _).

re_matchsub(Pattern, Text, Dict) :- re_matchsub(Pattern, Text, Dict, []).
re_matchsub(Pattern, Text, Dict, Options) :-
    '$compiled_regex'(Pattern, Options, re_matchsub/4, Regex), text_to_string(Text, String),
    '$first_match'(Regex, String, Match), '$match_dict'(Regex, String, Match, Dict).

re_foldl(Goal, Pattern, Text, Before, Result, Options) :-
    '$compiled_regex'(Pattern, Options, re_foldl/6, Regex), text_to_string(Text, String),
    '$all_matches'(Regex, String, Matches),
    '$fold_matches'(Matches, Goal, Regex, String, Before, Result).

'$fold_matches'([], _, _, _, Result, Result).
'$fold_matches'([Match|Matches], Goal, Regex, String, Before, Result) :-
    '$match_dict'(Regex, String, Match, Dict), once(call(Goal, Dict, Before, After)),
    '$fold_matches'(Matches, Goal, Regex, String, After, Result).

'$match_dict'(Regex, String, Match, Dict) :-
    Regex = '$regex'(_, Groups, _), '$captures'(Match, Groups, Regex, String, Pairs), dict_pairs(Made, re_match, Pairs),
    Dict = Made.

% The groups after the last that took part are left out, and any other that took no part is empty.
'$captures'(Spans, Groups, Regex, String, Pairs) :-
    (   memberchk(_-_, Spans)
    ->  Spans = [Span|Later], Groups = [Key-Own|Others], ( var(Own) -> '$capture_type'(Regex, Type) ; Type = Own ),
        '$capture'(Type, Span, String, Value), Pairs = [Key-Value|Rest], '$captures'(Later, Others, Regex, String, Rest)
    ;   Pairs = []
    ).

'$capture_type'('$regex'(_, _, Options), Type) :-
    option(capture_type(Type), Options, string), must_be(oneof([string, atom, range, term]), Type).

'$capture'(Type, Span, String, Value) :-
    ( Span = Start-End -> Length is End - Start ; Start = 0, Length = 0 ),
    (   Type == range -> Value = Start-Length
    ;   Type \== term -> '$slice'(String, Start, Length, Type, Value)
    ;   Length =:= 0 -> Value = ''
    ;   '$slice'(String, Start, Length, string, Text), term_string(Value, Text)
    ).

% Gives what is between the matches and the matches, in turn.
re_split(Pattern, Text, Parts) :- re_split(Pattern, Text, Parts, []).
re_split(Pattern, Text, Parts, Options) :-
    '$compiled_regex'(Pattern, Options, re_split/4, Regex), text_to_string(Text, String),
    '$all_matches'(Regex, String, Matches),
    '$capture_type'(Regex, Type), '$split_parts'(Matches, 0, Type, String, Made), Parts = Made.

'$split_parts'(Matches, From, Type, String, [Between|Parts]) :-
    (   Matches = [[Start-End|_]|Later]
    ->  Parts = [Matched|Rest], '$capture'(Type, Start-End, String, Matched), '$split_parts'(Later, End, Type, String, Rest)
    ;   '$text_length'(String, Start), Parts = []
    ),
    ( Type == term -> '$capture'(atom, From-Start, String, Between) ; '$capture'(Type, From-Start, String, Between) ).

re_replace(Pattern, With, Text, Result) :- re_replace(Pattern, With, Text, Result, []).
re_replace(Pattern, With, Text, Result, Given) :-
    '$compiled_regex'(Pattern, Given, re_replace/5, Regex), Regex = '$regex'(_, Groups, Options), text_to_string(Text, String),
    '$text_as'(With, codes, codes, Codes), '$template'(Codes, Groups, Template),
    (   memberchk(global(true), Options) -> '$all_matches'(Regex, String, Matches)
    ;   '$first_match'(Regex, String, Match) -> Matches = [Match]
    ;   Matches = []
    ),
    '$replaced_parts'(Matches, 0, Template, String, Parts),
    ( memberchk(capture_type(atom), Options) -> '$join'(Parts, '', atom, Result) ; '$join'(Parts, '', string, Result) ).

% A template has characters, and the place of each group that $1, \1, $name or ${name} stands for.
'$template'([], _, []).
'$template'([Code|Codes], Groups, [Item|Items]) :-
    (   memberchk(Code, `$\\`), Codes = [Code|Rest] -> char_code(Item, Code)
    ;   memberchk(Code, `$\\`), '$group_reference'(Codes, Key, Rest)
    ->  (   ( integer(Key) -> nth0(Key, Groups, _), Item = Key ; nth0(Item, Groups, Key-_) ) -> true
        ;   '$raise'(existence_error(key, Key), re_replace/5)
        )
    ;   char_code(Item, Code), Rest = Codes
    ),
    '$template'(Rest, Groups, Items).

'$group_reference'(Codes, Key, Rest) :-
    (   Codes = [0'{|Inside] -> append(Name, [0'}|Rest], Inside)
    ;   digits(Name, Codes, Rest), Name \== [] -> true
    ;   '$word_codes'(Codes, Name, Rest), Name \== []
    ),
    name(Key, Name).

'$replaced_parts'([], From, _, String, [Last]) :- '$text_length'(String, End), '$capture'(string, From-End, String, Last).
'$replaced_parts'([Match|Matches], From, Template, String, [Before|Parts]) :-
    Match = [Start-End|_], '$capture'(string, From-Start, String, Before),
    '$filled_template'(Template, Match, String, Parts, Rest), '$replaced_parts'(Matches, End, Template, String, Rest).

'$filled_template'([], _, _, Rest, Rest).
'$filled_template'([Item|Items], Match, String, [Part|Parts], Rest) :-
    ( integer(Item) -> nth0(Item, Match, Span), '$capture'(string, Span, String, Part) ; Part = Item ),
    '$filled_template'(Items, Match, String, Parts, Rest).
