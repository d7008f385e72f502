# The first half of compiling a clause: its body as a row of steps, and where each variable is first and last used.
#
# The compiler never looks at what a variable is bound to, so a clause compiles the same after a snapshot. In a goal
# that `call/1` compiles, the variables are the caller's and count as constants, so its arguments are never walked.

cdef enum:
    MAX_CLAUSE_NODES = 1 << 22
    INLINE_DEPTH = 16           # of a term or an expression that is compiled from the inside out
    TRANSIENT = 1               # with IN_LIBRARY, the flags of a clause
    CLAUSE_BARRIER = 0          # the variable that holds the choice point to which the clause cuts

cdef enum StepKind:
    GOAL_STEP
    TEST_STEP                   # a goal that jumps to the alternative if it fails
    MARK_STEP
    CUT_STEP
    SOFT_STEP
    OPEN_STEP
    OPEN_TESTS_STEP
    ELSE_STEP
    CLOSE_STEP
    BODY_STEPS                  # no step, but a part of the body that is still to be planned

# The phases of a soft cut.
cdef enum:
    SOFT_START
    SOFT_SUCCEED
    SOFT_OTHERWISE

cdef struct Step:
    int64_t subject             # a goal, a variable, or the OPEN step that this one belongs to
    int32_t kind
    int32_t node                # its number among the body's parts, in prefix order; or a soft cut's phase
    int32_t is_last             # nothing runs after it
    # Of an OPEN step.
    int32_t close
    int32_t jumps               # the latest instruction that waits to learn where it goes
    int32_t within              # the OPEN step around it, or 0
    int32_t outlasting          # the first of the variables that start inside it and are used after it, or 0

cdef struct Local:
    int32_t number              # by first occurrence, from 0; or minus one minus the node of a cut's barrier
    int32_t first
    int32_t last
    int32_t uses
    int32_t place               # its register
    int32_t ready               # the step that gave it a value on this path, or 0
    int32_t within              # the OPEN step around its first use, or 0
    int32_t following           # in a chain of variables: see registers.pxi

# Steps are on `vm.constants`, from 2, as the head is step 1. Variables are on `vm.positions`. `vm.seen` maps each
# variable to 1 + its index, and each compound term that holds any to -1.
cdef struct Plan:
    Machine* vm
    int flags
    int64_t nodes
    int64_t walked
    int64_t variables
    int64_t within              # the innermost OPEN step that is not closed, or 0
    int64_t temporary
    int64_t last_point
    bint may_have_woken         # the code since the last call or wake point can bind a variable
    # For registers.pxi.
    int64_t arguments
    int64_t live_count
    int64_t placed
    int64_t spare
    int64_t crowded


cdef inline Step* step_at(Plan* plan, int64_t index) noexcept nogil:
    return <Step*>plan.vm.constants.data + index

cdef inline int64_t step_count(Plan* plan) noexcept nogil:
    return plan.vm.constants.count * sizeof(Value) // sizeof(Step)

cdef inline Local* local_at(Plan* plan, int64_t index) noexcept nogil:
    return <Local*>plan.vm.positions.data + index

cdef inline int64_t local_count(Plan* plan) noexcept nogil:
    return plan.vm.positions.count * sizeof(Value) // sizeof(Local)

cdef inline Local* local_for(Plan* plan, Value term) noexcept nogil:
    """Returns what the plan knows of the term if it is one of the clause's variables, and otherwise NULL."""
    return local_at(plan, map_get(&plan.vm.seen, term) - 1) if is_var(term) and map_get(&plan.vm.seen, term) else NULL

cdef inline bint is_open(Plan* plan, Value term) noexcept nogil:
    return is_compound(term) and map_get(&plan.vm.seen, term)

cdef void push_zeros(Machine* vm, Buffer* buffer, size_t size) noexcept nogil:
    for _ in range(size // sizeof(Value)):
        push(vm, buffer, 0)

cdef inline void count_node(Plan* plan) noexcept nogil:
    plan.walked += 1
    charge(plan.vm, 4)
    if plan.walked > MAX_CLAUSE_NODES:
        representation_error(plan.vm, "clause_size")

cdef int64_t add_step(Plan* plan, StepKind kind, int64_t subject, int64_t node) noexcept nogil:
    cdef int64_t index = step_count(plan)
    push_zeros(plan.vm, &plan.vm.constants, sizeof(Step))
    step_at(plan, index)[0] = Step(subject, kind, node, False, 0, 0, plan.within, 0)
    if kind == GOAL_STEP or kind == TEST_STEP:
        note_variables(plan, subject, index)
    elif kind <= SOFT_STEP:
        note_use(plan, subject, index)
    elif kind < ELSE_STEP:
        plan.within = index
    elif kind == CLOSE_STEP:
        step_at(plan, subject).close, plan.within = index, step_at(plan, subject).within
    return index

cdef int64_t add_local(Plan* plan, int64_t number) noexcept nogil:
    push_zeros(plan.vm, &plan.vm.positions, sizeof(Local))
    local_at(plan, local_count(plan) - 1).number = number
    return local_count(plan) - 1

cdef inline void note_use(Plan* plan, int64_t variable, int64_t step) noexcept nogil:
    cdef Local* local = local_at(plan, variable)
    if not local.first:
        local.first, local.within = step, plan.within
    local.last, local.uses = step, local.uses + 1

cdef void note_variables(Plan* plan, Value term, int64_t step) noexcept nogil:
    """
    Notes the step's use of each variable in the term. `vm.work` holds each ancestor, and how many of its arguments are
    done.
    """
    cdef Machine* vm = plan.vm
    cdef int64_t index, base = vm.work.count
    while not plan.flags & TRANSIENT:
        count_node(plan)
        if is_compound(term):
            push(vm, &vm.work, term)
            push(vm, &vm.work, 0)
        elif is_var(term):
            if not map_get(&vm.seen, term):
                map_put(vm, &vm.seen, term, 1 + add_local(plan, plan.variables))
                plan.variables += 1
            note_use(plan, map_get(&vm.seen, term) - 1, step)
            index = vm.work.count - 2
            while index >= base and not map_get(&vm.seen, vm.work.data[index]):
                map_put(vm, &vm.seen, vm.work.data[index], -1)
                index -= 2
        while vm.work.count > base and vm.work.data[vm.work.count - 1] == arity_of(vm.work.data[vm.work.count - 2]):
            vm.work.count -= 2
        if vm.work.count == base:
            return
        term = arguments_of(vm.work.data[vm.work.count - 2])[vm.work.data[vm.work.count - 1]]
        vm.work.data[vm.work.count - 1] += 1


cdef inline bint is_connective(Value term) noexcept nogil:
    return has_kind(term, STRUCTURE) and arity_of(term) == 2 and slots(term)[FUNCTOR] in (
        atoms.comma, atoms.semicolon, atoms.bar, atoms.arrow, atoms.soft_arrow)

cdef inline bint is_control(Value term) noexcept nogil:
    return is_connective(term) or is_term(term, atoms.negation, 1)

cdef Value as_body(Machine* vm, Value term) noexcept nogil:
    """
    Returns the term as a clause's body, which has no variable, bound or not, in the place of a goal. `vm.work` holds each
    right operand that is still to be converted, over the address that its result goes to.
    """
    cdef Value result, whole = deref(vm, term)
    cdef Value* target = &result
    cdef int64_t base = vm.work.count, parts = 0
    while True:
        term, parts = deref(vm, term), parts + 1
        charge(vm, 3)
        if parts > MAX_CLAUSE_NODES:
            pass_limit(vm, "a goal has more than four million parts, or contains itself")
        if is_connective(term):
            target[0] = term2(vm, slots(term)[FUNCTOR], NIL, NIL)
            push(vm, &vm.work, <Value>(arguments_of(target[0]) + 1))
            push(vm, &vm.work, argument(vm, term, 1))
            target, term = arguments_of(target[0]), argument(vm, term, 0)
        elif is_term(term, atoms.negation, 1):
            target[0], term = term1(vm, atoms.negation, NIL), argument(vm, term, 0)
            target, term = arguments_of(target[0]), term if is_callable(term) else term1(vm, atoms.call, term)
        else:
            target[0] = term1(vm, atoms.call, term) if is_var(term) else up_to_date(vm, term) if is_compound(term) else term
            if not is_callable(target[0]):
                type_error(vm, "callable", whole)
            if vm.work.count == base:
                return result
            term = pop(&vm.work)
            target = <Value*>pop(&vm.work)


cdef bint is_inline_expression(Value term, int depth) noexcept nogil:
    cdef int64_t index
    if not is_callable(term):
        return True
    if depth > INLINE_DEPTH or not function_for(term):
        return False
    for index in range(arity_of(term)):
        if not is_inline_expression(arguments_of(term)[index], depth + 1):
            return False
    return True

cdef inline int comparison_in(Value goal) noexcept nogil:
    """Returns the orders that the goal accepts if it compares two expressions that need no call, and otherwise 0."""
    cdef int orders = map_get(&comparison_orders, symbol_of_term(goal)) if arity_of(goal) == 2 else 0
    if orders and is_inline_expression(arguments_of(goal)[0], 0) and is_inline_expression(arguments_of(goal)[1], 0):
        return orders
    return 0

cdef Builtin* inline_builtin(Plan* plan, Value goal) noexcept nogil:
    cdef Builtin* found = builtin_for(goal)
    return found if found != NULL and found.function != NULL and (found.flags & SEALED or plan.flags & IN_LIBRARY) else NULL

cdef bint is_test(Plan* plan, Value goal) noexcept nogil:
    for _ in range(INLINE_DEPTH):
        if not is_term(goal, atoms.comma, 2) or not is_single_test(plan, arguments_of(goal)[0]):
            break
        goal = arguments_of(goal)[1]
    return is_single_test(plan, goal)

cdef bint is_single_test(Plan* plan, Value goal) noexcept nogil:
    if not is_compound(goal):
        return False
    return comparison_in(goal) or inline_builtin(plan, goal) != NULL and inline_builtin(plan, goal).flags & PURE_TEST


cdef inline void postpone(Plan* plan, StepKind kind, int64_t subject, int64_t detail) noexcept nogil:
    """Leaves a step on `vm.work`. The last one left is the first to be added."""
    push(plan.vm, &plan.vm.work, subject)
    push(plan.vm, &plan.vm.work, detail << 8 | kind)

cdef inline void postpone_body(Plan* plan, Value body, int64_t barrier, int64_t tests_of) noexcept nogil:
    postpone(plan, BODY_STEPS, body, tests_of << 28 | barrier)

cdef void plan_condition(Plan* plan, Value condition, bint is_soft, Value then, Value otherwise,
                         int64_t barrier) noexcept nogil:
    """
    Opens an if-then-else and postpones the rest of it. A branch that is 0 is not in the text: the first then fails, and
    the second does the opposite of the first.
    """
    cdef int64_t opening, outside = 0, inside = barrier
    if is_test(plan, condition):
        opening = add_step(plan, OPEN_TESTS_STEP, 0, plan.nodes)
    else:
        outside, inside = add_local(plan, -1 - 2 * plan.nodes), add_local(plan, -2 - 2 * plan.nodes)
        add_step(plan, SOFT_STEP if is_soft else MARK_STEP, outside, SOFT_START)
        opening = add_step(plan, OPEN_STEP, 0, plan.nodes)
        add_step(plan, MARK_STEP, inside, 0)
    postpone(plan, CLOSE_STEP, opening, 0)
    if otherwise:
        postpone_body(plan, otherwise, barrier, 0)
    elif then:
        postpone(plan, GOAL_STEP, atoms.fail, 0)
    if is_soft and outside:
        postpone(plan, SOFT_STEP, outside, SOFT_OTHERWISE)
    postpone(plan, ELSE_STEP, opening, 0)
    if then:
        postpone_body(plan, then, barrier, 0)
    else:
        postpone(plan, GOAL_STEP, atoms.fail, 0)
    if outside:
        postpone(plan, SOFT_STEP if is_soft else CUT_STEP, outside, SOFT_SUCCEED)
    postpone_body(plan, condition, inside, 0 if outside else opening)

cdef void plan_argument(Plan* plan, Value goal) noexcept nogil:
    """Adds the steps of arg/3, which needs a call only to go through the places, when it is given no index."""
    cdef Value index = arguments_of(goal)[0], direct = make_term(plan.vm, atoms.given_arg, arguments_of(goal), 3)
    cdef int64_t opening, testing
    if not is_var(index):
        add_step(plan, GOAL_STEP, direct, plan.nodes)
        return
    opening = add_step(plan, OPEN_TESTS_STEP, 0, plan.nodes)
    testing = add_step(plan, TEST_STEP, term1(plan.vm, atoms.nonvar, index), plan.nodes)
    step_at(plan, testing).close = opening
    add_step(plan, GOAL_STEP, direct, plan.nodes)
    add_step(plan, ELSE_STEP, opening, 0)
    add_step(plan, GOAL_STEP, goal, plan.nodes)
    add_step(plan, CLOSE_STEP, opening, 0)

cdef inline bint is_condition(Value term) noexcept nogil:
    return is_term(term, atoms.arrow, 2) or is_term(term, atoms.soft_arrow, 2)

cdef inline void plan_first_goal(Plan* plan, Value body, int64_t barrier, int64_t tests_of) noexcept nogil:
    """Starts a body's steps and postpones the rest. `tests_of` is the OPEN step if it is a condition made of tests."""
    cdef Value left, right
    cdef int64_t opening
    while True:
        count_node(plan)
        plan.nodes += 1
        if not is_term(body, atoms.comma, 2):
            break
        postpone_body(plan, arguments_of(body)[1], barrier, tests_of)
        body = arguments_of(body)[0]
    if body == atoms.cut:
        add_step(plan, CUT_STEP, barrier, 0)
    elif is_term(body, atoms.negation, 1):
        plan_condition(plan, arguments_of(body)[0], False, 0, 0, barrier)
    elif is_connective(body):
        left = body if is_condition(body) else arguments_of(body)[0]
        right = 0 if is_condition(body) else need_callable(plan.vm, arguments_of(body)[1])
        if is_condition(left):
            plan_condition(plan, arguments_of(left)[0], slots(left)[FUNCTOR] == atoms.soft_arrow,
                           need_callable(plan.vm, arguments_of(left)[1]), right, barrier)
        else:
            opening = add_step(plan, OPEN_STEP, 0, plan.nodes)
            postpone(plan, CLOSE_STEP, opening, 0)
            postpone_body(plan, right, barrier, 0)
            postpone(plan, ELSE_STEP, opening, 0)
            postpone_body(plan, left, barrier, 0)
    elif tests_of:
        opening = add_step(plan, TEST_STEP, body, plan.nodes)
        step_at(plan, opening).close = tests_of
    elif is_term(body, atoms.arg, 3):
        plan_argument(plan, body)
    elif need_callable(plan.vm, body) != atoms.true:
        add_step(plan, GOAL_STEP, body, plan.nodes)

cdef void mark_last_steps(Plan* plan) noexcept nogil:
    cdef int64_t index
    cdef Step* following
    step_at(plan, step_count(plan) - 1).is_last = True
    for index in range(step_count(plan) - 2, 0, -1):
        following = step_at(plan, index + 1)
        if following.kind >= ELSE_STEP:
            step_at(plan, index).is_last = step_at(plan, step_at(plan, following.subject).close).is_last

cdef void plan_body(Plan* plan, Value body) noexcept nogil:
    cdef int64_t detail, base = plan.vm.work.count
    cdef Value subject
    postpone_body(plan, body, CLAUSE_BARRIER, 0)
    while plan.vm.work.count > base:
        detail = pop(&plan.vm.work)
        subject = pop(&plan.vm.work)
        if detail & 255 == BODY_STEPS:
            plan_first_goal(plan, subject, detail >> 8 & (1 << 28) - 1, detail >> 36)
        else:
            add_step(plan, <StepKind>(detail & 255), subject, detail >> 8)
    mark_last_steps(plan)
