# The machines. A turn borrows one while it runs, so stacks, nurseries and caches are as many as the turns
# that run at once, however many environments there are. The GIL guards the pool.

cdef enum:
    IDLE_MACHINES = 4
    CROWD = 16                  # once so many are in use, further nurseries and chunks are small
    CROWDED_NURSERY_WORDS = 1 << 14

cdef Machine* idle_machines[IDLE_MACHINES]
cdef int idle_count = 0, busy_count = 0


cdef void destroy_machine(Machine* vm) noexcept:
    cdef int index
    for index in range(SYMBOL_CACHE):
        if vm.symbols[index] != NULL:
            release_symbol(vm.symbols[index])
    free_spares(vm, 0)
    trim_scratch(vm, 0)
    trim_regexes(vm, True)
    free(vm.young)
    free(vm.stack)
    free(vm.globals)
    free(NULL if vm.attributes == no_attributes else vm.attributes)
    free(vm)

cdef inline int64_t least_chunk_words() noexcept:
    """malloc hands out pages that were touched before, so a crowd's large chunks would all become resident."""
    return CHUNK_WORDS if busy_count < CROWD else 2 * CROWDED_NURSERY_WORDS

cdef Machine* build_machine() except NULL:
    cdef Machine* vm = <Machine*>calloc(1, sizeof(Machine))
    if vm == NULL:
        raise MemoryError
    vm.chunk_words, vm.attributes = least_chunk_words(), no_attributes
    vm.stack, vm.young = <Value*>calloc(STACK_WORDS + SLACK, sizeof(Value)), take_chunk(vm, 0)
    if vm.stack == NULL or vm.young == NULL:
        destroy_machine(vm)
        raise MemoryError
    vm.stack_capacity, vm.stack_limit, vm.free = STACK_WORDS + SLACK, vm.stack, vm.young.cells
    empty_stack(vm)
    update_dispatch(vm)
    return vm

cdef Machine* borrow_machine(Roots* roots, int layer, int64_t memory_words) except NULL:
    global idle_count, busy_count
    cdef Machine* vm
    while idle_count and unlikely(idle_machines[idle_count - 1].young.capacity < least_chunk_words()):
        idle_count -= 1     # it was built for a crowd that has gone
        destroy_machine(idle_machines[idle_count])
    if idle_count:
        idle_count -= 1
        vm = idle_machines[idle_count]
    else:
        vm = build_machine()
    vm.chunk_words = least_chunk_words()
    busy_count += 1
    vm.roots, vm.layer, vm.memory_words = roots[0], layer, memory_words
    vm.nursery_words = min(max(memory_words >> 2, LEAST_NURSERY_WORDS), vm.chunk_words // 2)
    vm.deferred, vm.form_position, vm.depth, vm.peak_words, vm.stressed = RUNNING, 0, 0, 0, stressing
    vm.slice_ended = vm.is_long = vm.suspended = vm.ending = False
    clear_registers(vm)
    empty_nursery(vm)
    if vm.globals_capacity < global_count:
        grow_global_cache(vm)
    if (vm.dispatch_redefined ^ roots.redefined) & ~(1ULL << IN_PYTHON) or vm.dispatch_count != opcodes_in_use:
        update_dispatch(vm)
    return vm

cdef inline void clear_registers(Machine* vm) noexcept:
    vm.registers = Registers(value=FALSE, site=FALSE, below=NIL, below_top=0, winds=NIL, handlers=NIL, parameters=NIL,
                             answer=FALSE, trail=FALSE, barrier=0, origin=FALSE, flat_copies=FALSE)

cdef void keep_error(Machine* vm, error) noexcept:
    """Gives a Python exception to the machine's turn, which raises it when the machine stops with PYTHON_ERROR."""
    (<Turn>vm.turn).error = error

cdef void return_machine(Machine* vm) noexcept:
    """Gives a machine back to the pool. Whatever it has not sealed is gone."""
    global idle_count, busy_count
    forget_globals(vm)
    forget_attributes(vm)
    vm.library_roots.count, vm.uninterruptible = 0, False
    vm.has_entropy = False
    forget_pages(vm)
    empty_stack(vm)
    empty_nursery(vm)
    empty_mature_space(vm)
    if unlikely(vm.large != NULL):
        sweep_large(vm, False)
    free_spares(vm, SPARE_WORDS)
    release_held(vm)
    trim_scratch(vm, SCRATCH_KEPT)
    if unlikely(vm.used_regexes):
        trim_regexes(vm, False)
    busy_count -= 1
    if idle_count < IDLE_MACHINES and vm.stack_capacity == STACK_WORDS + SLACK:
        idle_machines[idle_count] = vm
        idle_count += 1
    else:
        destroy_machine(vm)
