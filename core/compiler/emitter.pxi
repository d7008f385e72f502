# Assembling one procedure: its instructions, registers, constants, positions and captured variables.
# Procedures nest, and each uses the top of the machine's buffers.

# A block, or the body of a try, that is being compiled.
cdef struct OpenBlock:
    Value label
    int64_t register            # of a try's variable, or DISCARD
    Value exits
    OpenBlock* outer

cdef struct Function:
    Machine* vm
    Value identity              # marks the variables that live in its frame
    Value itself                # the variable that it is bound to, which is then just the callee; or FALSE
    int64_t first_instruction
    int64_t first_constant
    int64_t first_position
    int64_t landing             # the latest place that a jump leads to
    int64_t last_yield          # the index of the latest OP_YIELD
    int64_t position
    int64_t free_register
    int64_t frame_size
    int64_t loop_floor          # variables from this register on are not needed by another round of any loop
    ListBuilder captured
    Value places                # of the variables and labels that it may not write to, as an association list
    Value meanings              # only when making stack maps (see stack_maps.pxi), and otherwise FALSE
    Value sites
    OpenBlock* blocks
    ListBuilder handlers        # each as a bytevector


cdef Function start_function(Machine* vm, Value itself) noexcept nogil:
    vm.roots.serial += 1
    return Function(vm, fixnum(vm.roots.serial), itself, vm.code.count, vm.constants.count, vm.positions.count,
                    0, 0, 0, ARGUMENTS, ARGUMENTS, ARGUMENTS, start_list(), NIL, FALSE, NIL, NULL, start_list())

cdef inline int64_t here(Function* function) noexcept nogil:
    return function.vm.code.count - function.first_instruction

cdef inline Instruction* instruction_numbered(Function* function, int64_t index) noexcept nogil:
    return <Instruction*>function.vm.code.data + function.first_instruction + index

cdef inline Instruction* emit(Function* function, int opcode, int64_t a, int64_t b, int64_t c) noexcept nogil:
    """Appends an instruction and returns it. The pointer is good until the next instruction is emitted."""
    cdef Instruction* instruction
    push(function.vm, &function.vm.code, 0)
    instruction = instruction_numbered(function, here(function) - 1)
    instruction.op, instruction.a, instruction.b, instruction.c = opcode, a, b, c
    return instruction

cdef inline void emit_wide(Function* function, int opcode, int64_t a, int64_t operand) noexcept nogil:
    set_wide(emit(function, opcode, a, 0, 0), operand)

cdef inline int64_t constant_distance(Function* function) noexcept nogil:
    """Returns how many words the latest constant will lie before the next instruction."""
    return here(function) + PROLOGUE_WORDS + function.vm.constants.count - function.first_constant

cdef void emit_with_constant(Function* function, int opcode, int64_t a, Value constant) noexcept nogil:
    push(function.vm, &function.vm.constants, constant)
    emit_wide(function, opcode, a, -constant_distance(function))

cdef void emit_load(Function* function, int64_t target, Value constant) noexcept nogil:
    if is_immediate(constant) and constant == <int32_t>constant:
        emit_wide(function, OP_IMMEDIATE, target, constant)
    else:
        emit_with_constant(function, OP_CONSTANT, target, constant)

cdef void emit_move(Function* function, int64_t target, int64_t source) noexcept nogil:
    cdef Instruction* last
    if target == source:
        return
    if function.landing < here(function):
        last = instruction_numbered(function, here(function) - 1)
        if last.op == OP_MOVE and last.a + 1 == target:
            last.op, last.c = OP_MOVE_TWO, source
            return
    emit(function, OP_MOVE, target, source, 0)

cdef inline void end_instruction(Function* function) noexcept nogil:
    """Keeps what comes next from being fused with the last word."""
    function.landing = here(function)

cdef void emit_call(Function* function, int opcode, int64_t a, int64_t count, uint32_t identifier) noexcept nogil:
    emit(function, opcode, a, count, 0)
    emit(function, 0, 0, 0, 0)
    site_of(instruction_numbered(function, here(function) - CALL_WORDS))[0] = Site(identifier, here(function))
    end_instruction(function)

cdef inline void mark_position(Function* function, Value position) noexcept nogil:
    """Records the source position of the instructions from the next one on."""
    if integer_of(position) != function.position:
        function.position = integer_of(position)
        push(function.vm, &function.vm.positions, here(function) << POSITION_BITS | function.position)


cdef inline void note_jump(Function* function, Value* jumps) noexcept nogil:
    """Adds the last instruction to a list of jumps that wait for their destination."""
    jumps[0] = cons(function.vm, fixnum(here(function) - 1), jumps[0])

cdef inline void emit_jump(Function* function, int opcode, int64_t a, Value* jumps) noexcept nogil:
    emit(function, opcode, a, 0, 0)
    note_jump(function, jumps)

cdef void land(Function* function, Value jumps) noexcept nogil:
    cdef Instruction* jump
    cdef int64_t distance
    while jumps != NIL:
        distance = here(function) - integer_of(car(function.vm, jumps))
        jump, jumps = instruction_numbered(function, here(function) - distance), cdr(function.vm, jumps)
        if not is_inlined(jump.op):
            set_wide(jump, distance)
        elif distance == <int16_t>distance:
            jump.c = distance
        else:
            pass_limit(function.vm, "a branch of a conditional is longer than 32,767 instructions")
        end_instruction(function)


cdef inline int64_t take_registers(Function* function, int64_t count) noexcept nogil:
    if is_mapping(function):
        forget_registers(function, count)
    function.free_register += count
    if function.free_register > function.frame_size:
        function.frame_size = function.free_register
        if function.frame_size > MAX_REGISTERS:
            pass_limit(function.vm, "a procedure has more than 32,000 operands and variables at once")
    return function.free_register - count

cdef inline void set_place(Function* function, Value variable, int64_t register) noexcept nogil:
    """Notes where a variable or a label lives: in itself, unless it is committed or this only makes stack maps."""
    cdef Machine* vm = function.vm
    if is_mapping(function) or unlikely(has_flag(variable, COMMITTED)):
        function.places = cons(vm, cons(vm, variable, cons(vm, fixnum(register), fixnum(here(function)))), function.places)
    else:
        slots(variable)[VARIABLE_OWNER], slots(variable)[VARIABLE_REGISTER] = function.identity, fixnum(register)
        if variable_is(variable, IS_LABEL):
            slots(variable)[LABEL_ADDRESS] = fixnum(here(function))

cdef inline void place_variable(Function* function, Value variable, int64_t register) noexcept nogil:
    set_place(function, variable, register)
    note_part(function, variable, THE_VARIABLE, register)

cdef inline int64_t register_of(Function* function, Value variable) noexcept nogil:
    """Returns the register of a variable, or the first of a label's. It is 0 if that is not in this frame."""
    cdef Value place
    if slots(variable)[VARIABLE_OWNER] == function.identity:
        return integer_of(slots(variable)[VARIABLE_REGISTER])
    place = find_pair(function.vm, variable, function.places) if unlikely(function.places != NIL) else FALSE
    if place != FALSE:
        return integer_of(cadr(function.vm, place))
    return CALLEE if variable == function.itself else 0

cdef inline int64_t address_of(Function* function, Value label) noexcept nogil:
    cdef Value place = find_pair(function.vm, label, function.places)
    return integer_of(slots(label)[LABEL_ADDRESS] if place == FALSE else cddr(function.vm, place))

cdef int64_t closure_slot(Function* function, Value variable) noexcept nogil:
    cdef Value rest = function.captured.head
    cdef int64_t slot = CLOSURE_SLOTS
    while rest != NIL and car(function.vm, rest) != variable:
        slot, rest = slot + 1, cdr(function.vm, rest)
    charge(function.vm, slot >> 1)
    if rest == NIL:
        add_item(function.vm, &function.captured, variable)
    if slot > MAX_SLOTS:
        pass_limit(function.vm, "a procedure captures more than 4,000 variables")
    return slot


cdef inline void end_function(Function* function) noexcept nogil:
    function.vm.code.count, function.vm.constants.count = function.first_instruction, function.first_constant
    function.vm.positions.count = function.first_position

cdef Value finish_function(Function* function, Value form) noexcept nogil:
    """Makes the code object of the lambda, and returns a closure of it that has no captured variables yet."""
    cdef Machine* vm = function.vm
    cdef int64_t index, count = here(function), positions = vm.positions.count - function.first_position
    cdef int64_t traced = CODE_CONSTANTS + vm.constants.count - function.first_constant
    cdef int64_t offset = traced + PROLOGUE_WORDS, handlers = list_length(vm, function.handlers.head)
    cdef int64_t tables = offset + count + HANDLER_WORDS * handlers
    cdef Value* cell = slots(make_long(vm, CODE, tables + positions + 1 - ITEMS))
    cdef Instruction* entry = <Instruction*>(cell + offset)
    cdef Value awaited = slots(form)[LAMBDA_CAPTURED]
    if count > MAX_INSTRUCTIONS:
        pass_limit(vm, "a procedure is longer than 16 million instructions")
    cell[CODE_TRACED], cell[CODE_LAMBDA], cell[CODE_ORIGIN] = fixnum(traced), form, vm.registers.origin
    cell[CODE_REDEFINED] = fixnum(vm.roots.redefined)
    for index in range(traced - CODE_CONSTANTS):
        cell[traced - 1 - index] = vm.constants.data[function.first_constant + index]
    prologue_of(entry)[0] = Prologue(integer_of(slots(form)[LAMBDA_ARITY]), function.frame_size, 1 + count // 4, offset, 0)
    memcpy(entry, instruction_numbered(function, 0), count * sizeof(Instruction))
    select_opcodes(entry, entry + count)
    for index in range(positions):
        cell[tables + index] = vm.positions.data[function.first_position + index]
    counts_of(object_at(cell))[0] = TableCounts(positions, handlers)
    for index in range(handlers):
        handlers_of(object_at(cell))[index] = (<Handler*>items(car(vm, function.handlers.head)))[0]
        function.handlers.head = cdr(vm, function.handlers.head)
    end_function(function)
    slots(form)[LAMBDA_ITSELF], slots(form)[LAMBDA_CAPTURED] = function.itself, function.captured.head
    cell = closure_cells(awaited) if is_closure(awaited) else new_object(vm, CLOSURE, CLOSURE_ENTRY)
    cell[CLOSURE_ENTRY] = address_value(entry)
    slots(form)[LAMBDA_CODE] = closure_at(cell)
    return closure_at(cell)
