# The primitives that have instructions of their own.
#
# A program may rebind any of their names, even after code that uses them has been compiled, and pays no
# test for that. Instead, rebinding sets a bit in the environment, and a machine that runs such an
# environment sends those opcodes to OP_GUARD, which makes an ordinary call. So primitives that share a handler
# still get an opcode each. No program can rebind a private primitive, whose name starts with %, so it takes no bit.

cdef enum Shape:
    COMPUTES                    # a = f(b, c)
    TESTS                       # f(a, b) decides whether to jump by c
    CHANGES                     # f(a, b, c)

cdef struct Inlined:
    Value name
    Value primitive
    Shape shape
    int operands
    uint16_t opcode
    uint16_t immediate_opcode   # takes its second operand in the instruction; 0 if there is none
    int16_t parameter           # goes where the second operand would, if there is only one
    bint is_named               # then `immediate_opcode` takes its last operand, a text, as a constant
    bint advances               # a test whose second operand is a variable, which gets the result unless that is ABSENT
    uint16_t run_opcode         # takes more than two operands; 0 if there is none

# Indexes in `inlined`. The low ones are also bits of `Roots.redefined`, which code keeps as a fixnum.
cdef enum:
    LAST_REBINDABLE = 61
    AMENDMENTS = 63             # not a primitive: `constrain!` has changed some procedure
    FIRST_PRIVATE = 64
    MAX_INLINED = 256

cdef Inlined inlined[MAX_INLINED]
cdef int last_public = 0, last_private = FIRST_PRIVATE - 1
cdef int not_index              # of the primitive that negates a test


cdef int take_inlined_index(bint is_private) noexcept nogil:
    global last_public, last_private
    last_public, last_private = last_public + (not is_private), last_private + is_private
    if last_public > LAST_REBINDABLE or last_private == MAX_INLINED:
        Py_FatalError("strobe: there are more than 61 public inlined primitives, or 192 private ones")
    return last_private if is_private else last_public

cdef void dedicate_with_fused(int opcode, int index, int operands) noexcept nogil:
    """Gives the opcode to a primitive, with a copy of each superinstruction that starts with it."""
    while opcode:
        opcodes[opcode].primitive, opcodes[opcode].operands = index, operands
        opcodes[opcode].orders = primitive_of(inlined[index].primitive).variant
        if opcodes[opcode].next_fused:
            opcodes[opcode].next_fused = share_handler(opcodes[opcode].next_fused)
        opcode = opcodes[opcode].next_fused

cdef void dedicate(int opcode, int index, int operands) noexcept nogil:
    """Gives a new opcode to a primitive, with an inverse and superinstructions of its own."""
    dedicate_with_fused(opcode, index, operands)
    if opcodes[opcode].inverse:
        opcodes[opcode].inverse = share_handler(opcodes[opcode].inverse)
        dedicate_with_fused(opcodes[opcode].inverse, index, operands)

cdef int add_inlined(Value twin, Value primitive, int index, Shape shape, int operands, int opcode,
                     int immediate_opcode) noexcept nogil:
    inlined[index] = Inlined(public_name(twin), primitive, shape, operands, opcode, immediate_opcode,
                             primitive_of(primitive).variant, False, False, 0)
    symbol_of(twin).inline_index = index
    dedicate(opcode, index, IN_REGISTERS)
    if immediate_opcode:
        dedicate(immediate_opcode, index, WITH_IMMEDIATE)
    return index

cdef int inline_as(Machine* vm, const char* name, Shape shape, int operands, int opcode,
                   int immediate_opcode) noexcept nogil:
    """Gives a primitive of Scheme's library an instruction, and returns its index in `inlined`."""
    cdef Value symbol = intern_ascii(vm, name)
    cdef int index = take_inlined_index(name[0] == c'%')
    if index <= LAST_REBINDABLE:
        symbol_of(symbol).inline_index = index
    return add_inlined(twin_of(vm, symbol), library_value(vm, symbol), index, shape, operands,
                       share_handler(opcode), share_handler(immediate_opcode) if immediate_opcode else 0)

cdef void inline_runs(int index, int opcode) noexcept nogil:
    inlined[index].run_opcode = share_handler(opcode)
    dedicate(inlined[index].run_opcode, index, IN_RUN)


cdef inline bint is_redefined(Machine* vm, int index) noexcept nogil:
    return vm.roots.redefined >> index & 1

cdef inline void note_rebinding(Machine* vm, Value name) noexcept nogil:
    """
    Notes that a name is rebound, if it is an inlined primitive's. Code that is compiled from then on makes plain calls.
    """
    if unlikely(symbol_of(name).inline_index) and not symbol_of(name).is_twin:
        vm.roots.redefined |= 1ULL << symbol_of(name).inline_index
        update_dispatch(vm)

cdef inline Inlined* inlined_call(Machine* vm, Value form) noexcept nogil:
    """Returns the inlined primitive that the form calls, or NULL unless it is a call that has an instruction."""
    cdef Symbol* name
    if not has_kind(form, CALL_FORM) or not is_symbol(items(form)[OPERATOR]):
        return NULL
    name = symbol_of(items(form)[OPERATOR])
    if not name.inline_index or not name.is_twin and is_redefined(vm, name.inline_index):
        return NULL
    cdef Inlined* entry = inlined + name.inline_index
    if entry.operands != operand_count(form):
        return entry if entry.run_opcode and 2 < operand_count(form) <= LONGEST_RUN else NULL
    cdef Value last = items(form)[length_of(form) - 1]
    return NULL if entry.advances and not (has_kind(last, VARIABLE) and variable_is(last, MUTABLE)) else entry


cdef inline bint needs_guard(Machine* vm, int opcode) noexcept nogil:
    cdef int index = opcodes[opcode].primitive
    return (0 < index <= LAST_REBINDABLE and is_redefined(vm, index)
            or index and inlined[index].shape == TESTS and is_redefined(vm, not_index))

cdef void guard_rebound(Machine* vm) noexcept nogil:
    """Sends rebound primitives to OP_GUARD, and turns off the shortcuts and superinstructions that would run one."""
    cdef uint8_t is_guarded[OPCODE_COUNT]
    cdef int opcode
    cdef bint guards_comparison = False
    memset(is_guarded, 0, sizeof(is_guarded))
    for opcode in range(OPCODE_COUNT, opcodes_in_use):
        if needs_guard(vm, opcode):
            vm.dispatch[opcode], is_guarded[opcodes[opcode].handled_as] = handlers[OP_GUARD], True
            guards_comparison |= opcodes[opcode].is_comparison
    for opcode in range(OP_REPEAT, OP_REPEAT_UNTIL + 1):
        if guards_comparison:
            vm.dispatch[opcode], is_guarded[opcode] = handlers[OP_SKIP], True
    for opcode in range(opcodes_in_use):
        if is_guarded[opcodes[opcode].second] | is_guarded[opcodes[opcode].third] and not needs_guard(vm, opcode):
            vm.dispatch[opcode] = handlers[opcodes[opcode].handled_as]

cdef void update_dispatch(Machine* vm) noexcept nogil:
    """Makes the machine's dispatch table fit the primitives that its environment has rebound."""
    memcpy(vm.dispatch, handlers, opcodes_in_use * sizeof(void*))
    if vm.roots.redefined & (2ULL << LAST_REBINDABLE) - 1:
        guard_rebound(vm)
    vm.dispatch_redefined, vm.dispatch_count = vm.roots.redefined, opcodes_in_use
    set_stack_limit(vm, vm.stack_limit)


cdef inline Inlined* inlined_at(Instruction* instruction) noexcept nogil:
    return inlined + opcodes[instruction.op].primitive

cdef inline Value name_at(Instruction* instruction) noexcept nogil:
    return (<Value*>instruction)[instruction.c]

cdef inline bint is_overridden(Machine* vm, Instruction* instruction) noexcept nogil:
    return (instruction.flags & GUARDED and is_redefined(vm, opcodes[instruction.op].primitive)
            or instruction.flags & NEGATED and is_redefined(vm, not_index))

cdef inline int gather_operands(Instruction* instruction, Value* frame, Value* operands) noexcept nogil:
    """Returns how many there are."""
    cdef Inlined* entry = inlined_at(instruction)
    cdef int64_t first = instruction.b if entry.shape == COMPUTES else instruction.a
    cdef int64_t second = instruction.c if entry.shape == COMPUTES else instruction.b
    cdef bint swapped = instruction.flags & SWAPPED != 0
    cdef int layout = opcodes[instruction.op].operands
    if unlikely(layout == IN_RUN):
        memcpy(operands, frame + first, second * sizeof(Value))
        return second
    operands[swapped] = frame[first]
    if entry.is_named and layout == WITH_IMMEDIATE:
        operands[1] = frame[instruction.b]
        operands[entry.operands - 1] = name_at(instruction)
        return entry.operands
    if entry.operands > 1:
        operands[not swapped] = second if layout == WITH_IMMEDIATE else frame[second]
    if entry.operands > 2:
        operands[2] = frame[instruction.c]
    return entry.operands

cdef inline Instruction* finish_inlined(Instruction* instruction, Value* frame, Value result, bint negated) noexcept nogil:
    """Does with the result of a call what the instruction would have done, and returns the next one."""
    cdef Shape shape = inlined_at(instruction).shape
    if unlikely(inlined_at(instruction).advances):
        if result != ABSENT:
            frame[instruction.b] = result
        result = boolean(result != ABSENT)
    if shape == COMPUTES:
        frame[instruction.a] = result
    elif shape == TESTS and ((result != FALSE) != negated) == instruction.flags & JUMP_WHEN_TRUE:
        return instruction + instruction.c
    elif instruction.flags & VALUE_FOLLOWS and (negated or not instruction.flags & NEGATED):
        frame[instruction[1].a] = result
        return instruction + 2
    return instruction + 1

cdef Value run_generically(Machine* vm, Instruction* instruction, Value* frame) noexcept nogil:
    """Returns the primitive's result, or a signal if it has opened a frame for a call that will give the result."""
    cdef Value operands[LONGEST_RUN]
    cdef int count = gather_operands(instruction, frame, operands)
    vm.callee = inlined_at(instruction).primitive
    vm.fuel -= 2
    return primitive_of(vm.callee).function(vm, operands, count)

cdef void call_override(Machine* vm, Instruction* instruction) noexcept nogil:
    """Turns the instruction at which the machine has stopped into a call of what its name now means."""
    cdef Inlined* entry = inlined_at(instruction)
    cdef Value call[3 + LONGEST_RUN]
    cdef int count = 0
    if instruction.flags & NEGATED:
        call[0], call[1], count = library_value(vm, names.negated), bound_value(vm, inlined[not_index].name), 2
    call[count] = bound_value(vm, entry.name) if instruction.flags & GUARDED else entry.primitive
    count += gather_operands(instruction, vm.frame, call + count + 1)
    if not instruction.flags & IN_TAIL_POSITION:
        open_frame_above(vm)
    memcpy(vm.frame + CALLEE, call, (1 + count) * sizeof(Value))
    vm.argc = count
