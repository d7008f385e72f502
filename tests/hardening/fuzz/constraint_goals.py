"""The damage of `prolog`, done to goals of CLP(FD), with its words and with bounds at the edges of machine integers."""

from tests.hardening.fuzz import prolog

WORDS = r"""
    X Y Z _ [] [X] [X,Y] [X,X] [X|_] [[X,Y]] 0 1 -1 2 63 64 65 1000 inf sup a 1.5 0..1 inf..sup -64..64 (1..3\/70..sup)
    2305843009213693951 -2305843009213693952 4611686018427387904 9223372036854775807 -9223372036854775808 (10^20)
    (X*Y) (X^Y) (X//Y) (X<<Y) (X>>Y) (X/\Y) abs(X) (-X) min(X,Y) (X#=Y) (X#<Y) (X=Y) #= #\= #< #>= #<==> #\/ label([X])
    all_distinct([X,Y]) circuit([X,Y]) copy_term(X,_,_) fd_dom(X,_) fd_size(X,_) ff bisect min(X)
"""


class Fuzzer(prolog.Fuzzer):
    def __init__(self):
        super().__init__("constraints.pl", WORDS.split())
