# The resolution loop. `r` is the running clause's registers; a call gathers its arguments in the other bank.
#
# A call with several clauses puts off its choice point: while `pending`, a failure just undoes the trail and tries the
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


cdef inline Value operand(Machine* vm, Value* r, Value word) noexcept nogil:
    if likely(is_register_operand(word)):
        return r[register_in(word)]
    if is_fresh_operand(word):
        r[register_in(word)] = new_var(vm)
        return r[register_in(word)]
    return instance_of(vm, word)

cdef inline Value value_operand(Machine* vm, Value* r, Value word) noexcept nogil:
    return deref(vm, operand(vm, r, word))

cdef inline void gather(Machine* vm, Value* target, Value* r, Value* words, int64_t count) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        target[index] = operand(vm, r, words[index])

cdef inline bint match_operand(Machine* vm, Value* r, Value word, Value term) noexcept nogil:
    if is_fresh_operand(word):
        r[register_in(word)] = term
        return True
    word = r[register_in(word)] if is_register_operand(word) else instance_of(vm, word)
    return word == term or unify(vm, term, word)

cdef inline Value make_pair_from(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef Value first = operand(vm, r, pc[1])
    return cons(vm, first, operand(vm, r, pc[2]))

cdef inline Value make_structure_from(Machine* vm, Value* r, Value* pc) noexcept nogil:
    cdef Value* cell = new_object(vm, STRUCTURE, FUNCTOR + field_b(pc[0]))
    cell[FUNCTOR] = pc[1]
    gather(vm, cell + FUNCTOR + 1, r, pc + 2, field_b(pc[0]))
    return object_at(cell)

cdef inline Value compute_term(Machine* vm, Operation operation, Value* r, Value* pc) noexcept nogil:
    cdef Value result, left = value_operand(vm, r, pc[1]), right = value_operand(vm, r, pc[2])
    if likely(are_fixnums(left, right) and compute_fixnums(operation, left, right, &result)):
        return result
    return calculate(vm, field_b(pc[0]), left, right)

cdef bint unify_all(Machine* vm, Value* lefts, Value* rights, int64_t count) noexcept nogil:
    cdef int64_t index
    vm.fuel -= 1 + (count >> 1)
    for index in range(count):
        if not unify(vm, lefts[index], rights[index]):
            return False
    return True

cdef inline Value known_integer(Machine* vm, Value* args, Value word) noexcept nogil:
    return deref(vm, args[register_in(word)]) if is_register_operand(word) else word

cdef bint has_open_guard(Machine* vm, Attempt* attempt, Value* args) noexcept nogil:
    """
    Skips the next clauses while they start with a comparison of integers that is false, and says whether any are left. So
    clauses for `X > 0` and `X =< 0` need no choice point. The call's arguments must be bound just as they were.
    """
    cdef Cursor* cursor = &attempt.cursor
    cdef Value left, right, clause
    cdef Value* first
    while cursor.upcoming:
        clause = clause_at(vm, cursor.clauses, cursor.upcoming if cursor.link_cell else lowest_bit(cursor.upcoming))
        first = items(slots(clause)[CLAUSE_CODE]) + CODE_START if has_kind(clause, CLAUSE) else NULL
        if first == NULL or opcode_in(first[0]) != L_COMPARE or field_b(first[0]):
            return True
        left, right = known_integer(vm, args, first[1]), known_integer(vm, args, first[2])
        if not are_fixnums(left, right) or order_of(left, right) & field_a(first[0]):
            return True
        vm.fuel -= 1
        next_row(vm, cursor)
    return_to(vm, vm.prover.choice)
    return False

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


cdef int resolve_goals(Machine* vm, int opcode, void** table) noexcept nogil:
    """Runs the proof until it stops, and returns why. Given a table, it only enters the opcode's handler there."""
    cdef Value* pc = NULL
    cdef Value* start = NULL
    cdef Value* r = NULL
    cdef Value* other = NULL
    cdef Value* state
    cdef Value x = 0, y, code = 0
    cdef uint32_t rows
    cdef int64_t index, count = 0, place = 0
    cdef bint pending = False
    cdef Builtin* known
    cdef CachedRelation* cached
    cdef Attempt attempt
    if table == NULL:
        GO_TO(L_START)
    while True:
        if opcode == L_MATCH:
            HANDLER(L_MATCH, table)
            if not match_operand(vm, r, pc[1], r[field_a(pc[0])]):
                GO_TO(L_FAIL)
            pc += 2
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MATCH_PAIR:
            HANDLER(L_MATCH_PAIR, table)
            x = deref(vm, r[field_a(pc[0])])
            if is_pair(x):
                x = up_to_date(vm, x)
                if not (match_operand(vm, r, pc[1], pair_cells(x)[CAR])
                        and match_operand(vm, r, pc[2], pair_cells(x)[CDR])):
                    GO_TO(L_FAIL)
            elif is_var(x):
                bind_var(vm, x, make_pair_from(vm, r, pc))
            else:
                GO_TO(L_FAIL)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_SPLIT_PAIR:
            HANDLER(L_SPLIT_PAIR, table)
            x = r[field_a(pc[0])]
            if unlikely(not is_pair(x) or has_flag(x, OVERLAID)):
                GO_TO(L_MATCH_PAIR)
            r[register_in(pc[1])], r[register_in(pc[2])] = pair_cells(x)[CAR], pair_cells(x)[CDR]
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_EXTEND_LIST:
            HANDLER(L_EXTEND_LIST, table)
            x = r[field_a(pc[0])]
            if unlikely(not is_plain(x, LOGIC_VAR, COMMITTED | MATURE | ATTRIBUTED) or not is_stamp(slots(x)[CONTENT])):
                GO_TO(L_MATCH_PAIR)
            state = allocate(vm, 5)
            state[0], state[CONTENT] = make_header(LOGIC_VAR, 2), vm.prover.clock
            bind_new(vm, x, fill_pair(state + 2, r[register_in(pc[1])], object_at(state)))
            r[register_in(pc[2])] = object_at(state)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MATCH_STRUCTURE:
            HANDLER(L_MATCH_STRUCTURE, table)
            x, count = deref(vm, r[field_a(pc[0])]), field_b(pc[0])
            if is_term(x, pc[1], count):
                pc, x = pc + 2, up_to_date(vm, x)
                for index in range(count):
                    if not match_operand(vm, r, pc[index], slots(x)[FUNCTOR + 1 + index]):
                        pc += index
                        GO_TO(L_FAIL)
                pc += count
            elif is_var(x):
                bind_var(vm, x, make_structure_from(vm, r, pc))
                pc += 2 + count
            else:
                GO_TO(L_FAIL)
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MOVE:
            HANDLER(L_MOVE, table)
            r[field_a(pc[0])] = operand(vm, r, pc[1])
            pc += 2
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MAKE_PAIR:
            HANDLER(L_MAKE_PAIR, table)
            r[field_a(pc[0])] = make_pair_from(vm, r, pc)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MAKE_STRUCTURE:
            HANDLER(L_MAKE_STRUCTURE, table)
            r[field_a(pc[0])] = make_structure_from(vm, r, pc)
            pc += 2 + field_b(pc[0])
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_ADD:
            HANDLER(L_ADD, table)
            r[field_a(pc[0])] = compute_term(vm, ADD, r, pc)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_SUBTRACT:
            HANDLER(L_SUBTRACT, table)
            r[field_a(pc[0])] = compute_term(vm, SUBTRACT, r, pc)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MULTIPLY:
            HANDLER(L_MULTIPLY, table)
            r[field_a(pc[0])] = compute_term(vm, MULTIPLY, r, pc)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_FUNCTION:
            HANDLER(L_FUNCTION, table)
            x = value_operand(vm, r, pc[1])
            y, index = value_operand(vm, r, pc[2]), field_b(pc[0])
            if WHOLE_QUOTIENT <= index <= REM and are_fixnums(x, y) and x >= 0 and y > 0:
                r[field_a(pc[0])] = fixnum(x // y) if index <= DIV else x % y
            else:
                r[field_a(pc[0])] = calculate(vm, index, x, y)
            pc += 3
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_COMPARE:
            HANDLER(L_COMPARE, table)
            x = value_operand(vm, r, pc[1])
            y = value_operand(vm, r, pc[2])
            if (order_of(x, y) if likely(are_fixnums(x, y)) else compare_values(vm, x, y)) & field_a(pc[0]):
                pc += 3
                if pending and vm.prover.trail == attempt.trail and opcode_in(pc[0]) != L_NECK_CUT:
                    pending = has_open_guard(vm, &attempt, r)
                NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)
            GO_TO(L_JUMP)

        elif opcode == L_BUILTIN:
            HANDLER(L_BUILTIN, table)
            vm.prover.builtin = known = builtins + field_a(pc[0])
            for index in range(known.arity):
                other[index] = value_operand(vm, r, pc[1 + index])
            vm.fuel -= 1
            if known.function(vm, other):
                pc += 1 + known.arity
                NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)
            GO_TO(L_JUMP)

        elif opcode == L_ARGUMENT:
            HANDLER(L_ARGUMENT, table)
            if unlikely(not is_register_operand(pc[2]) or is_fresh_operand(pc[1])):
                GO_TO(L_BUILTIN)
            x, y = value_operand(vm, r, pc[1]), deref(vm, r[register_in(pc[2])])
            if unlikely(not is_fixnum(x) or <uint64_t>integer_of(x) - 1 >= <uint64_t>arity_of(y)):
                GO_TO(L_BUILTIN)
            if not match_operand(vm, r, pc[3], argument(vm, y, integer_of(x) - 1)):
                GO_TO(L_FAIL)
            pc += 4
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_TEST:
            HANDLER(L_TEST, table)
            if has_term_type(value_operand(vm, r, pc[1]), builtins[field_a(pc[0])].variant):
                pc += 2
                NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)
            GO_TO(L_JUMP)

        elif opcode == L_JUMP:
            HANDLER(L_JUMP, table)
            if not field_b(pc[0]):
                GO_TO(L_FAIL)
            start += field_b(pc[0])
            pc += field_b(pc[0])
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_TRY:
            HANDLER(L_TRY, table)
            if pending:
                keep_attempt(vm, &attempt, r)
                pending = False
            start_attempt(vm)
            x = save_goals(vm, code, pc + field_b(pc[0]), r)
            vm.fuel -= 1 + (size_of(slots(x)) >> 2)
            push_choice(vm, CHOICE_GOALS, vm.prover.trail, x)
            pc += 1
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_NECK:
            HANDLER(L_NECK, table)
            if pending:
                keep_attempt(vm, &attempt, r)
                pending = False
            pc += 1
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_MARK:
            HANDLER(L_MARK, table)
            if pending and field_b(pc[0]):
                keep_attempt(vm, &attempt, r)
                pending = False
            r[field_a(pc[0])] = vm.prover.choice
            pc += 1
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_NECK_CUT:
            HANDLER(L_NECK_CUT, table)
            if pending:
                cut_to(vm, vm.prover.choice)
                pending = False
            pc += 1
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_CUT:
            HANDLER(L_CUT, table)
            cut_and_clean(vm, r[field_a(pc[0])])
            pending = False
            pc += 1
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_SOFT:
            HANDLER(L_SOFT, table)
            x = r[field_a(pc[0])]
            if field_b(pc[0]) == SOFT_START:
                r[field_a(pc[0])] = make1(vm, BOX, FALSE)
            elif field_b(pc[0]) == SOFT_SUCCEED and has_kind(x, BOX):
                store(vm, slots(x), CONTENT, TRUE)
            elif not has_kind(x, BOX) or load(vm, slots(x), CONTENT) != FALSE:
                GO_TO(L_FAIL)
            pc += 1
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_WAKE:
            HANDLER(L_WAKE, table)
            if pc[0] & WAKES and vm.prover.woken != NIL:
                state = wake_point_for(vm, code, pc)
                if field_a(after_point(state)[0]) and not vm.prover.keeps_barrier:
                    r[field_a(after_point(state)[0]) - 1] = vm.prover.choice
                if pending:
                    keep_attempt(vm, &attempt, r)
                vm.prover.goals = save_goals(vm, code, state, r)
                vm.fuel -= 1 + (pc - start >> 3)
                return pause_at(vm, AT_RETURN, NIL)
            # The code takes the newest choice point for its barrier, but the woken goals have left theirs.
            if vm.prover.keeps_barrier and opcode_in(pc[0]) == L_NECK_CUT:
                vm.prover.keeps_barrier = False
                GO_TO(L_CUT)
            if vm.prover.keeps_barrier and opcode_in(pc[0]) == L_MARK and not field_b(pc[0]):
                vm.prover.keeps_barrier = False
                pc += 1
                GO_TO(L_WAKE)
            NEXT(logic_handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_RESUME:
            HANDLER(L_RESUME, table)
            if field_a(pc[0]):
                vm.prover.keeps_barrier = True
                interrupt(vm)
            start = pc = pc + field_b(pc[0])
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_CALL:
            HANDLER(L_CALL, table)
            if pending:
                keep_attempt(vm, &attempt, r)
                pending = False
            count, place, x = field_a(pc[0]), field_b(pc[0]), pc[1]
            gather(vm, other, r, pc + 2, count & ~IN_LIBRARY)
            pc += 2 + (count & ~IN_LIBRARY)
            vm.prover.goals = save_goals(vm, code, pc, r)
            pc += integer_of(pc[POINT_COUNT])
            GO_TO(L_ENTER)

        elif opcode == L_EXECUTE:
            HANDLER(L_EXECUTE, table)
            if pending:
                keep_attempt(vm, &attempt, r)
                pending = False
            count, place, x = field_a(pc[0]), field_b(pc[0]), pc[1]
            gather(vm, other, r, pc + 2, count & ~IN_LIBRARY)
            pc += 2 + (count & ~IN_LIBRARY)
            GO_TO(L_ENTER)

        elif opcode == L_ENTER:
            HANDLER(L_ENTER, table)
            vm.fuel -= 1 + (pc - start >> 3)
            if unlikely(must_poll(vm)):
                return pause_at(vm, AT_LIBRARY_CALL if count & IN_LIBRARY else AT_CALL,
                                make_term(vm, x, other, count & ~IN_LIBRARY))
            GO_TO(L_LOOK_UP)

        elif opcode == L_LOOK_UP:
            HANDLER(L_LOOK_UP, table)
            r, other = other, r
            cached = cached_relation(vm, x, count, place)
            if cached.code:
                if cached.column:
                    r[cached.column - 1] = deref(vm, r[cached.column - 1])
                if not cached.column or is_pair(r[cached.column - 1]):
                    code = cached.code
                    start = pc = items(code) + CODE_START
                    NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)
            y, start = cached.relation, pc
            attempt.purpose, attempt.width = RUN_CLAUSE, count & ~IN_LIBRARY
            if unlikely(y == FALSE):
                if not count & IN_LIBRARY and names_function(vm, x):
                    x, count = term1(vm, atom(vm, "$host_goal"), make_term(vm, x, r, count)), IN_LIBRARY
                    GO_TO(L_META)
                unknown_procedure(vm, x, attempt.width)
                GO_TO(L_FAIL)
            state = relation_state(vm, y)
            if likely(has_mask(state)):
                x = state[RELATION_CLAUSES]
                rows = matching_rows(vm, cached, state, r)
                if rows & (rows - 1) or not rows:
                    start_masked(&attempt.cursor, y, x, rows)
                    GO_TO(L_TRY_ROW)
                x = clause_at(vm, x, lowest_bit(rows))
                GO_TO(L_RUN_CLAUSE)
            x = state[RELATION_SPECIAL]
            if not is_fixnum(x):
                start_cursor(vm, &attempt.cursor, y, r)
                if unlikely(x != FALSE):
                    narrow_by_similarity(vm, &attempt.cursor, r)
                GO_TO(L_TRY_ROW)
            vm.prover.builtin = known = builtins + integer_of(x)
            for index in range(known.arity):
                r[index] = deref(vm, r[index])
            if known.function == NULL:
                count = known.flags & HIDDEN and IN_LIBRARY
                x = extended_goal(vm, r, known.arity - 1) if known.variant == L_META and known.arity > 1 else r[0]
                NEXT(logic_handlers[known.variant], opcode)
            if known.function(vm, r):
                GO_TO(L_PROCEED)
            GO_TO(L_FAIL)

        elif opcode == L_TRY_ROW:
            HANDLER(L_TRY_ROW, table)
            if not attempt.cursor.upcoming:
                GO_TO(L_FAIL)
            index = next_row(vm, &attempt.cursor)
            x = clause_at(vm, attempt.cursor.clauses, index)
            if attempt.cursor.upcoming:
                attempt.trail, pending = vm.prover.trail, True
                start_attempt(vm)
            if likely(attempt.purpose == RUN_CLAUSE):
                GO_TO(L_RUN_CLAUSE)
            if examine_clause(vm, &attempt, x, index, r):
                GO_TO(L_PROCEED)
            GO_TO(L_FAIL)

        elif opcode == L_RUN_CLAUSE:
            HANDLER(L_RUN_CLAUSE, table)
            if likely(has_kind(x, CLAUSE)):
                code = slots(x)[CLAUSE_CODE]
                start = pc = items(code) + CODE_START
                NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)
            if unify_all(vm, r, arguments_of(instance_of(vm, x)), attempt.width):
                GO_TO(L_PROCEED)
            GO_TO(L_FAIL)

        elif opcode == L_PROCEED:
            HANDLER(L_PROCEED, table)
            if pending:
                keep_attempt(vm, &attempt, r)
                pending = False
            vm.fuel -= 1 + (pc - start >> 3)
            if unlikely(must_poll(vm)):
                return pause_at(vm, AT_RETURN, NIL)
            GO_TO(L_RETURN)

        elif opcode == L_RETURN:
            HANDLER(L_RETURN, table)
            x = vm.prover.goals
            if unlikely(x == NIL):
                pause_at(vm, AT_FAILURE, NIL)
                return PROVED
            vm.prover.goals, code, start = slots(x)[GOALS_NEXT], slots(x)[GOALS_CODE], point_of(x)
            pc = restore_goals(x, r)
            NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)

        elif opcode == L_FAIL:
            HANDLER(L_FAIL, table)
            vm.fuel -= 1 + (pc - start >> 3)
            start = pc
            if unlikely(must_poll(vm)):
                if pending:
                    keep_attempt(vm, &attempt, r)
                return pause_at(vm, AT_FAILURE, NIL)
            if pending:
                unbind_to(vm, attempt.trail)
                return_to(vm, vm.prover.choice)
                pending = False
                GO_TO(L_TRY_ROW)
            GO_TO(L_BACKTRACK)

        elif opcode == L_BACKTRACK:
            HANDLER(L_BACKTRACK, table)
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
            load_attempt(slots(x), &attempt)
            copy_words(r, slots(x) + CHOICE_ARGUMENTS, attempt.width)
            GO_TO(L_TRY_ROW)

        elif opcode == L_META:
            HANDLER(L_META, table)
            vm.prover.builtin = NULL
            charge(vm, 2 + (arity_of(need_callable(vm, x)) >> 2))
            if is_control(x):
                code = slots(compile_clause(vm, atoms.true, as_body(vm, x), count | TRANSIENT))[CLAUSE_CODE]
                start = pc = items(code) + CODE_START
                NEXT(vm.prover.handlers[opcode_in(pc[0])], opcode)
            copy_arguments(vm, other, x)
            count, x = count | arity_of(x), symbol_of_term(x)
            place = cache_place(x, count)
            GO_TO(L_LOOK_UP)

        elif opcode == L_INSPECT:
            HANDLER(L_INSPECT, table)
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
            HANDLER(L_YIELD, table)
            vm.registers.value = copy_term(vm, r[0], EXPORTING)
            pause_at(vm, AT_YIELD, r[1])
            return YIELDED

        elif opcode == L_START:
            HANDLER(L_START, table)
            r, other = vm.prover.banks[0], vm.prover.banks[1]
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
    for number in range(LOGIC_OPCODES):
        resolution_loop(NULL, number, logic_handlers)
    for number in range(LOGIC_OPCODES):
        waking_handlers[number] = logic_handlers[<int>L_WAKE]
    for number in range(1, 13):
        builtin(vm, "call", number, NULL, SEALED if number <= 8 else 0).variant = L_META
        builtin(vm, "$call", number, NULL, 0).variant = L_META
    builtin(vm, "clause", 2, NULL, SEALED).variant = L_INSPECT
    builtin(vm, "retract", 1, NULL, SEALED).variant = L_INSPECT
    builtin(vm, "$yield", 2, NULL, 0).variant = L_YIELD
