% Whole files and streams as lists for a grammar, the names of files, and what is known of the sources.

phrase_from_file(Grammar, File) :- phrase_from_file(Grammar, File, []).

phrase_from_file(Grammar, File, Options) :-
    open(File, read, Stream, Options), stream_to_lazy_list(Stream, Codes), close(Stream), phrase(Grammar, Codes).

phrase_from_stream(Grammar, Stream) :- stream_to_lazy_list(Stream, Codes), phrase(Grammar, Codes).

% The list is read at once, since an open file's text is in memory anyway.
stream_to_lazy_list(Stream, Codes) :-
    ( stream_property(Stream, type(binary)) -> '$remaining_bytes'(Stream, Found) ; read_stream_to_codes(Stream, Found) ),
    Codes = Found.

'$remaining_bytes'(Stream, Bytes) :-
    get_byte(Stream, Byte), ( Byte < 0 -> Bytes = [] ; Bytes = [Byte|Rest], '$remaining_bytes'(Stream, Rest) ).

syntax_error(Message, _, _) :- syntax_error(Message).

read_stream_to_codes(Stream, Codes, Tail) :- read_stream_to_codes(Stream, Found), append(Found, Tail, Codes).

% With the line's end, and a tail that is closed at the end of the stream.
read_line_to_codes(Stream, Codes, Tail) :-
    '$codes_before'(Stream, `\n`, Stop, Line), ( Stop < 0 -> Tail = [], Codes = Line ; append(Line, [Stop|Tail], Codes) ).

% The words, numbers and other characters of a line.
readln(Words) :-
    read_line_to_codes(current_input, Line), ( Line == end_of_file -> Words = [Line] ; '$line_words'(Line, Words) ).

'$line_words'(Line, Words) :-
    blanks(Line, Codes),
    (   Codes = [First|More]
    ->  (   digit(First, Codes, _) -> number(Word, Codes, Rest)
        ;   code_type(First, csym) -> '$word_codes'(Codes, Letters, Rest), atom_codes(Word, Letters)
        ;   char_code(Word, First), Rest = More
        ),
        Words = [Word|Later], '$line_words'(Rest, Later)
    ;   Words = []
    ).

'$word_codes'(Codes, Word, Rest) :-
    (   Codes = [Code|More], code_type(Code, csym) -> Word = [Code|Later], '$word_codes'(More, Later, Rest)
    ;   Word = [], Rest = Codes
    ).

read_clause(Stream, Term, Options) :- read_term(Stream, Term, Options).

copy_stream_data(From, To) :- read_string(From, _, Text), write(To, Text).

line_position(Stream, Column) :- '$stream_number'(Stream, line_position/2, Number), '$stream_column'(Number, Column).

% Text is always UTF-8, and is buffered as the host sees fit.
set_stream(Stream, Property) :-
    '$stream_number'(Stream, set_stream/2, Number), '$check'(ground, Property, set_stream/2),
    (   Property = alias(Alias), \+ '$standard_stream'(_, Alias, _, _, _) -> '$set'(alias(Alias), Number)
    ;   memberchk(Property, [encoding(utf8), buffer(_), buffer_size(_), tty(false), newline(posix)]) -> true
    ;   '$raise'(domain_error(stream_property, Property), set_stream/2)
    ).

% Names

file_base_name(Path, Name) :- '$path_steps'(Path, Steps), last(Steps, Name).

file_directory_name(Path, Directory) :-
    '$path_steps'(Path, Steps), reverse(Steps, [_|Reversed]), reverse(Reversed, Before),
    ( Before == [] -> Directory = '.' ; Before == [''] -> Directory = (/) ; atomic_list_concat(Before, /, Directory) ).

'$path_steps'(Path, Steps) :-
    '$text_as'(Path, codes, atom, Whole), ( atom_concat(Bare, /, Whole), Bare \== '' -> true ; Bare = Whole ),
    atomic_list_concat(Steps, /, Bare).

file_name_extension(Base, Extension, Name) :-
    (   var(Name)
    ->  ( ( Extension == '' ; sub_atom(Extension, 0, 1, _, '.') ) -> End = Extension ; atom_concat('.', Extension, End) ),
        ( sub_atom(Base, _, _, 0, End) -> '$atomic_as'(Base, atom, Name) ; atom_concat(Base, End, Name) )
    ;   sub_atom(Name, Before, 1, After, '.'), sub_atom(Name, _, After, 0, Found),
        \+ ( member(Mark, ['.', /]), sub_atom(Found, _, _, _, Mark) )
    ->  sub_atom(Name, 0, Before, _, Base),
        (   var(Extension) -> Extension = Found
        ;   ( '$same_text'(Found, Extension) -> true ; atom_concat('.', Found, Extension) )
        )
    ;   '$atomic_as'(Name, atom, Base), Extension = ''
    ).

is_absolute_file_name(Path) :- sub_atom(Path, 0, 1, _, /).

directory_file_path(Directory, File, Path) :-
    (   ( var(Directory) ; var(File) ) -> file_directory_name(Path, Directory), file_base_name(Path, File)
    ;   ( is_absolute_file_name(File) ; Directory == '.' ) -> '$atomic_as'(File, atom, Path)
    ;   sub_atom(Directory, _, 1, 0, /) -> atom_concat(Directory, File, Path)
    ;   atomic_list_concat([Directory, /, File], Path)
    ).

absolute_file_name(Spec, Path) :- absolute_file_name(Spec, Path, []).

% A relative name is looked for beside the file that is being loaded, if any, and else in the working directory.
absolute_file_name(Spec, Path, Options) :-
    '$spec_name'(Spec, Name),
    ( ( option(relative_to(Base), Options) ; prolog_load_context(directory, Base) ) -> true ; Base = '.' ),
    ( exists_file(Base) -> file_directory_name(Base, Directory) ; Directory = Base ),
    ( option(file_type(prolog), Options) -> Default = [pl, ''] ; Default = [''] ),
    option(extensions(Extensions), Options, Default),
    ( option(file_type(directory), Options) -> Access = exist ; option(access(Access), Options, none) ),
    (   member(Extension, Extensions), file_name_extension(Name, Extension, File),
        directory_file_path(Directory, File, Relative),
        ( memberchk(Access, [read, exist]) -> ( exists_file(Relative) ; exists_directory(Relative) ) ; true )
    ->  '$on_path'('%absolute-path', Relative, absolute_file_name/3, Found), atom_string(Absolute, Found), Path = Absolute
    ;   \+ option(file_errors(fail), Options), '$raise'(existence_error(source_sink, Spec), absolute_file_name/3)
    ).

'$on_path'(Procedure, Path, Name/_, Result) :- text_to_string(Path, Text), '$scheme'(Procedure, [Name, Text], Result).

% Directories

exists_directory(Path) :- '$on_path'('%directory?', Path, exists_directory/1, true).

'$need_directory'(Path, Caller) :- ( exists_directory(Path) -> true ; '$raise'(existence_error(directory, Path), Caller) ).

directory_files(Path, Names) :-
    '$need_directory'(Path, directory_files/2), '$on_path'('%list-directory', Path, directory_files/2, Found),
    '$as_atoms'([".", ".."|Found], Names).

expand_file_name(Pattern, Paths) :-
    (   member(Mark, [*, ?, '[']), sub_atom(Pattern, _, _, _, Mark)
    ->  '$on_path'('%match-files', Pattern, expand_file_name/2, Found)
    ;   Found = [Pattern]
    ),
    '$as_atoms'(Found, Paths).

'$as_atoms'(Texts, Atoms) :- '$findall'(Atom, ( member(Text, Texts), atom_string(Atom, Text) ), Atoms).

working_directory(Old, New) :-
    '$on_path'('%absolute-path', '.', working_directory/2, Path), ( Path == "/" -> Old = (/) ; atom_concat(Path, /, Old) ),
    (   ( New == Old ; New == '' ) -> true
    ;   '$need_directory'(New, working_directory/2), '$on_path'('%change-directory', New, working_directory/2, _)
    ).

% Sources

load_files(Sources) :- consult(Sources).
load_files(Sources, Options) :- ( memberchk(if(When), Options), When \== true -> ensure_loaded(Sources) ; consult(Sources) ).

autoload(Sources) :- use_module(Sources).
autoload(Source, Imports) :- use_module(Source, Imports).
reexport(Sources) :- use_module(Sources).
reexport(Source, Imports) :- use_module(Source, Imports).

exists_source(Spec) :-
    (   subsumes_term(library(_), Spec) -> Spec = library(Name), '$standard_library'(Name)
    ;   ( '$query_value'(source, Beside) -> true ; Beside = false ),
        '$catch'('$source_path'(Spec, Beside, _), error(existence_error(_, _), _), fail)
    ).

source_file(File) :- '$get'(sources, Reversed), reverse(Reversed, Paths), member(Path, Paths),
    '$on_path'('%absolute-path', Path, source_file/1, Absolute), atom_string(File, Absolute).

prolog_load_context(Key, Value) :-
    '$query_value'(source, Path),
    (   Key = module, '$this_module'(Value)
    ;   string(Path), '$on_path'('%absolute-path', Path, prolog_load_context/2, Absolute),
        ( member(Key, [source, file]), atom_string(Value, Absolute) ; Key = directory, file_directory_name(Absolute, Value) )
    ).
