# Prolog as Scheme sees it: terms as data, and queries, which a primitive runs until they next stop.
#
# A query is a box that holds a PROOF, which is where it stopped. `%prove` returns to the machine for each poll and is
# called again, so a proof shares the turn's collector, fuel and time slices, and calls Scheme only by yielding.

cdef enum:
    PROOF_GOALS = 1             # up to the clock, these are as in `Prover`
    PROOF_CHOICE = 2
    PROOF_TRAIL = 3
    PROOF_GOAL = 4
    PROOF_VARIABLE = 5
    PROOF_CLOCK = 6
    PROOF_RESUMPTION = 7
    # Flags on the resumption.
    WATCHES_CUTS = 8
    ASSIGNS = 16
    WATCHES_CLOCK = 32
    RESUMPTION_BITS = 7
    CLOCK_INTERVAL = 100_000    # of fuel


cdef inline void need_logic_library(Machine* vm) noexcept nogil:
    if unlikely(library_relations == FALSE):
        in_python(vm, import_logic_library, NULL, 0)

cdef Value import_logic_library(Machine* _, Value* __, int ___) except -1:
    # The import's lock makes other threads wait.
    __import__("strobe.logic_library")
    return UNSPECIFIED

cdef Value stopped_proof(Machine* vm) noexcept nogil:
    cdef Value* cell = new_object(vm, PROOF, PROOF_RESUMPTION)
    copy_words(cell + PROOF_GOALS, &vm.prover.goals, PROOF_CLOCK)
    cell[PROOF_RESUMPTION] = fixnum(vm.prover.resumption | WATCHES_CUTS * vm.prover.watches_cuts
                                    | ASSIGNS * vm.prover.assigns | WATCHES_CLOCK * vm.prover.watches_clock)
    return object_at(cell)

cdef Value make_query(Machine* vm, Value* args, int64_t _) noexcept nogil:
    need_logic_library(vm)
    vm.prover.goals = vm.prover.choice = vm.prover.trail = NIL
    vm.prover.clock, vm.prover.watches_cuts, vm.prover.assigns = FIRST_STAMP, False, False
    vm.prover.own_variable, vm.prover.watches_clock = new_var(vm), False
    pause_at(vm, AT_LIBRARY_CALL, copy_term(vm, args[0], IMPORTING))
    return make1(vm, BOX, stopped_proof(vm))

cdef void take_up(Machine* vm, Value query, Value answer) noexcept nogil:
    cdef Value proof = load(vm, slots(query), CONTENT) if has_kind(query, BOX) else FALSE
    if not has_kind(proof, PROOF):
        wrong_type(vm, "a query", query)
    copy_words(&vm.prover.goals, slots(proof) + PROOF_GOALS, PROOF_CLOCK)
    cdef int64_t resumption = integer_of(slots(proof)[PROOF_RESUMPTION])
    vm.prover.resumption, vm.prover.watches_cuts = resumption & RESUMPTION_BITS, resumption & WATCHES_CUTS != 0
    vm.prover.assigns, vm.prover.watches_clock = resumption & ASSIGNS != 0, resumption & WATCHES_CLOCK != 0
    if unlikely(is_interrupted(vm)):    # as a new machine seems to be
        end_interruption(vm)
    vm.prover.ball, vm.prover.builtin, vm.prover.cleanups = UNBOUND, NULL, NIL
    return_to(vm, vm.prover.choice)
    if vm.prover.resumption == AT_YIELD and unlikely(is_term(vm.prover.goal, atoms.taken_back, 2)):
        vm.prover.goal = redo_changes(vm, vm.prover.goal)
    if vm.prover.resumption == AT_YIELD and answer == UNBOUND:
        pause_at(vm, AT_RETURN, NIL)
    elif vm.prover.resumption == AT_YIELD:
        pause_at(vm, AT_LIBRARY_CALL, term2(vm, atoms.equals, vm.prover.goal, copy_term(vm, answer, IMPORTING)))
    elif answer != UNBOUND:
        fail(vm, "the query is waiting for no answer:", answer)

cdef Value as_ball(Machine* vm, Value raised) noexcept nogil:
    if not has_kind(raised, CONDITION):
        return copy_term(vm, raised, RENAMING)
    cdef Value message = copy_term(vm, slots(raised)[CONDITION_MESSAGE], IMPORTING)
    return term2(vm, atom(vm, "error"), term1(vm, atom(vm, "host_error"), message), raised)

cdef Value as_condition(Machine* vm, Value ball) noexcept nogil:
    if arity_of(ball) == 2 and has_kind(arguments_of(ball)[1], CONDITION):
        return arguments_of(ball)[1]
    cdef Value irritants = list1(vm, copy_term(vm, ball, EXPORTING))
    start_message(vm, FALSE, "uncaught exception: ")
    put_term(vm, ball, True)
    return make_condition(vm, LOGIC_ERROR, text_as_string(vm), irritants, current_place(vm))

cdef Value raise_logic_error(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%logic-error read? message ball place), the place being #f or (file text offset)."""
    cdef Place place = current_place(vm)
    if args[3] != FALSE and expect_list(vm, args[3]) == 3:
        place.origin, place.procedure = cons(vm, car(vm, args[3]), expect(vm, cadr(vm, args[3]), STRING)), FALSE
        place.position = fixnum(1 + expect_between(vm, car(vm, cddr(vm, args[3])), 0, length_of(cadr(vm, args[3]))))
    cdef ErrorKind kind = LOGIC_ERROR if args[0] == FALSE else LOGIC_READ_ERROR
    cdef Value made = make_condition(vm, kind, args[1], list1(vm, args[2]), place)
    if arity_of(args[2]) == 2 and has_kind(arguments_of(args[2])[1], CONDITION):
        slots(made)[CONDITION_CAUSE] = slots(arguments_of(args[2])[1])[CONDITION_CAUSE]
    return raise_value(vm, made)

cdef Value next_goal(Machine* vm) noexcept nogil:
    """Returns what a paused proof was about to do, as a goal for the library to call."""
    return (term1(vm, atom(vm, "throw"), vm.prover.ball) if vm.prover.ball != UNBOUND
            else atoms.fail if vm.prover.resumption == AT_FAILURE
            else atoms.true if vm.prover.resumption == AT_RETURN
            else term1(vm, atoms.call, vm.prover.goal) if vm.prover.resumption == AT_CALL else vm.prover.goal)

cdef void clean_up_first(Machine* vm) noexcept nogil:
    """Puts the cleanups that are due before what the proof was about to do."""
    return_to(vm, vm.prover.choice)
    pause_at(vm, AT_LIBRARY_CALL, term2(vm, atom(vm, "$clean_up_before"), vm.prover.cleanups, next_goal(vm)))
    vm.prover.cleanups, vm.prover.ball = NIL, UNBOUND

cdef void run_woken_first(Machine* vm) noexcept nogil:
    """Ends an interruption, and puts the woken goals before what the proof was about to do, unless that is to fail."""
    cdef Value in_order = NIL, rest = vm.prover.woken
    end_interruption(vm)
    if rest == NIL or vm.prover.resumption == AT_FAILURE:
        return
    while is_pair(rest):
        in_order, rest = cons(vm, arguments_of(rest)[0], in_order), arguments_of(rest)[1]
    if vm.prover.resumption == AT_RETURN and arguments_of(in_order)[1] == NIL:
        pause_at(vm, AT_LIBRARY_CALL, arguments_of(in_order)[0])
    else:
        pause_at(vm, AT_LIBRARY_CALL, term2(vm, atoms.run_woken, in_order, next_goal(vm)))

cdef void read_clock_first(Machine* vm) noexcept nogil:
    """Now and then, puts a check of call_with_time_limit/2's deadline before what the proof was about to do."""
    if not 0 <= vm.prover.fuel_at_clock - fuel_left(vm) < CLOCK_INTERVAL:
        vm.prover.fuel_at_clock = fuel_left(vm)
        pause_at(vm, AT_LIBRARY_CALL, term1(vm, atom(vm, "$in_time"), next_goal(vm)))

cdef int run_proof(Machine* vm) noexcept nogil:
    """Catches what the proof throws. Returns 0, with the ball in `vm.prover`, if it does not catch that itself."""
    cdef jmp_buf escape
    cdef jmp_buf* outer = vm.escape
    cdef Value newest
    cdef int status = catch_jump(escape)
    vm.escape = &escape         # a ball that cannot be copied throws another
    if status == RAISED:
        abandon_scratch(vm)
        end_interruption(vm)
        vm.prover.ball = as_ball(vm, vm.registers.value)
        pause_at(vm, AT_FAILURE, NIL)
        newest = vm.prover.choice
        if not find_catcher(vm):
            vm.prover.goals = vm.prover.choice = vm.prover.trail = NIL
            vm.escape = outer
            return 0
        if vm.prover.watches_cuts:
            note_cleanups(vm, newest, vm.prover.choice)
        if vm.prover.cleanups != NIL:
            clean_up_first(vm)
    elif status != RUNNING:
        vm.escape, vm.prover.batched = outer, 0     # the turn is lost
        end_interruption(vm)
        throw(vm, <Status>status)
    status = resolution_loop(vm, L_START, NULL)
    while is_interrupted(vm):
        run_woken_first(vm)
        if not must_poll(vm):
            status = resolution_loop(vm, L_START, NULL)
    if status == PAUSED and vm.prover.cleanups != NIL:
        clean_up_first(vm)
    vm.escape = outer
    return status

cdef Value prove(Machine* vm, Value* args, int64_t count) noexcept nogil:
    take_up(vm, args[0], args[1] if count > 1 else UNBOUND)
    if unlikely(vm.prover.watches_clock):
        read_clock_first(vm)
    cdef int outcome = run_proof(vm)
    end_batch(vm)
    store(vm, slots(args[0]), CONTENT, stopped_proof(vm))
    if not outcome:
        raise_value(vm, as_condition(vm, vm.prover.ball))
    if outcome == PAUSED:
        return call_instead(vm, vm.callee, 1)
    return vm.registers.value if outcome == YIELDED else boolean(outcome == PROVED)


cdef Value construct_term(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if count - 1 > MAX_ARITY:
        pass_limit(vm, "a term has more than 3,999 arguments")
    return make_term(vm, expect_symbol(vm, args[0]), args + 1, count - 1)

cdef Value construct_variable(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return term1(vm, names.logic_variable, expect_symbol(vm, args[0]))

cdef Value recognise_term(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(is_named_variable(args[0]) if variant(vm) else is_plain_term(args[0]))

cdef Value part_of_term(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if not is_plain_term(args[0]):
        wrong_type(vm, "a term", args[0])
    return list_of(vm, arguments_of(args[0]), arity_of(args[0]), NIL) if variant(vm) else slots(args[0])[FUNCTOR]

cdef Value name_of_variable(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return arguments_of(args[0])[0] if is_named_variable(args[0]) else wrong_type(vm, "a logic variable", args[0])

cdef void install_queries(Machine* vm) noexcept nogil:
    set_global(vm, names.relations, make_table(vm, False))
    set_global(vm, names.settings, make_table(vm, False))
    define(vm, "%query", make_query, 1, 1)
    define(vm, "%prove", prove, 1, 2)
    define(vm, "%logic-error", raise_logic_error, 4, 4)
    define_variant(vm, "%logic-error?", test_error_kind, 1, 1, LOGIC_ERROR)
    define(vm, "term", construct_term, 1, UNLIMITED)
    define_variant(vm, "term?", recognise_term, 1, 1, False)
    define_variant(vm, "term-name", part_of_term, 1, 1, False)
    define_variant(vm, "term-arguments", part_of_term, 1, 1, True)
    define(vm, "logic-variable", construct_variable, 1, 1)
    define_variant(vm, "logic-variable?", recognise_term, 1, 1, True)
    define(vm, "logic-variable-name", name_of_variable, 1, 1)
