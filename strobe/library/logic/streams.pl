% Streams, on Scheme's ports, so a program reaches only the files that the host has granted.
%
% A stream is '$stream'(Number). The environment keeps stream(Number) as stream(Port, Direction, Type, Properties),
% and alias(Name), `input` and `output` as numbers. The first three streams are whatever Scheme's current ports are.

:- sealed([open/3, open/4, close/1, close/2, current_input/1, current_output/1, set_input/1, set_output/1,
           flush_output/0, flush_output/1, stream_property/2, set_stream_position/2]).

'$standard_stream'(0, user_input, 'current-input-port', input, [mode(read), eof_action(reset)]).
'$standard_stream'(1, user_output, 'current-output-port', output, [mode(append)]).
'$standard_stream'(2, user_error, 'current-error-port', output, [mode(append)]).

'$stream_record'(Number, Record) :-
    (   '$standard_stream'(Number, Alias, Parameter, Direction, Properties)
    ->  '$scheme'(Parameter, [], Port), Record = stream(Port, Direction, text, [alias(Alias)|Properties])
    ;   '$get'(stream(Number), Record)
    ).

'$is_stream_term'(Term) :- nonvar(Term), Term = '$stream'(Number), integer(Number).

'$find_stream'(Stream, Number) :-
    (   '$is_stream_term'(Stream)
    ->  Stream = '$stream'(Number), ( between(0, 2, Number) -> true ; '$get'(stream(Number), _) )
    ;   Stream == current_input -> '$current_stream'(input, Number)
    ;   Stream == current_output -> '$current_stream'(output, Number)
    ;   atom(Stream), ( '$standard_stream'(Number, Stream, _, _, _) -> true ; '$get'(alias(Stream), Number) )
    ).

'$stream_number'(Stream, Caller, Number) :-
    (   '$find_stream'(Stream, Number) -> true
    ;   ( atom(Stream) ; '$is_stream_term'(Stream) ) -> '$raise'(existence_error(stream, Stream), Caller)
    ;   '$check'(nonvar, Stream, Caller), '$raise'(domain_error(stream_or_alias, Stream), Caller)
    ).

% Type may be unbound.
'$stream_port'(Stream, Direction, Type, Caller, Number, Port) :-
    '$stream_number'(Stream, Caller, Number),
    '$stream_record'(Number, stream(Port, Way, Holds, _)),
    (   Way \== Direction -> '$refuse_stream'(Direction, stream, Stream, Caller)
    ;   Holds = Type -> true
    ;   atom_concat(Holds, '_stream', Kind), '$refuse_stream'(Direction, Kind, Stream, Caller)
    ).

'$refuse_stream'(Direction, Kind, Stream, Caller) :-
    (   ( Stream == current_input ; Stream == current_output ) -> '$find_stream'(Stream, Number), Culprit = '$stream'(Number)
    ;   Culprit = Stream
    ),
    '$raise'(permission_error(Direction, Kind, Culprit), Caller).

'$current_stream'(Direction, Number) :-
    ( '$get'(Direction, Found) -> Number = Found ; Direction == input -> Number = 0 ; Number = 1 ).

current_input(Stream) :- '$is_current'(input, Stream, current_input/1).
current_output(Stream) :- '$is_current'(output, Stream, current_output/1).

'$is_current'(Direction, Stream, Caller) :-
    (   var(Stream) -> Stream = '$stream'(Number)
    ;   '$find_stream'(Stream, Number) -> true
    ;   '$raise'(domain_error(stream, Stream), Caller)
    ),
    '$current_stream'(Direction, Number).

set_input(Stream) :- '$stream_port'(Stream, input, _, set_input/1, Number, _), '$set'(input, Number).
set_output(Stream) :- '$stream_port'(Stream, output, _, set_output/1, Number, _), '$set'(output, Number).

flush_output :- flush_output(current_output).
flush_output(Stream) :- '$stream_port'(Stream, output, _, flush_output/1, _, Port), '$scheme'('flush-output-port', [Port], _).
ttyflush :- flush_output(user_output).

% Opening and closing

'$open_streams'(Numbers) :- ( '$get'(streams, Found) -> Numbers = Found ; Numbers = [] ).

'$add_stream'(Record, Number) :-
    ( '$get'(last_stream, Last) -> Number is Last + 1 ; Number = 3 ),
    '$open_streams'(Open),
    '$set'(last_stream, Number), '$set'(streams, [Number|Open]), '$set'(stream(Number), Record),
    Record = stream(_, _, _, Properties),
    \+ ( member(alias(Alias), Properties), '$set'(alias(Alias), Number), fail ).

'$forget_stream'(Number) :-
    (   '$get'(stream(Number), stream(_, Direction, _, Properties))
    ->  \+ ( member(alias(Alias), Properties), '$unset'(alias(Alias)), fail ),
        ( '$get'(Direction, Number) -> '$unset'(Direction) ; true ),
        '$open_streams'(Open), selectchk(Number, Open, Others), '$set'(streams, Others),
        '$unset'(stream(Number)), '$unset'(column(Number)), '$unset'(past_end(Number))
    ;   true
    ).

open(File, Mode, Stream) :- open(File, Mode, Stream, []).

open(File, Mode, Stream, Options) :-
    '$check'(nonvar, File, open/4), '$check'(atom, Mode, open/4), '$check'(list(nonvar), Options, open/4),
    '$check'(var, Stream, open/4),
    ( ( atom(File) ; string(File) ) -> '$atomic_as'(File, string, Name) ; '$raise'(domain_error(source_sink, File), open/4) ),
    ( memberchk(Mode, [read, write, append]) -> true ; '$raise'(domain_error(io_mode, Mode), open/4) ),
    \+ ( member(Option, Options), '$check_open_option'(Option), fail ),
    ( memberchk(type(Type), Options) -> true ; Type = text ),
    ( memberchk(eof_action(Action), Options) -> true ; Action = eof_code ),
    '$catch'('$open_port'(Mode, Type, Name, Port), error(host_error(Reason), _), '$cannot_open'(File, Name, Reason)),
    '$findall'(alias(Alias), member(alias(Alias), Options), Aliases),
    ( Mode == read -> Direction = input ; Direction = output ),
    '$add_stream'(stream(Port, Direction, Type, [file_name(File), mode(Mode), eof_action(Action)|Aliases]), Number),
    Stream = '$stream'(Number).

'$check_open_option'(Option) :-
    (   \+ ground(Option) -> '$raise'(instantiation_error, open/4)
    ;   ( Option = alias(Alias), '$find_stream'(Alias, _) ; Option = reposition(true) )
    ->  '$raise'(permission_error(open, source_sink, Option), open/4)
    ;   Option = alias(Alias), atom(Alias) -> true
    ;   memberchk(Option, [type(text), type(binary), reposition(false), eof_action(error), eof_action(eof_code),
                           eof_action(reset), encoding(utf8), encoding('UTF-8'), encoding(text), encoding(ascii), bom(_),
                           buffer(_), close_on_abort(_), access(_)]) -> true
    ;   '$raise'(domain_error(stream_option, Option), open/4)
    ).

'$open_port'(read, text, Name, Port) :- !, '$scheme'('%open-input-file', [open, Name], Port).
'$open_port'(read, binary, Name, Port) :- !, '$scheme'('open-binary-input-file', [Name], Port).
'$open_port'(Mode, Type, Name, Port) :-
    ( Type == text -> Kind = 'textual-output' ; Kind = 'binary-output' ),
    ( Mode == append -> Appending = [true] ; Appending = [] ),
    '$scheme'('%open-output-file', [open, Name, Kind|Appending], Port).

'$cannot_open'(File, Name, Reason) :-
    (   '$catch'('$scheme'('file-exists?', [Name], false), error(host_error(_), _), fail)
    ->  Formal = existence_error(source_sink, File)
    ;   Formal = permission_error(open, source_sink, File)
    ),
    throw(error(Formal, context(open/4, Reason))).

open_string(Text, Stream) :-
    text_to_string(Text, String), '$scheme'('open-input-string', [String], Port),
    '$add_stream'(stream(Port, input, text, [mode(read), eof_action(eof_code)]), Number),
    Stream = '$stream'(Number).

close(Stream) :- close(Stream, []).

close(Stream, Options) :-
    '$check'(nonvar, Stream, close/2), '$check'(list(nonvar), Options, close/2),
    (   member(Option, Options), Option \== force(true), Option \== force(false)
    ->  '$raise'(domain_error(close_option, Option), close/2)
    ;   '$stream_number'(Stream, close/2, Number)
    ),
    (   '$get'(stream(Number), stream(Port, _, _, _))
    ->  '$forget_stream'(Number),
        '$catch'('$scheme'('close-port', [Port], _), Error, ( memberchk(force(true), Options) -> true ; throw(Error) ))
    ;   true
    ).

exists_file(File) :-
    text_to_string(File, Name), '$scheme'('file-exists?', [Name], true), '$scheme'('%directory?', [exists_file, Name], false).
delete_file(File) :- text_to_string(File, Name), '$scheme'('delete-file', [Name], _).

% The Edinburgh way.
see(Source) :- ( '$find_stream'(Source, _) -> Stream = Source ; open(Source, read, Stream) ), set_input(Stream).
tell(Sink) :- ( '$find_stream'(Sink, _) -> Stream = Sink ; open(Sink, write, Stream) ), set_output(Stream).
seeing(Stream) :- current_input(Stream).
telling(Stream) :- current_output(Stream).
seen :- close(current_input).
told :- close(current_output).

% Properties

is_stream(Stream) :- '$find_stream'(Stream, _).

stream_property(Stream, Property) :-
    (   nonvar(Property),
        \+ memberchk(Property, [file_name(_), mode(_), input, output, alias(_), position(_), end_of_stream(_),
                                eof_action(_), reposition(_), type(_)])
    ->  '$raise'(domain_error(stream_property, Property), stream_property/2)
    ;   var(Stream) -> '$open_streams'(Newest), reverse(Newest, Open), member(Number, [0, 1, 2|Open]), Stream = '$stream'(Number)
    ;   '$find_stream'(Stream, Number) -> true
    ;   '$raise'(domain_error(stream, Stream), stream_property/2)
    ),
    '$stream_record'(Number, stream(Port, Direction, Type, Properties)),
    (   member(Property, [Direction, type(Type), reposition(false)|Properties])
    ;   Property = end_of_stream(Where), Direction == input, '$stream_end'(Number, Type, Port, Where)
    ).

% To look ahead in the standard input might mean to wait.
'$stream_end'(Number, Type, Port, Where) :-
    (   '$get'(past_end(Number), _) -> Where = past
    ;   Number > 0, '$next_unit'(Type, peek, Port, -1) -> Where = at
    ;   Where = not
    ).

set_stream_position(Stream, Position) :-
    '$stream_number'(Stream, set_stream_position/2, _), '$check'(nonvar, Position, set_stream_position/2),
    '$raise'(permission_error(reposition, stream, Stream), set_stream_position/2).
