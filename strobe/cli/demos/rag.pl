// Retrieval ranks the records by how near their meaning is to the query's.

remember([]).
remember([?Text | ?Rest]) :-
    ?Meaning is Vectordb(?Text),
    assertz(record(?Meaning, ?Text)),
    remember(?Rest).

retrieve(?Query, ?Texts) :-
    ?Meaning is Vectordb(?Query),
    findall(?Text, nearest(2, record(?Meaning, ?Text), ?Score), ?Texts).

request(?Query, ?Request) :-
    retrieve(?Query, ?Texts),
    ?Request is "Informations pertinentes : " + ?Texts + "\n" + ?Query.

rag_query(?Query, ?Response) :-
    request(?Query, ?Request),
    prompt(?Request, ?Response).
