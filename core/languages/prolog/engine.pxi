# The resolution loop. `r` is the running clause's registers; a call gathers its arguments in the other bank.
#
# A call with several clauses puts off its choice point: while it is pending, a failure just undoes the trail and tries the
# next clause, and a cut costs nothing. The loop stops for the machine's poll, with its state in `vm.prover`, at a call,
# a return or a failure. Fuel is charged there for the length of the code that has run.

# Where a query has stopped.
cdef enum Resumption:
    AT_CALL                     # of `goal`, in a program
    AT_LIBRARY_CALL
    AT_RETURN
    AT_FAILURE
    AT_YIELD                    # `goal` is to be unified with the answer

cdef enum:
    PAUSED = 1
    YIELDED
    PROVED
    EXHAUSTED


cdef bint unify_all(Machine* vm, Value* lefts, Value* rights, int64_t count) noexcept nogil:
    cdef int64_t index
    vm.fuel -= 1 + (count >> 1)
    for index in range(count):
        if not unify_in_line(vm, lefts[index], rights[index]):
            return False
    return True

cdef inline bint has_false_guard(Machine* vm, Value code, Value* args) noexcept nogil:
    """Says whether the code starts with a comparison of integers that is false for these arguments."""
    cdef Value* first = items(code) + CODE_START
    if opcode_at(first) != L_COMPARE or field_b(first):
        return False
    cdef Value left = deref(vm, plain_operand(args, first + 1)), right = deref(vm, plain_operand(args, first + 2))
    return are_fixnums(left, right) and not order_of(left, right) & field_a(first)

cdef void skip_false_guards(Machine* vm, Attempt* attempt, Value* args) noexcept nogil:
    """
    Skips the next clauses while they have a false guard, so that clauses for `X > 0` and `X =< 0` need no choice point.
    The call's arguments must be bound just as they were.
    """
    cdef Cursor* cursor = &attempt.cursor
    cdef Value code
    while cursor.upcoming:
        code = code_of_clause(clause_at(vm, cursor.clauses, cursor.upcoming) if cursor.link_cell
                              else masked_clause(cursor.clauses, cursor.upcoming))
        if not code or not has_false_guard(vm, code, args):
            return
        vm.fuel -= 1
        next_row(vm, cursor)
    vm.prover.threshold = attempt.threshold

cdef bint examine_clause(Machine* vm, Attempt* attempt, Value clause, int64_t row, Value* args) noexcept nogil:
    cdef Value head = instance_of(vm, clause), body = atoms.true
    if has_kind(clause, CLAUSE):
        clause = copy_term(vm, cons(vm, slots(clause)[CLAUSE_HEAD], slots(clause)[CLAUSE_BODY]), RENAMING)
        head, body = arguments_of(clause)[0], arguments_of(clause)[1]
    if not unify_all(vm, args, arguments_of(head), attempt.width - 1) or not unify(vm, args[attempt.width - 1], body):
        return False
    if attempt.purpose == RETRACT_CLAUSE:
        erase_clause(vm, &attempt.cursor, row)
    return True

cdef Value relation_to_examine(Machine* vm, Value* args, Value* spread) noexcept nogil:
    """Returns the relation that clause/2 or retract/1 asks about, and puts the head's arguments and the body in `spread`."""
    cdef Value found, head = unqualified(vm, args[0]), body = args[1] if vm.prover.builtin.arity == 2 else atoms.true
    if vm.prover.builtin.arity == 1 and is_term(head, atoms.neck, 2):
        head, body = unqualified(vm, argument(vm, head, 0)), argument(vm, head, 1)
    cdef Value name = symbol_of_term(need_callable(vm, head))
    cdef int64_t arity = arity_of(head)
    if vm.prover.builtin.arity == 1:
        found = own_relation(vm, name, arity)
    else:
        found = find_relation(vm, name, arity)
        if found != FALSE and relation_flags(vm, found) & IN_LIBRARY:
            permission_error(vm, "access", "private_procedure", indicator(vm, name, arity))
        if not is_var(body):
            need_callable(vm, body)
    copy_arguments(vm, spread, head)
    spread[arity] = body
    return found

cdef Value extended_goal(Machine* vm, Value* args, int64_t extra) noexcept nogil:
    cdef int64_t arity = arity_of(need_callable(vm, args[0]))
    cdef Value goal = new_compound(vm, symbol_of_term(args[0]), arity + extra)
    copy_arguments(vm, arguments_of(goal), args[0])
    copy_words(arguments_of(goal) + arity, args + 1, extra)
    return goal

cdef void unknown_procedure(Machine* vm, Value name, int64_t arity) noexcept nogil:
    """Returns only if the call is to fail."""
    cdef Value wanted = indicator(vm, name, arity), flag = setting(vm, term1(vm, atom(vm, "flag"), atom(vm, "unknown")))
    if flag != atoms.fail and flag != atom(vm, "warning"):
        formal = term2(vm, atom(vm, "existence_error"), atom(vm, "procedure"), wanted)
        raise_value(vm, term2(vm, atom(vm, "error"), formal, wanted))

cdef inline int pause_at(Machine* vm, Resumption resumption, Value goal) noexcept nogil:
    vm.prover.resumption, vm.prover.goal = resumption, goal
    return PAUSED


cdef inline Value* enter_code(Machine* vm, Value code) noexcept nogil:
    vm.prover.code, vm.prover.start = code, items(code) + CODE_START
    return items(code) + CODE_START

cdef inline bint charge_and_poll(Machine* vm, Value* pc) noexcept nogil:
    """Charges for the code that has run, and says whether the engine must stop."""
    vm.fuel -= 1 + (pc - vm.prover.start >> 4)
    return unlikely(must_poll(vm))


cdef int resolve_goals(Machine* vm, int opcode, void** table) noexcept nogil:
    """Runs the proof until it stops, and returns why. Given a table, it only enters the opcode's handler there."""
    # Only the first three last from one instruction to the next, which leaves the processor's registers to the handlers.
    cdef Value* pc = NULL
    cdef Value* r = NULL
    cdef Value* other = NULL
    cdef Value* state
    cdef Value left, right, x = 0, y = 0
    cdef uint32_t rows = 0
    cdef int64_t index, count = 0, place = 0
    cdef Builtin* known
    cdef CachedRelation* cached = NULL
    cdef Selection* selection
    cdef Attempt attempt
    if table == NULL:
        GO_TO(L_START)
    while True:
        if opcode == L_MATCH:
            HANDLER(L_MATCH, table)
            if not match_operand(vm, r, pc + 1, r[field_a(pc)]):
                GO_TO(L_FAIL)
            pc += 2
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MATCH_SIMPLE:
            HANDLER(L_MATCH_SIMPLE, table)
            if not match_simple(vm, r[field_a(pc)], pc[1]):
                GO_TO(L_FAIL)
            pc += 2
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MATCH_REGISTER:
            HANDLER(L_MATCH_REGISTER, table)
            if not unify_in_line(vm, r[field_a(pc)], r[field_a(pc + 1)]):
                GO_TO(L_FAIL)
            pc += 2
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MATCH_PAIR:
            HANDLER(L_MATCH_PAIR, table)
            x = r[field_a(pc)]
            if is_free_var(x, NEEDS_CARE):
                bind_new(vm, x, make_pair_from(vm, r, pc))
                pc += 3
                NEXT(handler_for(vm, pc), opcode)
            x = deref(vm, x)
            if likely(is_pair(x)):
                state = pair_cells(copy_of_cells(vm, x) if unlikely(pair_cells(x)[0] & OVERLAID) else x)
                if not (match_operand(vm, r, pc + 1, state[CAR]) and match_operand(vm, r, pc + 2, state[CDR])):
                    GO_TO(L_FAIL)
            elif is_var(x):
                bind_to_shape(vm, x, r, pc)
            else:
                GO_TO(L_FAIL)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_SPLIT_PAIR:
            HANDLER(L_SPLIT_PAIR, table)
            x = r[field_a(pc)]
            if unlikely(not is_pair(x) or pair_cells(x)[0] & OVERLAID):
                GO_TO(L_MATCH_PAIR)
            r[field_a(pc + 1)] = pair_cells(x)[CAR]
            r[field_a(pc + 2)] = pair_cells(x)[CDR]
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_EXTEND_LIST:
            HANDLER(L_EXTEND_LIST, table)
            x = r[field_a(pc)]
            if unlikely(not is_free_var(x, NEEDS_CARE)):
                GO_TO(L_MATCH_PAIR)
            state = allocate(vm, 5)
            state[0], state[CONTENT] = make_header(LOGIC_VAR, 2), vm.prover.clock
            y = fill_pair(state + 2, r[field_a(pc + 1)], object_at(state))
            r[field_a(pc + 2)] = object_at(state)
            bind_new(vm, x, y)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MATCH_STRUCTURE:
            HANDLER(L_MATCH_STRUCTURE, table)
            x = r[field_a(pc)]
            if is_free_var(x, NEEDS_CARE):
                bind_new(vm, x, make_structure_from(vm, r, pc))
                pc += 2 + field_b(pc)
                NEXT(handler_for(vm, pc), opcode)
            x = deref(vm, x)
            if likely(is_term(x, pc[FUNCTOR], field_b(pc))):
                state, index = slots(copy_of_cells(vm, x) if unlikely(slots(x)[0] & OVERLAID) else x), FUNCTOR
                while True:
                    index += 1
                    if not match_operand(vm, r, pc + index, state[index]):
                        pc += index
                        GO_TO(L_FAIL)
                    if index > field_b(pc):
                        break
            elif is_var(x):
                bind_to_shape(vm, x, r, pc)
            else:
                GO_TO(L_FAIL)
            pc += 2 + field_b(pc)
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MOVE:
            HANDLER(L_MOVE, table)
            r[field_a(pc)] = operand(vm, r, pc + 1)
            pc += 2
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MAKE_VAR:
            HANDLER(L_MAKE_VAR, table)
            r[field_a(pc)] = new_var(vm)
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MAKE_PAIR:
            HANDLER(L_MAKE_PAIR, table)
            r[field_a(pc)] = make_pair_from(vm, r, pc)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MAKE_STRUCTURE:
            HANDLER(L_MAKE_STRUCTURE, table)
            r[field_a(pc)] = make_structure_from(vm, r, pc)
            pc += 2 + field_b(pc)
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_ADD:
            HANDLER(L_ADD, table)
            r[field_a(pc)] = compute_term(vm, ADD, r, pc)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_SUBTRACT:
            HANDLER(L_SUBTRACT, table)
            r[field_a(pc)] = compute_term(vm, SUBTRACT, r, pc)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MULTIPLY:
            HANDLER(L_MULTIPLY, table)
            r[field_a(pc)] = compute_term(vm, MULTIPLY, r, pc)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_FUNCTION:
            HANDLER(L_FUNCTION, table)
            if WHOLE_QUOTIENT <= field_b(pc) <= REM and read_fixnums(r, pc, &left, &right) and left >= 0 and right > 0:
                r[field_a(pc)] = fixnum(left // right) if field_b(pc) <= DIV else left % right
            else:
                r[field_a(pc)] = calculate_operands(vm, r, pc)
            pc += 3
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_COMPARE:
            HANDLER(L_COMPARE, table)
            if accepts_operands(vm, r, pc):
                pc += 3
                if is_pending(&attempt) and opcode_at(pc) != L_NECK_CUT and vm.prover.trail == attempt.trail:
                    skip_false_guards(vm, &attempt, r)
                NEXT(handler_for(vm, pc), opcode)
            GO_TO(L_JUMP)

        elif opcode == L_BUILTIN:
            HANDLER(L_BUILTIN, table)
            vm.prover.builtin = known = builtins + field_a(pc)
            for index in range(known.arity):
                other[index] = value_operand(vm, r, pc + 1 + index)
            vm.fuel -= 1
            if known.function(vm, other):
                pc += 1 + known.arity
                NEXT(handler_for(vm, pc), opcode)
            GO_TO(L_JUMP)

        elif opcode == L_ARGUMENT:
            HANDLER(L_ARGUMENT, table)
            x, y = deref(vm, plain_operand(r, pc + 1)), deref(vm, plain_operand(r, pc + 2))
            if unlikely(not is_register_operand(pc[2]) or not is_fixnum(x) or not is_plain(y, STRUCTURE, OVERLAID)
                        or <uint64_t>integer_of(x) - 1 >= <uint64_t>short_size(slots(y)) - FUNCTOR - 1):
                GO_TO(L_BUILTIN)
            if not match_operand(vm, r, pc + 3, slots(y)[FUNCTOR + integer_of(x)]):
                GO_TO(L_FAIL)
            pc += 4
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_FUNCTOR:
            HANDLER(L_FUNCTOR, table)
            x = deref(vm, plain_operand(r, pc + 1))
            if not has_kind(x, STRUCTURE):
                GO_TO(L_BUILTIN)
            if not (match_operand(vm, r, pc + 2, atom_of(slots(x)[FUNCTOR]))
                    and match_operand(vm, r, pc + 3, fixnum(short_size(slots(x)) - FUNCTOR - 1))):
                GO_TO(L_FAIL)
            pc += 4
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_TEST:
            HANDLER(L_TEST, table)
            if term_type(value_operand(vm, r, pc + 1)) & field_a(pc):
                pc += 2
                NEXT(handler_for(vm, pc), opcode)
            GO_TO(L_JUMP)

        elif opcode == L_JUMP:
            HANDLER(L_JUMP, table)
            index = field_b(pc)
            if not index:
                GO_TO(L_FAIL)
            vm.prover.start += index
            pc += index
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_TRY:
            HANDLER(L_TRY, table)
            keep_attempt(vm, &attempt, r)
            start_attempt(vm)
            x = save_goals(vm, pc + field_b(pc), r)
            vm.fuel -= 1 + (short_size(slots(x)) >> 2)
            push_choice(vm, CHOICE_GOALS, vm.prover.trail, x)
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_NECK:
            HANDLER(L_NECK, table)
            keep_attempt(vm, &attempt, r)
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_MARK:
            HANDLER(L_MARK, table)
            if field_b(pc):
                keep_attempt(vm, &attempt, r)
            r[field_a(pc)] = vm.prover.choice
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_NECK_CUT:
            HANDLER(L_NECK_CUT, table)
            if is_pending(&attempt):
                attempt.cursor.upcoming, vm.prover.threshold = 0, attempt.threshold
                trim_trail(vm)
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_CUT:
            HANDLER(L_CUT, table)
            cut_and_clean(vm, r[field_a(pc)])
            attempt.cursor.upcoming = 0
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_SOFT:
            HANDLER(L_SOFT, table)
            x = r[field_a(pc)]
            if field_b(pc) == SOFT_START:
                r[field_a(pc)] = make1(vm, BOX, FALSE)
            elif field_b(pc) == SOFT_SUCCEED and has_kind(x, BOX):
                store(vm, slots(x), CONTENT, TRUE)
            elif not has_kind(x, BOX) or load(vm, slots(x), CONTENT) != FALSE:
                GO_TO(L_FAIL)
            pc += 1
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_WAKE:
            HANDLER(L_WAKE, table)
            if pc[0] & WAKES and vm.prover.woken != NIL:
                state = wake_point_for(vm, vm.prover.code, pc)
                if field_a(after_point(state)) and not vm.prover.keeps_barrier:
                    r[field_a(after_point(state)) - 1] = vm.prover.choice
                keep_attempt(vm, &attempt, r)
                vm.prover.goals = save_goals(vm, state, r)
                charge_and_poll(vm, pc)
                return pause_at(vm, AT_RETURN, NIL)
            # The code takes the newest choice point for its barrier, but the woken goals have left theirs.
            if vm.prover.keeps_barrier and opcode_at(pc) == L_NECK_CUT:
                vm.prover.keeps_barrier = False
                GO_TO(L_CUT)
            if vm.prover.keeps_barrier and opcode_at(pc) == L_MARK and not field_b(pc):
                vm.prover.keeps_barrier = False
                pc += 1
                GO_TO(L_WAKE)
            NEXT(logic_handlers[opcode_at(pc)], opcode)

        elif opcode == L_RESUME:
            HANDLER(L_RESUME, table)
            if field_a(pc):
                vm.prover.keeps_barrier = True
                interrupt(vm)
            vm.prover.start = pc = pc + field_b(pc)
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_CALL:
            HANDLER(L_CALL, table)
            keep_attempt(vm, &attempt, r)
            state = gather_arguments(other, r, pc)
            vm.prover.goals = save_goals(vm, state, r)
            state += integer_of(state[POINT_COUNT])
            GO_TO(L_ENTER)

        elif opcode == L_EXECUTE:
            HANDLER(L_EXECUTE, table)
            keep_attempt(vm, &attempt, r)
            state = gather_arguments(other, r, pc)
            GO_TO(L_ENTER)

        elif opcode == L_ENTER:         # the call at `pc`, which ends at `state`
            STATE(L_ENTER)
            x, place, count = pc[1], quarter(pc, 2), quarter(pc, 3)
            if charge_and_poll(vm, state):
                return pause_at(vm, AT_LIBRARY_CALL if count & IN_LIBRARY else AT_CALL, make_term(vm, x, other, field_a(pc)))
            GO_TO(L_LOOK_UP)

        elif opcode == L_LOOK_UP:       # the name `x` and the scoped arity `count`, at that place in the cache
            STATE(L_LOOK_UP)
            r, other = other, r
            cached = vm.prover.relations + place
            if unlikely(not is_cached(vm, cached, x, count)):
                cache_callee(vm, cached, x, count)
                if cached.relation == FALSE:
                    if not count & IN_LIBRARY and names_function(vm, x):
                        x, count = term1(vm, atom(vm, "$host_goal"), make_term(vm, x, r, count)), IN_LIBRARY
                        GO_TO(L_META)
                    unknown_procedure(vm, x, count & ~IN_LIBRARY)
                    GO_TO(L_BACKTRACK)
            GO_TO(L_SELECT)

        elif opcode == L_SELECT:        # from `cached`
            STATE(L_SELECT)
            if cached.code:
                pc = enter_code(vm, cached.code)
                NEXT(handler_for(vm, pc), opcode)
            rows = cached.rows
            if likely(cached.column):
                state = r + <int64_t>cached.column - 1
                x = state[0]
                if not is_pair(x):
                    x = state[0] = deref(vm, x)
                if is_pair(x) and cached.pair_rows:
                    if cached.pair_code:
                        pc = enter_code(vm, cached.pair_code)
                        NEXT(handler_for(vm, pc), opcode)
                    y, count, rows = cached.clauses, cached.arity, cached.pair_rows
                    GO_TO(L_TRY_MASKED)
                selection = selection_for(vm, cached, cached.column, key_of(vm, x), r)
                if selection.code:
                    pc = enter_code(vm, selection.code)
                    NEXT(handler_for(vm, pc), opcode)
                rows = narrowed_rows(vm, cached, selection, r)
            if unlikely(rows <= UNSELECTED):
                vm.prover.start = pc
                if rows == UNSELECTED:
                    GO_TO(L_SEARCH)
                GO_TO(L_FAIL)
            y, count = cached.clauses, cached.arity
            GO_TO(L_TRY_MASKED)

        elif opcode == L_TRY_MASKED:    # `rows` of the clauses `y`, on `count` arguments
            STATE(L_TRY_MASKED)
            x = masked_clause(y, rows)
            if are_several(rows):
                attempt.cursor.clauses, attempt.cursor.upcoming, attempt.cursor.link_cell = y, rows & (rows - 1), 0
                attempt.width = count
                put_off_choice(vm, &attempt)
            GO_TO(L_RUN_CLAUSE)

        elif opcode == L_SEARCH:        # `cached` has no selection for the call
            STATE(L_SEARCH)
            state = relation_state(vm, cached.relation)
            if has_mask(state):
                rows = rows_after_change(vm, cached, r)
                if not rows:
                    GO_TO(L_FAIL)
                y, count = cached.clauses, cached.arity
                GO_TO(L_TRY_MASKED)
            x = state[RELATION_SPECIAL]
            if not is_fixnum(x):
                attempt.purpose, attempt.width = RUN_CLAUSE, integer_of(state[RELATION_ARITY])
                start_cursor(vm, &attempt.cursor, cached.relation, r)
                if unlikely(x != FALSE):
                    narrow_by_similarity(vm, &attempt.cursor, r)
                GO_TO(L_TRY_ROW)
            vm.prover.builtin = known = builtins + integer_of(x)
            for index in range(known.arity):
                r[index] = deref(vm, r[index])
            if known.function != NULL:
                if known.function(vm, r):
                    GO_TO(L_PROCEED)
                GO_TO(L_FAIL)
            if known.variant == L_INSPECT:
                GO_TO(L_INSPECT)
            if known.variant == L_YIELD:
                GO_TO(L_YIELD)
            count = known.flags & HIDDEN and IN_LIBRARY
            x = extended_goal(vm, r, known.arity - 1) if known.arity > 1 else r[0]
            GO_TO(L_META)

        elif opcode == L_TRY_ROW:       # the next of the attempt's cursor, which follows links
            STATE(L_TRY_ROW)
            vm.prover.start = pc
            if not attempt.cursor.upcoming:
                GO_TO(L_FAIL)
            index = next_row(vm, &attempt.cursor)
            x = clause_at(vm, attempt.cursor.clauses, index)
            if attempt.cursor.upcoming:
                put_off_choice(vm, &attempt)
            if likely(attempt.purpose == RUN_CLAUSE):
                GO_TO(L_RUN_CLAUSE)
            if examine_clause(vm, &attempt, x, index, r):
                GO_TO(L_PROCEED)
            GO_TO(L_FAIL)

        elif opcode == L_RUN_CLAUSE:    # `x`
            STATE(L_RUN_CLAUSE)
            if likely(has_kind(x, CLAUSE)):
                pc = enter_code(vm, slots(x)[CLAUSE_CODE])
                NEXT(handler_for(vm, pc), opcode)
            vm.prover.start = pc
            if unify_all(vm, r, arguments_of(instance_of(vm, x)), arity_of(x)):
                GO_TO(L_PROCEED)
            GO_TO(L_FAIL)

        elif opcode == L_PROCEED:
            HANDLER(L_PROCEED, table)
            keep_attempt(vm, &attempt, r)
            if charge_and_poll(vm, pc):
                return pause_at(vm, AT_RETURN, NIL)
            GO_TO(L_RETURN)

        elif opcode == L_RETURN:
            STATE(L_RETURN)
            if unlikely(vm.prover.goals == NIL):
                pause_at(vm, AT_FAILURE, NIL)
                return PROVED
            pc = restore_goals(vm, vm.prover.goals, r)
            NEXT(handler_for(vm, pc), opcode)

        elif opcode == L_FAIL:
            HANDLER(L_FAIL, table)
            if charge_and_poll(vm, pc):
                keep_attempt(vm, &attempt, r)
                return pause_at(vm, AT_FAILURE, NIL)
            if not is_pending(&attempt):
                GO_TO(L_BACKTRACK)
            unbind_to(vm, attempt.trail)
            if attempt.cursor.link_cell:
                vm.prover.threshold = attempt.threshold
                GO_TO(L_TRY_ROW)
            rows = attempt.cursor.upcoming
            x, attempt.cursor.upcoming = masked_clause(attempt.cursor.clauses, rows), rows & (rows - 1)
            if not are_several(rows):
                vm.prover.threshold = attempt.threshold
            GO_TO(L_RUN_CLAUSE)

        elif opcode == L_BACKTRACK:
            STATE(L_BACKTRACK)
            x = vm.prover.choice
            if unlikely(x == NIL):
                vm.prover.goals = vm.prover.trail = NIL
                pause_at(vm, AT_FAILURE, NIL)
                return EXHAUSTED
            unbind_to(vm, slots(x)[CHOICE_TRAIL])
            return_to(vm, slots(x)[CHOICE_EARLIER])
            vm.prover.goals = slots(x)[CHOICE_GOALS]
            if not has_clauses(x):
                GO_TO(L_RETURN)
            count = small_count(slots(x)[CHOICE_UPCOMING])
            for index in range(count):
                r[index] = slots(x)[CHOICE_ARGUMENTS + index]
            if short_size(slots(x)) == CHOICE_ARGUMENTS + count:
                y, rows = slots(x)[CHOICE_CLAUSES], slots(x)[CHOICE_UPCOMING] >> 32
                GO_TO(L_TRY_MASKED)
            load_attempt(slots(x), &attempt)
            GO_TO(L_TRY_ROW)

        elif opcode == L_META:          # the goal `x`, in the scope `count`
            STATE(L_META)
            vm.prover.builtin = NULL
            charge(vm, 2 + (arity_of(need_callable(vm, x)) >> 2))
            if is_control(x):
                pc = enter_code(vm, slots(compile_clause(vm, atoms.true, as_body(vm, x), count | TRANSIENT))[CLAUSE_CODE])
                NEXT(handler_for(vm, pc), opcode)
            copy_arguments(vm, other, x)
            count, x = count | arity_of(x), symbol_of_term(x)
            place = cache_place(x, count)
            GO_TO(L_LOOK_UP)

        elif opcode == L_INSPECT:
            STATE(L_INSPECT)
            y = relation_to_examine(vm, r, other)
            if y == FALSE:
                GO_TO(L_FAIL)
            r, other = other, r
            attempt.purpose = INSPECT_CLAUSE if vm.prover.builtin.arity == 2 else RETRACT_CLAUSE
            attempt.width = integer_of(slots(y)[RELATION_ARITY]) + 1
            start_cursor(vm, &attempt.cursor, y, r)
            if load(vm, slots(y), RELATION_SPECIAL) != FALSE:
                narrow_by_similarity(vm, &attempt.cursor, r)
            GO_TO(L_TRY_ROW)

        elif opcode == L_YIELD:
            STATE(L_YIELD)
            vm.registers.value = copy_term(vm, r[0], EXPORTING)
            pause_at(vm, AT_YIELD, r[1] if vm.prover.builtin.arity == 2 else take_back_changes(vm, r[2], r[1]))
            return YIELDED

        elif opcode == L_START:
            STATE(L_START)
            r, other, attempt.cursor.upcoming = vm.prover.banks[0], vm.prover.banks[1], 0
            if vm.prover.resumption == AT_RETURN:
                GO_TO(L_RETURN)
            if vm.prover.resumption == AT_FAILURE:
                GO_TO(L_BACKTRACK)
            x, count = vm.prover.goal, IN_LIBRARY if vm.prover.resumption == AT_LIBRARY_CALL else 0
            GO_TO(L_META)


# Called through a pointer, so that the C compiler makes no second copy, with other labels.
cdef int (*resolution_loop)(Machine* vm, int opcode, void** table) noexcept nogil

cdef void install_engine(Machine* vm) noexcept nogil:
    global resolution_loop
    cdef int number
    resolution_loop = resolve_goals
    for number in range(<int>L_WAKE + 1):
        resolution_loop(NULL, number, logic_handlers)
    for number in range(<int>L_WAKE + 1):
        waking_handlers[number] = logic_handlers[<int>L_WAKE]
    for number in range(1, 13):
        builtin(vm, "call", number, NULL, SEALED if number <= 8 else 0).variant = L_META
        builtin(vm, "$call", number, NULL, 0).variant = L_META
    builtin(vm, "clause", 2, NULL, SEALED).variant = L_INSPECT
    builtin(vm, "retract", 1, NULL, SEALED).variant = L_INSPECT
    builtin(vm, "$yield", 2, NULL, 0).variant = L_YIELD
    builtin(vm, "$yield", 3, NULL, 0).variant = L_YIELD     # see problems.pxi
