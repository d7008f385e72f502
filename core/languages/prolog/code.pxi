# The second half of compiling a clause: from its steps to the engine's instructions.

cdef inline void put_word(Plan* plan, Value word) noexcept nogil:
    push(plan.vm, &plan.vm.code, word)

cdef inline void put_instruction(Plan* plan, int opcode, int64_t a, int64_t b) noexcept nogil:
    put_word(plan, instruction(opcode, a, b))

cdef Value simple_operand(Plan* plan, Value term, int64_t step) noexcept nogil:
    """Returns the operand for a term that is not open. Call it in the order in which the engine will meet the terms."""
    cdef Local* local = local_for(plan, term)
    if local == NULL:
        # The terms of a goal that call/1 compiles are the query's own, and behind a variable none is taken for a constant.
        return make1(plan.vm, LOGIC_VAR, term) if plan.flags & TRANSIENT and is_compound(term) else term
    if local.ready:
        return register_operand(local.place)
    local.ready = step
    return fresh_operand(local.place)

cdef void put_shape(Plan* plan, int pair_opcode, int64_t register, Value term) noexcept nogil:
    put_instruction(plan, pair_opcode + (not is_pair(term)), register, arity_of(term))
    if not is_pair(term):
        put_word(plan, slots(term)[FUNCTOR])

cdef inline void specialise_pair(Value* words) noexcept nogil:
    if is_fresh_operand(words[2]) and (is_fresh_operand(words[1]) or is_register_operand(words[1])):
        words[0] = instruction(L_SPLIT_PAIR if is_fresh_operand(words[1]) else L_EXTEND_LIST, field_a(words), 0)

cdef void match_term(Plan* plan, int64_t register, Value term, int64_t step) noexcept nogil:
    """Emits code that unifies a register with the term. It goes from the outside in, so any depth will do."""
    cdef Machine* vm = plan.vm
    cdef int64_t index, base = vm.work.count, first_free = plan.temporary
    cdef Value part
    plan.may_have_woken = True
    if not is_open(plan, term):
        part = simple_operand(plan, term, step)
        put_instruction(plan, L_MATCH_REGISTER if is_register_operand(part)
                        else L_MATCH_SIMPLE if is_fixnum(part) or is_atom(part) else L_MATCH, register, 0)
        put_word(plan, part)
        return
    while True:
        put_shape(plan, L_MATCH_PAIR, register, term)
        for index in range(arity_of(term)):
            part = arguments_of(term)[index]
            if is_open(plan, part):
                push(vm, &vm.work, part)
            put_word(plan, fresh_operand(new_register(plan)) if is_open(plan, part) else simple_operand(plan, part, step))
        if is_pair(term):
            specialise_pair(vm.code.data + vm.code.count - 3)
        if vm.work.count == base:
            plan.temporary = first_free
            return
        term = pop(&vm.work)
        plan.temporary = register = first_free + vm.work.count - base

cdef int64_t build_parts(Plan* plan, Value term, int64_t step, int depth) noexcept nogil:
    """Leaves its open arguments in consecutive registers, and returns the first."""
    cdef int64_t index, first = plan.temporary
    for index in range(arity_of(term)):
        if is_open(plan, arguments_of(term)[index]):
            build_term(plan, new_register(plan), arguments_of(term)[index], step, depth + 1)
    return first

cdef void put_operands(Plan* plan, Value term, int64_t step, int64_t built) noexcept nogil:
    cdef int64_t index
    plan.temporary = built
    for index in range(arity_of(term)):
        if is_open(plan, arguments_of(term)[index]):
            put_word(plan, register_operand(built))
            built += 1
        else:
            put_word(plan, simple_operand(plan, arguments_of(term)[index], step))

cdef void build_term(Plan* plan, int64_t register, Value term, int64_t step, int depth) noexcept nogil:
    cdef int64_t built
    if not is_open(plan, term):
        put_instruction(plan, L_MOVE, register, 0)
        put_word(plan, simple_operand(plan, term, step))
    elif depth < INLINE_DEPTH:
        built = build_parts(plan, term, step, depth)
        put_shape(plan, L_MAKE_PAIR, register, term)
        put_operands(plan, term, step, built)
    else:
        put_instruction(plan, L_MAKE_VAR, register, 0)
        match_term(plan, register, term, step)


cdef inline bint is_unset(Plan* plan, Value term) noexcept nogil:
    return local_for(plan, term) != NULL and not local_for(plan, term).ready

cdef void put_unification(Plan* plan, Value left, Value right, int64_t step) noexcept nogil:
    cdef int64_t register
    if local_for(plan, left) == NULL or is_unset(plan, right):
        left, right = right, left
    if local_for(plan, left) != NULL and not is_unset(plan, left):
        match_term(plan, local_for(plan, left).place, right, step)
    elif is_unset(plan, left) and not is_open(plan, right):
        build_term(plan, local_for(plan, left).place, right, step, 0)
        local_for(plan, left).ready = step
    else:
        register = new_register(plan)
        build_term(plan, register, right, step, 0)
        match_term(plan, register, left, step)

cdef void put_on_values(Plan* plan, Value word, Value term, int64_t step) noexcept nogil:
    """Emits an instruction whose two operands are the values of the term's arguments."""
    cdef Value operands[2]
    cdef int64_t index, first_free = plan.temporary
    for index in range(2):
        operands[index] = arguments_of(term)[index] if index < arity_of(term) else 0
        if is_callable(operands[index]):
            operands[index] = register_operand(put_function(plan, new_register(plan), operands[index], step))
    put_word(plan, word)
    for index in range(2):
        put_word(plan, simple_operand(plan, operands[index], step))
    plan.temporary = first_free

cdef int64_t put_function(Plan* plan, int64_t register, Value term, int64_t step) noexcept nogil:
    cdef int function = function_for(term)
    cdef int opcode = L_ADD + function - PLUS if function <= TIMES else L_FUNCTION
    put_on_values(plan, instruction(opcode, register, function), term, step)
    return register

cdef void put_evaluation(Plan* plan, Value target, Value expression, int64_t step) noexcept nogil:
    if is_unset(plan, target):
        put_function(plan, local_for(plan, target).place, expression, step)
        local_for(plan, target).ready = step
    else:
        match_term(plan, put_function(plan, new_register(plan), expression, step), target, step)


cdef void put_point(Plan* plan, int64_t node, int64_t step) noexcept nogil:
    cdef int64_t point = plan.vm.code.count
    cdef Local* local = first_live(plan)
    charge(plan.vm, plan.live_count)
    put_word(plan, 0)
    put_word(plan, fixnum(node))
    put_word(plan, fixnum(plan.last_point))
    while local != NULL:
        if local.ready and local.last > step:
            put_instruction(plan, 0, local.place, local.number)
            count_node(plan)
        local = next_live(plan, local)
    plan.vm.code.data[point + POINT_COUNT], plan.last_point = fixnum(plan.vm.code.count - point - POINT_VARIABLES), point

cdef void put_wake_point(Plan* plan, int64_t node, int64_t step) noexcept nogil:
    """
    Makes the wake point that follows a step, if it needs one. Until the code is whole it waits on `vm.work`, with the place
    of its instruction for a link.
    """
    cdef Machine* vm = plan.vm
    cdef Local* barrier = local_at(plan, CLAUSE_BARRIER)
    cdef int64_t index, at = vm.code.count, last_point = plan.last_point
    cdef bint is_needed = plan.may_have_woken and not step_at(plan, step).is_last and not is_call_step(plan, step + 1)
    cdef bint saves_barrier = not barrier.ready and barrier.last > step
    plan.may_have_woken = False
    if not is_needed:
        return
    barrier.ready += saves_barrier
    put_point(plan, node, step)
    barrier.ready -= saves_barrier
    put_instruction(plan, L_RESUME, barrier.place + 1 if saves_barrier else 0, 0)
    vm.code.data[at + POINT_EARLIER] = at
    for index in range(at, vm.code.count):
        push(vm, &vm.work, vm.code.data[index])
    vm.code.count, plan.last_point = at, last_point

cdef void append_wake_points(Plan* plan, int64_t base) noexcept nogil:
    cdef Machine* vm = plan.vm
    cdef int64_t index, at, point = vm.code.count
    for index in range(base, vm.work.count):
        put_word(plan, vm.work.data[index])
    vm.work.count = base
    while point < vm.code.count:
        at, index = vm.code.data[point + POINT_EARLIER], after_point(vm.code.data + point) - vm.code.data
        vm.code.data[at] |= WAKES
        vm.code.data[index] += instruction(0, 0, at - index)
        vm.code.data[point + POINT_EARLIER], plan.last_point, point = fixnum(plan.last_point), point, index + 1

cdef void keep_barrier(Plan* plan, int64_t step) noexcept nogil:
    """Emits the saving of the clause's cut barrier, if a cut comes later. Call it before what may make a choice point."""
    cdef Local* barrier = local_at(plan, CLAUSE_BARRIER)
    if not barrier.ready and barrier.last > step:
        put_instruction(plan, L_MARK, barrier.place, 0)
        barrier.ready = 1

cdef inline int64_t argument_register(Plan* plan, Value goal, int64_t index) noexcept nogil:
    """Returns the register that a call takes an argument from, if that is not open."""
    cdef Local* local = local_for(plan, arguments_of(goal)[index])
    return OUTGOING_REGISTERS + index if local == NULL or local.place == SCRATCH_REGISTER else local.place

cdef void load_arguments(Plan* plan, Value goal, int64_t step) noexcept nogil:
    """Emits code that puts a goal's constants and new variables in registers."""
    cdef int64_t index
    cdef Value part
    for index in range(arity_of(goal)):
        part = arguments_of(goal)[index]
        if is_unset(plan, part):
            put_instruction(plan, L_MAKE_VAR, argument_register(plan, goal, index), 0)
            local_for(plan, part).ready = step
        elif local_for(plan, part) == NULL and not is_open(plan, part):
            build_term(plan, argument_register(plan, goal, index), part, step, 0)

cdef void put_packed_registers(Plan* plan, Value goal, int64_t built) noexcept nogil:
    cdef int64_t index, register
    cdef uint64_t word = 0
    plan.temporary = built
    for index in range(arity_of(goal)):
        if index and not index & 3:
            put_word(plan, word)
            word = 0
        if is_open(plan, arguments_of(goal)[index]):
            register, built = built, built + 1
        else:
            register = argument_register(plan, goal, index)
        word |= <uint64_t>register * sizeof(Value) << 16 * (index & 3)
    put_word(plan, word)

cdef void put_call(Plan* plan, Value goal, int64_t step) noexcept nogil:
    cdef int64_t built = build_parts(plan, goal, step, 0), scoped_arity = arity_of(goal) | plan.flags & IN_LIBRARY
    cdef bint is_last = step_at(plan, step).is_last
    load_arguments(plan, goal, step)
    keep_barrier(plan, step)
    put_instruction(plan, L_EXECUTE if is_last else L_CALL, arity_of(goal),
                    cache_place(symbol_of_term(goal), scoped_arity) | scoped_arity << 16)
    put_word(plan, symbol_of_term(goal))
    put_packed_registers(plan, goal, built)
    if not is_last:
        put_point(plan, step_at(plan, step).node, step)

cdef inline bint is_inline_evaluation(Value goal) noexcept nogil:
    return (is_term(goal, atoms.is_, 2) and is_callable(arguments_of(goal)[1])
            and is_inline_expression(arguments_of(goal)[1], 0))

cdef bint is_call(Plan* plan, Value goal) noexcept nogil:
    return not (goal == atoms.fail or goal == atoms.false or is_inline_evaluation(goal) or comparison_in(goal)
                or inline_builtin(plan, goal) != NULL)

cdef inline bint is_call_step(Plan* plan, int64_t step) noexcept nogil:
    return step_at(plan, step).kind == GOAL_STEP and is_call(plan, step_at(plan, step).subject)

cdef int64_t put_goal(Plan* plan, Value goal, int64_t step) noexcept nogil:
    """Returns where the instruction is that decides a test."""
    cdef Builtin* known = inline_builtin(plan, goal)
    cdef int64_t built
    if goal == atoms.fail or goal == atoms.false:
        put_instruction(plan, L_FAIL, 0, 0)
    elif is_term(goal, atoms.equals, 2):
        put_unification(plan, arguments_of(goal)[0], arguments_of(goal)[1], step)
    elif is_inline_evaluation(goal):
        put_evaluation(plan, arguments_of(goal)[0], arguments_of(goal)[1], step)
    elif comparison_in(goal):
        put_on_values(plan, instruction(L_COMPARE, comparison_in(goal), 0), goal, step)
        return plan.vm.code.count - 3
    elif known == NULL:
        put_call(plan, goal, step)
        plan.may_have_woken = False
    else:
        if known.flags & SEES_CHOICES:
            keep_barrier(plan, step)
            put_instruction(plan, L_NECK, 0, 0)
        built = build_parts(plan, goal, step, 0)
        if known.function == test_term:
            put_instruction(plan, L_TEST, known.variant, 0)
        else:
            put_instruction(plan, L_ARGUMENT if known.function == relate_argument
                            else L_FUNCTOR if known.function == relate_functor else L_BUILTIN, known - builtins, 0)
        put_operands(plan, goal, step, built)
        plan.may_have_woken = not known.flags & PURE_TEST
        return plan.vm.code.count - 1 - known.arity
    return 0


cdef void await_target(Plan* plan, int64_t opening, int64_t at) noexcept nogil:
    """Notes a jump whose target is not yet known. Those of one OPEN step are chained through their `b` fields."""
    plan.vm.code.data[at] += instruction(0, 0, step_at(plan, opening).jumps)
    step_at(plan, opening).jumps = at

cdef void land_jumps(Plan* plan, int64_t at) noexcept nogil:
    cdef Value* word
    while at:
        word = plan.vm.code.data + at
        word[0], at = instruction(opcode_at(word), field_a(word), plan.vm.code.count - at), field_b(word)

cdef void open_branches(Plan* plan, int64_t step) noexcept nogil:
    """
    Emits the start of a disjunction or a conditional, first making the variables that its branches share with what
    follows.
    """
    cdef int64_t closing = step_at(plan, step).close
    cdef Local* local = first_live(plan)
    keep_barrier(plan, step)
    charge(plan.vm, 3 * plan.live_count)
    while local != NULL:
        if not local.ready and local.first < closing < local.last:
            put_instruction(plan, L_MAKE_VAR, local.place, 0)
            local.ready = step
        local = next_live(plan, local)
    if step_at(plan, step).kind == OPEN_STEP:
        put_instruction(plan, L_TRY, 0, 0)
        await_target(plan, step, plan.vm.code.count - 1)

cdef void end_branch(Plan* plan, int64_t step) noexcept nogil:
    cdef int64_t opening = step_at(plan, step).subject, waiting = step_at(plan, opening).jumps
    cdef bint is_first = step_at(plan, step).kind == ELSE_STEP
    cdef Local* local = first_live(plan)
    while local != NULL:
        if local.ready > opening:
            local.ready = 0
        local = next_live(plan, local)
    step_at(plan, opening).jumps = 0
    if is_first and step_at(plan, step - 1).is_last:
        put_instruction(plan, L_PROCEED, 0, 0)
    elif is_first:
        put_instruction(plan, L_JUMP, 0, 0)
        await_target(plan, opening, plan.vm.code.count - 1)
    land_jumps(plan, waiting)
    if is_first and step_at(plan, opening).kind == OPEN_STEP:
        put_point(plan, step_at(plan, opening).node, step)

cdef void put_barrier_step(Plan* plan, int64_t index) noexcept nogil:
    cdef Step* step = step_at(plan, index)
    cdef Local* local = local_at(plan, step.subject)
    if step.kind == CUT_STEP:
        put_instruction(plan, L_CUT if local.ready else L_NECK_CUT, local.place, 0)
    elif step.kind == SOFT_STEP:
        put_instruction(plan, L_SOFT, local.place, step.node)
    elif local.last > index:
        keep_barrier(plan, index)
        put_instruction(plan, L_MARK, local.place, True)
    if step.kind != CUT_STEP:
        local.ready = local.ready or index

cdef void put_steps(Plan* plan) noexcept nogil:
    cdef int64_t index, first_free = plan.temporary
    cdef Step step
    for index in range(2, step_count(plan)):
        step, plan.temporary = step_at(plan, index)[0], first_free
        give_registers(plan, index)
        first_free = plan.temporary
        if step.kind == GOAL_STEP:
            put_goal(plan, step.subject, index)
            put_wake_point(plan, step.node, index)
        elif step.kind == TEST_STEP:
            await_target(plan, step.close, put_goal(plan, step.subject, index))
            plan.may_have_woken = False
        elif step.kind <= SOFT_STEP:
            put_barrier_step(plan, index)
        elif step.kind < ELSE_STEP:
            open_branches(plan, index)
        else:
            end_branch(plan, index)
    put_instruction(plan, L_PROCEED, 0, 0)

cdef void put_head(Plan* plan, Value head) noexcept nogil:
    cdef int64_t index
    cdef Value part
    start_registers(plan, arity_of(head))
    give_registers(plan, 1)
    for index in range(arity_of(head)):
        part = arguments_of(head)[index]
        if is_unset(plan, part):
            local_for(plan, part).place, local_for(plan, part).ready = index, 1
        else:
            match_term(plan, index, part, 1)
    put_wake_point(plan, 0, 1)

cdef void give_code(Machine* vm, Value clause) noexcept nogil:
    cdef Value* cell = slots(clause)
    cdef Plan plan = Plan(vm, integer_of(cell[CLAUSE_FLAGS]), 0, 0, 0, 0, 0, 0, False, 0, 0, 0, 0, 0)
    cdef int64_t base = vm.work.count
    vm.code.count = vm.constants.count = vm.positions.count = 0
    push_zeros(vm, &vm.constants, 2 * sizeof(Step))
    add_local(&plan, -1)
    note_variables(&plan, cell[CLAUSE_HEAD], 1)
    plan_body(&plan, cell[CLAUSE_BODY])
    put_word(&plan, clause)
    put_word(&plan, 0)
    put_head(&plan, cell[CLAUSE_HEAD])
    put_steps(&plan)
    append_wake_points(&plan, base)
    vm.code.data[CODE_LAST_POINT] = fixnum(plan.last_point)
    cell[CLAUSE_CODE] = make_long(vm, VECTOR, vm.code.count)
    copy_words(items(cell[CLAUSE_CODE]), vm.code.data, vm.code.count)
    vm.code.count = vm.constants.count = vm.positions.count = 0
    clear_map(&vm.seen)

cdef Value compile_clause(Machine* vm, Value head, Value body, int flags) noexcept nogil:
    cdef Value* cell = new_object(vm, CLAUSE, CLAUSE_CODE)
    cell[CLAUSE_HEAD], cell[CLAUSE_BODY], cell[CLAUSE_FLAGS] = head, body, fixnum(flags)
    give_code(vm, object_at(cell))
    return object_at(cell)
