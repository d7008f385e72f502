# Registers for a clause's variables. A variable holds one only from its first step to its last, so a body may be of any
# length. Those that hold one are *live*, and form a chain that starts with the clause's barrier. Temporaries take the
# registers above.

cdef enum:
    SCRATCH_REGISTER = MAX_SLOTS
    OUTGOING_REGISTERS = MAX_SLOTS + 32     # from here on, one for each argument of a call that has no other
    FEW_VARIABLES = 32          # which may stay live after their last step, so that most clauses never look
    OUTLASTING = -1             # as a variable's `within`: it is on the chain of an OPEN step


cdef int64_t new_register(Plan* plan) noexcept nogil:
    if plan.temporary >= SCRATCH_REGISTER:
        representation_error(plan.vm, "max_variables")
    plan.temporary += 1
    return plan.temporary - 1

cdef inline Local* first_live(Plan* plan) noexcept nogil:
    return local_at(plan, CLAUSE_BARRIER)

cdef inline Local* next_live(Plan* plan, Local* local) noexcept nogil:
    return local_at(plan, local.following) if local.following else NULL

cdef void give_register(Plan* plan, int64_t variable) noexcept nogil:
    cdef Local* local = local_at(plan, variable)
    if local.uses <= 1:
        local.place = SCRATCH_REGISTER
        return
    if plan.spare:
        local.place, plan.spare = local_at(plan, plan.spare).place, local_at(plan, plan.spare).following
    else:
        local.place = new_register(plan)
    local.following, first_live(plan).following = first_live(plan).following, variable
    plan.live_count += 1

cdef void take_back_registers(Plan* plan, int64_t step) noexcept nogil:
    """Moves the variables whose last step is past to the chain of spare ones. An argument is never overwritten."""
    cdef Local* kept = first_live(plan)
    cdef Local* local
    cdef int64_t variable
    charge(plan.vm, plan.live_count)
    while kept.following:
        variable, local = kept.following, next_live(plan, kept)
        if local.last >= step:
            kept = local
            continue
        kept.following, plan.live_count = local.following, plan.live_count - 1
        if local.place >= plan.arguments:
            local.following, plan.spare = plan.spare, variable
    plan.crowded = plan.live_count + (plan.live_count >> 4) + FEW_VARIABLES

cdef void start_registers(Plan* plan, int64_t arity) noexcept nogil:
    """A variable that starts in a branch and is used after it is made before the branches, and so is live from there."""
    cdef int64_t index, opening, outermost
    cdef Local* local
    plan.arguments = plan.temporary = arity
    plan.live_count, plan.placed, plan.crowded = 1, 1, FEW_VARIABLES
    first_live(plan).place = new_register(plan) if first_live(plan).uses else SCRATCH_REGISTER
    for index in range(1, local_count(plan)):
        local = local_at(plan, index)
        opening, outermost = local.within, 0
        while opening and step_at(plan, opening).close < local.last:
            opening, outermost = step_at(plan, opening).within, opening
            charge(plan.vm, 1)
        if outermost:
            local.within, local.following = OUTLASTING, step_at(plan, outermost).outlasting
            step_at(plan, outermost).outlasting = index

cdef inline void give_registers(Plan* plan, int64_t step) noexcept nogil:
    """Gives one to each variable that becomes live at the step. Call it for each step in turn, with no temporary in use."""
    cdef int64_t following, variable = step_at(plan, step).outlasting
    if unlikely(plan.live_count > plan.crowded):
        take_back_registers(plan, step)
    while variable:
        following = local_at(plan, variable).following
        give_register(plan, variable)
        variable = following
    while plan.placed < local_count(plan) and local_at(plan, plan.placed).first <= step:
        if local_at(plan, plan.placed).within != OUTLASTING:
            give_register(plan, plan.placed)
        plan.placed += 1
