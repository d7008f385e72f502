if_(a = a, X = yes, X = no) ==> X = yes.
if_(a = b, X = yes, X = no) ==> X = no.
if_(Y = a, X = yes, X = no), member(Y, [a, b]) ==> Y-X in [a-yes, b-no].
if_(dif(Y, a), X = yes, X = no), member(Y, [a, b]) ==> Y-X in [a-no, b-yes].
if_(( a = b ; a = a, c = c ), X = yes, X = no) ==> X = yes.
if_([_]>>true, true, true) ==> error instantiation_error.
if_(=(maybe), true, true) ==> error type_error(boolean, maybe).
tfilter(=(a), [a, b, a], X) ==> X = [a, a].
tfilter(=(a), [Y], X), member(Y, [a, b]) ==> Y-X in [a-[a], b-[]].
tpartition(dif(a), [a, b], X, Y) ==> X-Y = [b]-[a].
memberd_t(b, [a, b, b], X) ==> X = true.
tmember(=(X), [a, b, a]) ==> X in [a, b].
cond_t(a = a, X = 1, T) ==> X-T = 1-true.
