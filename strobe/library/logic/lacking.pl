% What other Prologs have and this one lacks, so that an error can say why, or what to use.

'$lacking'(Wanted, Reason) :- '$lacking_group'(Group, Reason), memberchk(Wanted, Group), !.

'$lacking_group'([library(bounds), library(clp/bounds), library('clp/bounds'), library(clpb), library(clpr),
                 library(clpq), library(chr)],
                "the one constraint solver is library(clpfd)").
'$lacking_group'([tnot/1], "there is no well-founded negation; \\+ serves where no recursion passes through it").
'$lacking_group'([reset/3, shift/1, engine_create/_], "there are no delimited continuations or engines").
'$lacking_group'([thread_create/_, concurrent_maplist/_, with_mutex/2, library(thread)], "there are no threads").
'$lacking_group'([b_set_dict/3, nb_set_dict/3], "a dict cannot be changed in place; put_dict/4 makes another").
'$lacking_group'([begin_tests/_, end_tests/1, meta_predicate/1, module/2], "it is a directive, and must stand alone").
'$lacking_group'([trace/0, spy/1], "there is no debugger; proof/2 shows how a goal is proved").
