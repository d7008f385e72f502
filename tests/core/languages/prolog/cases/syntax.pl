reads(Text, Term) :- term_string(Term, Text).
refused(Text) :- catch(( term_string(_, Text), fail ), error(syntax_error(_), _), true).
written(Term, Text) :- with_output_to(string(Text), writeq(Term)).
written(Term, Options, Text) :- with_output_to(string(Text), write_term(Term, Options)).
printed(Goal, Text) :- with_output_to(string(Text), Goal).

% Tokens
reads("[0'a, 0''', 0' , 0'\\n, 0x1f, 0o17, 0b11, 36'z, 1_000]", X) ==> X = [97, 39, 32, 10, 31, 15, 3, 35, 1000].
reads("[1.5e3, 1e-2, 2r4]", X), Half is 1 rdiv 2, X == [1500.0, 0.01, Half] ==> true.
reads("'\\x41\\\\101\\\\u0041\\\n''\\e'", X), atom_codes(X, Codes) ==> Codes = [65, 65, 65, 39, 27].
reads("a /* b */ + % c\n d", X) ==> X = +(a, d).
reads("f(Été, _, _, Été, été)", X) ==> X = f(A, _, _, A, 'été').
reads("'.'(a, '[]')", X) ==> X = [a].
reads("{a, b}", X) ==> X = '{}'(','(a, b)).
set_prolog_flag(double_quotes, codes), reads('"ab"', X) ==> X = [97, 98].
set_prolog_flag(double_quotes, chars), reads('"ab"', X) ==> X = [a, b].
set_prolog_flag(double_quotes, atom), reads('"ab"', X) ==> X = ab.

% Operators
reads("1 - 2 - 3 * 4 ^ 5 ^ 6", X) ==> X = -(-(1, 2), *(3, ^(4, ^(5, 6)))).
reads("a :- b, c ; d -> e", X) ==> X = ':-'(a, ;(','(b, c), '->'(d, e))).
reads("-1", X), integer(X) ==> true.
reads("- 1", X) ==> X = -(1).
reads("-(1)", X), compound(X) ==> true.
reads("a -1", X) ==> X = -(a, 1).
reads("\\+ (a, b)", X) ==> X = \+(','(a, b)).
reads("\\+(a, b)", X), functor(X, _, N) ==> N = 2.
reads("[-, - = a, f(+)]", X) ==> X = [-, =(-, a), f(+)].
reads("dynamic mod/2", X) ==> X = dynamic(/(mod, 2)).
op(200, xf, !), reads("3 ! + 1", X) ==> X = +(!(3), 1).
op(700, xfx, likes), reads("a likes b", X) ==> X = likes(a, b).
op(0, yfx, mod), refused("a mod b") ==> true.
current_op(P, T, -) ==> P-T in [200-fy, 500-yfx].
op(1201, xfx, a) ==> error domain_error(operator_priority, 1201).
op(200, yfy, a) ==> error domain_error(operator_specifier, yfy).
op(200, xfx, ',') ==> error permission_error(modify, operator, ',').
op(200, xf, +) ==> error permission_error(create, operator, +).
maplist(refused, ["a = b = c", "f(a", "f (a)", "a b", "[a|b|c]", "[a,]", "X(a)", "'a", "'\\z'", "1e999", "a. b"]) ==> true.
refused("a") ==> false.

% Writing
written(['A', 'a b', [], {}, '', a_1, +, ',', '|', ;, '/*', '.', "s\n"], X) ==> X = "['A','a b',[],{},'',a_1,+,',','|',;,'/*','.',\"s\\n\"]".
written([1 - (2 - 3), 1 - 2 - 3, 1 - -1, -(1), -(-(1)), -(-1), -(-(a)), -1 ^ 2], X) ==> X = "[1-(2-3),1-2-3,1- -1,- 1,- - 1,- -1,- -a,-1^2]".
written([a mod b, (a :- b), (a, b), f(:-), (-) - (-), \+ (a, b), {a, b}], X) ==> X = "[a mod b,(a:-b),(a,b),f(:-),(-)-(-),\\+ (a,b),{a,b}]".
written([1.0, 1.0e14, 1.0e15, -1.5e15, 1.0e100, 1.0e-7], X) ==> X = "[1.0,100000000000000.0,1.0e+15,-1.5e+15,1.0e+100,1.0e-7]".
written(1234567890123456.5, X) ==> X = "1234567890123456.5".
written('$VAR'(27), X) ==> X = "B1".
written('$VAR'(1) + 'A', [], X) ==> X = "$VAR(1)+A".
written(1 + 2, [ignore_ops(true)], X) ==> X = "+(1,2)".
written(f(g(h(i))), [max_depth(2)], X) ==> X = "f(g(...))".
written(f(A), [variable_names(['Name' = A])], X) ==> X = "f(Name)".
written(+, [fullstop(true), nl(true)], X) ==> X = "+ .\n".
written(a, [colour(red)], _) ==> error domain_error(write_option, colour(red)).
printed(write_canonical([A, _, A, 'B', 1 + 2]), X) ==> X = "[A,_,A,'B',+(1,2)]".
printed(portray_clause((p(A, _) :- q(A), ( r -> s ; t ))), X) ==> X = "p(A, _) :-\n    q(A),\n    (   r\n    ->  s\n    ;   t\n    ).\n".
printed(println("a", 'B', [1]), X) ==> X = "a B [1]\n".
