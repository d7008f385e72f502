text(Format, Arguments, Text) :- format(string(Text), Format, Arguments).
printed(Goal, Text) :- with_output_to(string(Text), Goal).
portray(secret(_)) :- write(hidden).

text("~w ~q ~a ~p", ['A', 'A', 'A', 'A'], X) ==> X = "A 'A' A 'A'".
text("~w", hello, X) ==> X = "hello".
text('~s ~s', [`ab`, "cd"], X) ==> X = "ab cd".
text("~w", ["~w"], X) ==> X = "~w".
text("~~ ~i~w~2n", [a, b], X) ==> X = "~ b\n\n".
text("~p", [secret(1)], X) ==> X = "hidden".
text("~k ~W", [1 + 2, 'A', [quoted(true)]], X) ==> X = "+(1,2) 'A'".
text("<~@>", [write(a)], X) ==> X = "<a>".
text("~c~3c~*c", [0'a, 0'b, 2, 0'c], X) ==> X = "abbbcc".

% Numbers
text("~d ~2d ~2d ~D ~2D ~I", [12, 314, -5, 1234567, -1234567, 1000], X) ==> X = "12 3.14 -0.05 1,234,567 -12,345.67 1_000".
text("~f ~2f ~0f ~2f", [1.5, 3.14159, 2.6, 7], X) ==> X = "1.500000 3.14 3 7.00".
text("~1f", [100000000000000000001], X) ==> X = "100000000000000000001.0".
text("~2e ~g", [1234.5, 0.5], X) ==> X = "1.23e+03 0.5".
text("~8r ~16r ~16R", [8, -255, 255], X) ==> X = "10 -ff FF".

% Columns
text("~a~6|~a", [ab, c], X) ==> X = "ab    c".
text("~t~a~6|", [ab], X) ==> X = "    ab".
text("~t~a~t~7|", [ab], X) ==> X = "  ab   ".
text("~`-t~5|", [], X) ==> X = "-----".
text("~`0t~d~3+ ~a~4+|", [7, a], X) ==> X = "007 a  |".
text("~a~2|~a", [long, b], X) ==> X = "longb".
text("a~nb~3|c", [], X) ==> X = "a\nb  c".
printed((write(ab), format("~t~a~5|", [c])), X) ==> X = "ab  c".
printed((write(a), format("~N"), format("~N")), X) ==> X = "a\n".

% Sinks
format(atom(X), "~w", [1]) ==> X = '1'.
format(codes(X, Tail), "a", []) ==> X-Tail = [97|T]-T.
with_output_to(chars(X), (write(a), with_output_to(atom(_), write(b)), write(c))) ==> X = [a, c].
printed((\+ printed((write(a), fail), _), write(b)), X) ==> X = "b".
printed((catch(printed(throw(a), _), a, true), write(b)), X) ==> X = "b".

% Faults
text("~w ~w", [a], _) ==> error format('not enough arguments').
text("~w", [a, b], _) ==> error format('too many arguments').
text("~z", [a], _) ==> error existence_error(format_character, z).
text("a~", [], _) ==> error format('the format ends inside a directive').
text("~a", [_], _) ==> error format_argument_type(a, _).
text("~1r", [1], _) ==> error format('~r needs a radix from 2 to 36').
text(_, [], _) ==> error instantiation_error.
format(nowhere, "a", []) ==> error existence_error(stream, nowhere).
printed(catch(format("a~d", [x]), _, true), X) ==> X = "".
