name_of(Person, Person.name).
older(Person, Person.put(age, Age)) :- Age is Person.age + 1.
town(Person, Town) :- ( Person.get(home/town) = Found -> Town = Found ; Town = Person.get(town, nowhere) ).
adults(People, Names) :- findall(Name, ( member(Person, People), Person.age >= 18, Name = Person.name ), Names).
moved(Person, Town) :- Town = Person.put(home/town, york).home.town.
value(Dict, Key, Value) :- Value = Dict.Key.

p{b: 1, a: X} = p{a: 2, b: Y} ==> X-Y = 2-1.
p{a: 1} = p{a: 1, b: 2} ==> false.
is_dict(p{}, X), \+ is_dict(f(a)) ==> X = p.
format(atom(X), "~q", [p{a: 'A'}]) ==> X = 'p{a:\'A\'}'.
findall(K-V, get_dict(K, _{a: 1, 2: b}, V), L), sort(L, X) ==> X = [2-b, a-1].
get_dict(a, none, _) ==> error type_error(dict, none).
put_dict([c = 1, a-3, w(4)], p{a: 1, b: 2}, X) ==> X = p{a: 3, b: 2, c: 1, w: 4}.
dict_pairs(X, t, [b-1, a-2]) ==> X = t{a: 2, b: 1}.
dict_pairs(_, t, [a-1, a-2]) ==> error duplicate_key(a).
del_dict(a, p{a: 1, b: 2}, _, X) ==> X = p{b: 2}.
_{a: X} :< p{a: 1, b: 2}, \+ _{c: _} :< p{a: 1} ==> X = 1.
_{a: X, c: 3} >:< p{a: 1, b: 2} ==> X = 1.
name_of(p{name: ann}, X) ==> X = ann.
name_of(p{age: 1}, _) ==> error existence_error(key, name, p{age: 1}).
older(p{age: 1}, X) ==> X = p{age: 2}.
maplist(town, [p{home: h{town: ely}}, p{town: rye}, p{}], X) ==> X = [ely, rye, nowhere].
adults([p{name: a, age: 3}, p{name: b, age: 30}], X) ==> X = [b].
moved(p{}, X) ==> X = york.
value(p{a: 1}, a, X) ==> X = 1.
catch(term_to_atom(_, 'p{a: 1, a: 2}'), error(_, _), X = refused) ==> X = refused.
catch(term_to_atom(_, 'p{a}'), error(syntax_error(_), _), X = refused) ==> X = refused.
is_dict(#{a: 1}, X) ==> X = (#).
is_of_type(dict, _{}), must_be(dict, []) ==> error type_error(dict, []).
