% What other Prologs have and this one lacks, so that an error can say why, or what to use.

'$lacking'(Wanted, Reason) :- '$lacking_group'(Group, Reason), memberchk(Wanted, Group), !.

'$lacking_group'([library(clpb), library(clpr), library(clpq), library(chr)], "the one constraint solver is library(clpfd)").
'$lacking_group'([assert/2, asserta/2, assertz/2, clause/3, erase/1, recorda/_, recordz/_, recorded/_],
                "there are no clause references and no recorded database; use assertz/1 and retract/1").
'$lacking_group'([call_with_time_limit/2, call_with_depth_limit/3, call_with_inference_limit/3, library(time)],
                "only the host sets limits").
'$lacking_group'([tnot/1], "there is no well-founded negation; \\+ serves where no recursion passes through it").
'$lacking_group'([reset/3, shift/1, engine_create/_], "there are no delimited continuations or engines").
'$lacking_group'([thread_create/_, concurrent_maplist/_, with_mutex/2, library(thread)], "there are no threads").
'$lacking_group'([get_dict/3, put_dict/_, dict_pairs/3, is_dict/_, library(dicts)], "there are no dicts; use library(assoc)").
'$lacking_group'([rb_new/1, rb_empty/1, list_to_rbtree/2, library(rbtrees)], "library(assoc) has balanced trees").
'$lacking_group'([begin_tests/_, run_tests/_, library(plunit)], "there is no test framework; assertion/1 checks a goal").
'$lacking_group'([trace/0, notrace/0, spy/1], "there is no debugger; proof/2 shows how a goal is proved").
'$lacking_group'([get0/_, get/1, put/1], "use ISO's get_code/1 and put_code/1").
'$lacking_group'([writef/_, write_ln/1, display/1, sformat/_], "use format/2 or writeln/1").
