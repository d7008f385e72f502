groups(Pattern, Text, Options, Pairs) :- re_matchsub(Pattern, Text, Dict, Options), dict_pairs(Dict, _, Pairs).
collect(Match, Before, [Text|Before]) :- get_dict(0, Match, Text).
year(Text, Year) :- re_matchsub("(?<year_I>\\d{4})", Text, Match, []), Year = Match.year.

re_match("^a.c$", abc) ==> true.
re_match("A", "a") ==> false.
re_match("A"/i, a), re_match("A", a, [caseless(true)]) ==> true.
re_match("a", "ba", [anchored(true)]) ==> false.
re_match("^b$"/m, "a\nb"), re_match("a.b"/s, "a\nb"), re_match("a b # c"/x, ab) ==> true.
re_match("\\w", "é") ==> false.
re_match("\\w", "é", [ucp(true)]), re_match("^\\p{L}+$", "été") ==> true.
re_match("^[[:upper:]][[:alpha:][:digit:]]+[[:punct:]]\\z", "Ab1]") ==> true.
re_match("^[^]a]\\Q.*\\E\\x{41}\\h\\R$", "b.*A \r\n") ==> true.
re_match("(?<=a)b(?<!c)(?<twice>c)\\k<twice>", abcc) ==> true.
re_match("a\\z", "a\n") ==> false.
re_match("a\\Z", "a\n") ==> true.
catch(re_match("(", a), error(syntax_error(_), _), X = refused) ==> X = refused.
re_compile("b+", R, []), re_match(R, abba), \+ re_match(R, aa) ==> true.
groups("(?<y_I>\\d+)-(?<m>\\d+)(x)?(\\w)?(y)?", "a 12-13b", [], X) ==> X = [0-"12-13b", 3-"", 4-"b", m-"13", y-12].
groups("(a)", "ba", [capture_type(range)], X) ==> X = [0-(1-1), 1-(1-1)].
groups("(?<n_A>a)(?<t_T>f\\(x\\))", "af(x)", [], X) ==> X = [0-"af(x)", n-a, t-f(x)].
groups("a.", "a1a2", [start(1)], X) ==> X = [0-"a2"].
year("in 1972 at Marseille", X) ==> X = 1972.
re_foldl(collect, "\\d+", "1 a 22 b 333", [], X, []) ==> X = ["333", "22", "1"].
re_split("a+", "baacaa", X) ==> X = ["b", "aa", "c", "aa", ""].
re_split("\\d+"/n, "b12c", X) ==> X = [b, 12, c].
re_split("a", "", X) ==> X = [""].
re_replace("a+", "[$0]", "baacaa", X) ==> X = "b[aa]caa".
re_replace("(\\w)=(\\w)"/g, "$2=\\1$$", "a=1 b=2", X) ==> X = "1=a$ 2=b$".
re_replace("(?<x>a)"/ga, "${x}$x", banana, X) ==> X = baanaanaa.
re_replace("x", "y", "abc", X) ==> X = "abc".
