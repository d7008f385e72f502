# Core forms to register bytecode, in one pass.
#
# Each form is compiled with its continuation, which is known at compile time and is one of four: return
# the value (TAIL), ignore it (DISCARD), put it in a register and go on, or branch on it (`compile_test`).
# Only a call that is not in tail position has to make its continuation at run time: a frame, and a
# return address into the code that follows.
#
# Closures are flat, so variables that are assigned live in boxes, unless they are MUTABLE.
# Registers are taken and given back like a stack, and a form writes its target register last of all, so it may still read
# what was there.

cdef enum:
    TAIL = -1
    DISCARD = -2
    MENTION_SEARCH = 48         # forms that `may_mention` looks at before it gives up


cdef inline int64_t result_register(Function* function, int64_t target) noexcept nogil:
    return target if target >= 0 else take_registers(function, 1)

cdef inline void deliver_register(Function* function, int64_t register, int64_t target) noexcept nogil:
    if target == TAIL:
        emit(function, OP_RETURN, register, 0, 0)
    elif target != DISCARD:
        emit_move(function, target, register)

cdef void deliver_constant(Function* function, Value constant, int64_t target) noexcept nogil:
    cdef int64_t register
    if target != DISCARD:
        register = result_register(function, target)
        emit_load(function, register, constant)
        deliver_register(function, register, target)

cdef int64_t storage_of(Function* function, Value variable) noexcept nogil:
    """Returns a register that holds the variable or, if it is boxed, its box."""
    cdef int64_t register = register_of(function, variable)
    if register == 0:
        register = take_registers(function, 1)
        emit(function, OP_CAPTURED, register, closure_slot(function, variable), 0)
    return register

cdef int64_t compile_operand(Function* function, Value form) noexcept nogil:
    """Returns a register that holds the value, taking one if need be."""
    cdef int64_t register
    if has_kind(form, VARIABLE) and not is_boxed(form):
        return storage_of(function, form)
    register = take_registers(function, 1)
    compile_form(function, form, register)
    return register

cdef inline void compile_part(Function* function, Value form, int64_t index, int64_t register) noexcept nogil:
    """Compiles an item of a call or a loop into a register, where it waits while the later ones are evaluated."""
    compile_form(function, items(form)[index], register)
    note_part(function, form, index, register)

cdef void compile_reference(Function* function, Value form, int64_t target) noexcept nogil:
    cdef int64_t register = 0 if is_symbol(form) or is_boxed(form) else register_of(function, form)
    if register == 0 and target == DISCARD and not is_symbol(form) and not is_boxed(form):
        closure_slot(function, form)
    elif register == 0:
        register = result_register(function, target)
        if is_symbol(form):
            emit_wide(function, OP_GLOBAL, register, global_id(function.vm, form))
        elif is_boxed(form):
            if register_of(function, form):
                emit(function, OP_UNBOX, register, register_of(function, form), 0)
            else:
                emit(function, OP_UNBOX_CAPTURED, register, closure_slot(function, form), 0)
            if variable_is(form, USED_EARLY):
                emit_with_constant(function, OP_CHECK_READY, register, slots(form)[VARIABLE_NAME])
        else:
            emit(function, OP_CAPTURED, register, closure_slot(function, form), 0)
    deliver_register(function, register, target)

cdef void assign_register(Function* function, int64_t register, Value value) noexcept nogil:
    # A call would make its frame at a target that is the last register in use, and a raise would leave that frame there.
    take_registers(function, register == function.free_register - 1)
    compile_form(function, value, register if register >= ARGUMENTS else DISCARD)

cdef void compile_assignment(Function* function, Value form, int64_t target) noexcept nogil:
    cdef Value place = slots(form)[TARGET]
    if not is_symbol(place) and not is_boxed(place):
        assign_register(function, register_of(function, place), slots(form)[NEW_VALUE])
        deliver_constant(function, UNSPECIFIED, target)
        return
    cdef int64_t register = compile_operand(function, slots(form)[NEW_VALUE])
    if has_kind(form, DEFINE_FORM):
        emit_with_constant(function, OP_DEFINE, register, place)
    elif is_symbol(place):
        mark_position(function, slots(form)[ASSIGN_POSITION])
        emit_with_constant(function, OP_SET_GLOBAL, register, place)
    elif register_of(function, place):
        emit(function, OP_SET_BOX, register_of(function, place), register, 0)
    else:
        emit(function, OP_SET_CAPTURED, register, closure_slot(function, place), 0)
    deliver_constant(function, UNSPECIFIED, target)


cdef void receive_parameters(Function* function, Value parameters, int64_t register) noexcept nogil:
    while parameters != NIL:
        place_variable(function, car(function.vm, parameters), register)
        if is_boxed(car(function.vm, parameters)):
            emit(function, OP_BOX, register, 0, 0)
        parameters, register = cdr(function.vm, parameters), register + 1

cdef inline void compile_body(Function* function, Value form) noexcept nogil:
    cdef Value parameters = slots(form)[LAMBDA_PARAMETERS]
    receive_parameters(function, parameters, take_registers(function, list_length(function.vm, parameters)))
    compile_form(function, slots(form)[LAMBDA_BODY], TAIL)

cdef Value compile_procedure(Machine* vm, Value form, Value itself) noexcept nogil:
    cdef Function function
    if slots(form)[LAMBDA_CODE] != FALSE:
        return slots(form)[LAMBDA_CODE]
    function = start_function(vm, itself)
    compile_body(&function, form)
    return finish_function(&function, form)

cdef void compile_lambda(Function* function, Value form, Value itself, int64_t target) noexcept nogil:
    cdef Machine* vm = function.vm
    cdef Value closure = compile_procedure(vm, form, itself), rest = slots(form)[LAMBDA_CAPTURED]
    cdef int64_t source, register = result_register(function, target)
    if rest == NIL:
        emit_with_constant(function, OP_CONSTANT, register, closure)
    else:
        emit_with_constant(function, OP_CLOSURE, register, closure_cells(closure)[CLOSURE_ENTRY])
        emit(function, OP_CLOSURE, list_length(vm, rest), 0, 0)
    while rest != NIL:
        source = register_of(function, car(vm, rest))
        emit(function, OP_CLOSURE, source, 0 if source else closure_slot(function, car(vm, rest)), 0)
        rest = cdr(vm, rest)
    deliver_register(function, register, target)

cdef inline bint is_recursive_lambda(Value* step) noexcept nogil:
    return step[0] != FALSE and variable_is(step[0], RECURSIVE) and has_kind(step[1], LAMBDA_FORM)

cdef Value* compile_lambda_group(Function* function, Value* first, Value* end) noexcept nogil:
    """Makes neighbouring closures, then gives each those that were made after it. Returns the next step."""
    cdef Machine* vm = function.vm
    cdef Value* last = first
    cdef Value* step = first
    cdef Value rest
    cdef int64_t slot, own, other
    while last < end and is_recursive_lambda(last):
        if not is_boxed(last[0]):
            place_variable(function, last[0], take_registers(function, 1))
        last += 2
    while step < last:
        if not is_boxed(step[0]):
            compile_lambda(function, step[1], step[0], register_of(function, step[0]))
        step += 2
    while first < last:
        rest, slot, own = slots(first[1])[LAMBDA_CAPTURED], CLOSURE_SLOTS, register_of(function, first[0])
        if is_boxed(first[0]):
            compile_step(function, first[0], first[1])
            rest = NIL
        while rest != NIL:
            other = register_of(function, car(vm, rest))
            if other > own:
                emit(function, OP_PATCH, own, slot, other)
            rest, slot = cdr(vm, rest), slot + 1
        first += 2
    return last

cdef void compile_step(Function* function, Value variable, Value value) noexcept nogil:
    cdef int64_t register = function.free_register
    if variable == FALSE:
        compile_form(function, value, DISCARD)
    elif variable_is(variable, RECURSIVE) and is_boxed(variable):
        emit(function, OP_SET_BOX, register_of(function, variable), compile_operand(function, value), 0)
        function.free_register = register
    else:
        compile_form(function, value, take_registers(function, 1))
        place_variable(function, variable, register)
        if is_boxed(variable):
            emit(function, OP_BOX, register, 0, 0)

cdef void compile_steps(Function* function, Value form) noexcept nogil:
    """Compiles all of a BIND_FORM but its body."""
    cdef Value* step = items(form)
    cdef Value* end = step + length_of(form) - 1
    while step < end:
        if step[0] != FALSE and variable_is(step[0], RECURSIVE) and is_boxed(step[0]):
            place_variable(function, step[0], take_registers(function, 1))
            emit_load(function, register_of(function, step[0]), UNBOUND)
            emit(function, OP_BOX, register_of(function, step[0]), 0, 0)
        step += 2
    step = items(form)
    while step < end:
        if is_recursive_lambda(step):
            step = compile_lambda_group(function, step, end)
        else:
            compile_step(function, step[0], step[1])
            step += 2

cdef inline void let_go_if_last_use(Function* function, Value form) noexcept nogil:
    """Clears a variable's register after its only use, so that a loop that walks a stream does not keep its head."""
    if (has_kind(form, VARIABLE) and slots(form)[VARIABLE_USES] == ONE and not is_boxed(form)
            and register_of(function, form) >= function.loop_floor):
        emit_load(function, register_of(function, form), UNSPECIFIED)

cdef Value enter_loop(Function* function, Value form) noexcept nogil:
    """Returns the body."""
    cdef Value label = items(form)[LOOP_LABEL]
    cdef int64_t index, first = function.free_register
    for index in range(operand_count(form)):
        compile_part(function, form, OPERANDS + index, take_registers(function, 1))
        let_go_if_last_use(function, items(form)[OPERANDS + index])
    set_place(function, label, first)
    function.loop_floor = first
    end_instruction(function)
    receive_parameters(function, slots(items(form)[LOOP_LAMBDA])[LAMBDA_PARAMETERS], first)
    return slots(items(form)[LOOP_LAMBDA])[LAMBDA_BODY]


cdef bint may_mention(Function* function, Value form, int64_t register, int* budget) noexcept nogil:
    cdef int64_t slot
    budget[0] -= 1
    if budget[0] < 0:
        return True
    if is_symbol(form) or is_constant(form):
        return False
    if has_kind(form, VARIABLE):
        return register_of(function, form) == register
    if has_kind(form, LAMBDA_FORM):
        return may_mention(function, slots(form)[LAMBDA_BODY], register, budget)
    for slot in range(1, size_of(slots(form))):
        if not is_fixnum(slots(form)[slot]) and may_mention(function, slots(form)[slot], register, budget):
            return True
    return False

cdef void compile_operands_over(Function* function, Value call, int64_t first, int64_t in_use) noexcept nogil:
    """Puts the operands in the registers from `first` on. Later operands may still need those below `in_use`."""
    cdef Machine* vm = function.vm
    cdef ListBuilder moves = start_list()
    cdef Value* operands = items(call) + OPERANDS
    cdef Value rest
    cdef int64_t index, later, register, count = operand_count(call)
    cdef int budget
    for index in range(count):
        register, budget = first + index, MENTION_SEARCH
        if has_kind(operands[index], VARIABLE) and not is_boxed(operands[index]):
            if register_of(function, operands[index]) == register:
                continue
        for later in range(index + 1, count if register < in_use else 0):
            if may_mention(function, operands[later], register, &budget):
                register = take_registers(function, 1)
                add_item(vm, &moves, cons(vm, fixnum(first + index), fixnum(register)))
                break
        charge(vm, MENTION_SEARCH - budget)
        compile_part(function, call, OPERANDS + index, register)
    rest = moves.head
    while rest != NIL:
        emit_move(function, integer_of(car(vm, car(vm, rest))), integer_of(cdr(vm, car(vm, rest))))
        rest = cdr(vm, rest)

cdef void compile_tail_call(Function* function, Value form) noexcept nogil:
    cdef Value called = items(form)[OPERATOR]
    cdef int64_t callee = 0, end = ARGUMENTS + operand_count(form), in_use = function.free_register
    take_registers(function, max(end - function.free_register, 0))
    if not is_symbol(called):
        callee = compile_operand(function, called)
        if ARGUMENTS <= callee < end:
            emit_move(function, function.free_register, callee)
            callee = take_registers(function, 1)
        if callee >= in_use:
            note_part(function, form, OPERATOR, callee)
    compile_operands_over(function, form, ARGUMENTS, in_use)
    mark_position(function, items(form)[CALL_POSITION])
    if callee:
        emit_call(function, OP_TAIL_CALL, callee, operand_count(form), 0)
    else:
        emit_call(function, OP_TAIL_CALL_GLOBAL, 0, operand_count(form), global_id(function.vm, called))

cdef void compile_call(Function* function, Value form, int64_t target) noexcept nogil:
    cdef Value called = items(form)[OPERATOR]
    cdef int64_t index, frame
    mark_position(function, items(form)[CALL_POSITION])
    if is_symbol(unlocated(form)):
        compile_reference(function, unlocated(form), target)
        return
    if has_kind(called, VARIABLE) and variable_is(called, IS_LABEL):
        compile_operands_over(function, form, register_of(function, called), function.free_register)
        emit_loop(function, address_of(function, called))
        return
    if target == TAIL:
        compile_tail_call(function, form)
        return
    frame = target if target == function.free_register - 1 else take_registers(function, 1)
    take_registers(function, 1)
    if not is_symbol(called):
        compile_part(function, form, OPERATOR, frame + CALLEE)
    for index in range(operand_count(form)):
        compile_part(function, form, OPERANDS + index, take_registers(function, 1))
    mark_position(function, items(form)[CALL_POSITION])
    note_site(function, form, here(function), frame, False)
    if is_symbol(called) and (called == yield_symbol or called == relay_symbol) and operand_count(form) == 2:
        function.last_yield = here(function)
        emit_call(function, OP_YIELD, frame, 2, global_id(function.vm, called))
    elif is_symbol(called):
        emit_call(function, OP_CALL_GLOBAL, frame, operand_count(form), global_id(function.vm, called))
    else:
        emit_call(function, OP_CALL, frame, operand_count(form), 0)
    deliver_register(function, frame, target)


cdef inline bint fits_instruction(Inlined* entry, Value form) noexcept nogil:
    if not entry.immediate_opcode or form != <int16_t>form or entry.is_named:
        return False
    if opcodes[entry.opcode].handled_as == OP_SAME_CHARACTER:
        return is_character(form)
    return is_immediate(form) if opcodes[entry.opcode].handled_as == OP_EQ else is_fixnum(form)

cdef void link_relay(Function* function, Value sent) noexcept nogil:
    """If the OP_SEND about to be emitted sends the result of `_relay`, puts its distance in `c` of that OP_YIELD."""
    cdef Value call = slots(sent)[BLOCK_BODY] if has_kind(sent, TRY_FORM) else FALSE
    cdef int64_t distance = here(function) - function.last_yield
    if has_kind(call, CALL_FORM) and items(call)[OPERATOR] == relay_symbol and operand_count(call) == 2:
        if distance == <int16_t>distance:
            instruction_numbered(function, function.last_yield).c = distance

cdef void emit_inlined(Function* function, Value form, Inlined* entry, int64_t target, int flags) noexcept nogil:
    cdef Value* operands = items(form) + OPERANDS
    cdef int64_t fields[3]
    cdef int64_t index, count = entry.operands, in_use = function.free_register
    cdef int opcode = entry.opcode
    fields[1], fields[2] = entry.parameter, 0
    if operand_count(form) > count:
        for index in range(operand_count(form)):
            compile_part(function, form, OPERANDS + index, take_registers(function, 1))
        opcode, count, fields[0], fields[1] = entry.run_opcode, 0, in_use, operand_count(form)
    elif fits_instruction(entry, operands[count - 1]):
        opcode, count, fields[1] = entry.immediate_opcode, 1, operands[1]
    elif opcodes[opcode].handled_as in (OP_ADD, OP_SAME, OP_EQ) and fits_instruction(entry, operands[0]):
        opcode, count, fields[1], flags = entry.immediate_opcode, 1, operands[0], flags | SWAPPED
        operands += 1
    mark_position(function, items(form)[CALL_POSITION])
    for index in range(count):
        if (entry.is_named and index == count - 1 and is_text(operands[index])
                and constant_distance(function) < MAX_REGISTERS):
            push(function.vm, &function.vm.constants, operands[index])
            opcode, fields[index] = entry.immediate_opcode, -constant_distance(function)
            break
        fields[index] = compile_operand(function, operands[index])
        if fields[index] >= in_use:
            note_part(function, form, operands + index - items(form), fields[index])
    # An operand in a register from `in_use` on is a temporary, which nothing reads after this instruction.
    if entry.shape == COMPUTES and count == 2 and max(fields[0], fields[1]) >= in_use:
        flags |= CONSUMES if instruction_numbered(function, here(function) - 1).a == max(fields[0], fields[1]) else 0
    note_site(function, form, here(function), in_use, False)
    mark_position(function, items(form)[CALL_POSITION])
    if unlikely(opcodes[opcode].handled_as == OP_SEND):
        link_relay(function, operands[1])
    flags |= 0 if symbol_of(items(form)[OPERATOR]).is_twin else GUARDED
    if entry.shape == COMPUTES:
        emit(function, opcode, target, fields[0], fields[1]).flags = flags
    else:
        emit(function, opcode, fields[0], fields[1], fields[2]).flags = flags
    function.free_register = in_use

cdef inline bint is_inlined_test(Machine* vm, Value form) noexcept nogil:
    cdef Inlined* entry = inlined_call(vm, form)
    return entry != NULL and entry.shape == TESTS

cdef void emit_test(Function* function, Value form, int flags, Value* jumps) noexcept nogil:
    cdef Inlined* entry = inlined_call(function.vm, form)
    cdef Value outer = form, inner = items(form)[OPERANDS]
    if entry == inlined + not_index and is_inlined_test(function.vm, inner):
        if not symbol_of(items(form)[OPERATOR]).is_twin:
            form, entry, flags = inner, inlined_call(function.vm, inner), flags ^ JUMP_WHEN_TRUE | NEGATED
    emit_inlined(function, form, entry, 0, flags)
    if flags & NEGATED:
        note_site(function, outer, here(function) - 1, function.free_register, True)
    note_jump(function, jumps)

cdef void compile_test(Function* function, Value form, bint sense, Value* jumps) noexcept nogil:
    """Jumps if the form's truth is `sense`, and otherwise goes on."""
    cdef Machine* vm = function.vm
    cdef Value skips = NIL, meanings = function.meanings
    cdef int64_t in_use = function.free_register
    descend(vm)
    while True:
        if has_kind(form, IF_FORM) and slots(form)[OTHERWISE] == FALSE:
            compile_test(function, slots(form)[TEST], False, &skips if sense else jumps)
            form = slots(form)[THEN]
        elif has_kind(form, OR_FORM):
            compile_test(function, slots(form)[OR_FIRST], True, jumps if sense else &skips)
            form = slots(form)[OR_OTHERWISE]
        elif has_kind(form, BIND_FORM):
            compile_steps(function, form)
            form = body_of(form)
        else:
            break
    if is_constant(form):
        if (form != FALSE) == sense:
            emit_jump(function, OP_JUMP, 0, jumps)
    elif not is_inlined_test(vm, form):
        emit_jump(function, OP_JUMP_IF_TRUE if sense else OP_JUMP_IF_FALSE, compile_operand(function, form), jumps)
    elif items(form)[OPERATOR] == symbol_value(symbol_of(inlined[not_index].name).twin):
        compile_test(function, items(form)[OPERANDS], not sense, jumps)
    else:
        emit_test(function, form, JUMP_WHEN_TRUE if sense else 0, jumps)
    land(function, skips)
    function.free_register, function.meanings = in_use, meanings
    vm.depth -= 1

cdef void leave_branch(Function* function, int64_t target, Value* exits) noexcept nogil:
    cdef int last = instruction_numbered(function, here(function) - 1).op if function.landing < here(function) else OP_MOVE
    if target != TAIL and last not in (OP_LOOP, OP_JUMP, OP_RETURN):
        emit_jump(function, OP_JUMP, 0, exits)

cdef void compile_if_true(Function* function, Value form, int64_t target, int flags, Value* exits) noexcept nogil:
    """Delivers the form's value and leaves, unless it is false."""
    cdef Value skips = NIL
    cdef int64_t register, in_use = function.free_register
    if target == DISCARD:
        compile_test(function, form, True, exits)
        return
    if is_inlined_test(function.vm, form):
        emit_test(function, form, flags | VALUE_FOLLOWS, &skips)
        deliver_constant(function, TRUE, target)
    else:
        register = compile_operand(function, form)
        emit_jump(function, OP_JUMP_IF_FALSE, register, &skips)
        deliver_register(function, register, target)
    leave_branch(function, target, exits)
    land(function, skips)
    function.free_register = in_use

cdef void compile_inlined(Function* function, Value form, Inlined* entry, int64_t target, Value* exits) noexcept nogil:
    cdef int flags = IN_TAIL_POSITION if target == TAIL else 0
    cdef int64_t register
    if entry.shape == COMPUTES:
        register = result_register(function, target)
        emit_inlined(function, form, entry, register, flags)
        deliver_register(function, register, target)
    elif entry.shape == TESTS:
        compile_if_true(function, form, target, flags, exits)
        deliver_constant(function, FALSE, target)
    else:
        emit_inlined(function, form, entry, 0, flags if target == DISCARD else flags | VALUE_FOLLOWS)
        deliver_constant(function, UNSPECIFIED, target)


cdef inline bint is_at_hand(Function* function, Value form) noexcept nogil:
    return is_immediate(form) or has_kind(form, VARIABLE) and not is_boxed(form) and register_of(function, form)

cdef inline bint ends_in_base_case(Function* function, Value form) noexcept nogil:
    """Says whether an `if`'s second branch is a bare return. That is then compiled first, so as to fuse with the test."""
    return (is_at_hand(function, slots(form)[OTHERWISE]) and not is_at_hand(function, slots(form)[THEN])
            and not has_kind(slots(form)[THEN], IF_FORM) and is_inlined_test(function.vm, slots(form)[TEST]))

cdef void compile_form(Function* function, Value form, int64_t target) noexcept nogil:
    cdef Machine* vm = function.vm
    cdef int64_t in_use = function.free_register
    cdef Value skips, exits = NIL, meanings = function.meanings
    descend(vm)
    # What is in tail position is compiled by this loop, so that long chains of clauses do not nest.
    while True:
        skips = NIL
        if has_kind(form, IF_FORM) and target == TAIL and ends_in_base_case(function, form):
            compile_test(function, slots(form)[TEST], True, &skips)
            compile_form(function, slots(form)[OTHERWISE], target)
            form = slots(form)[THEN]
        elif has_kind(form, IF_FORM) and is_constant(slots(form)[OTHERWISE]):
            compile_test(function, slots(form)[TEST], False, &skips)
            form = compile_conjunction(function, form, target, &skips, &exits)
        elif has_kind(form, IF_FORM):
            compile_test(function, slots(form)[TEST], False, &skips)
            compile_form(function, slots(form)[THEN], target)
            leave_branch(function, target, &exits)
            form = slots(form)[OTHERWISE]
        elif has_kind(form, OR_FORM):
            compile_if_true(function, slots(form)[OR_FIRST], target, 0, &exits)
            form = slots(form)[OR_OTHERWISE]
        elif has_kind(form, BIND_FORM):
            compile_steps(function, form)
            form = body_of(form)
        elif has_kind(form, LOOP_FORM):
            form = enter_loop(function, form)
        else:
            break
        land(function, skips)
    if is_constant(form):
        deliver_constant(function, constant_of(form), target)
    elif is_symbol(form) or has_kind(form, VARIABLE):
        compile_reference(function, form, target)
    elif has_kind(form, LAMBDA_FORM):
        compile_lambda(function, form, FALSE, target)
    elif has_kind(form, LOCATION_FORM):
        deliver_register(function, storage_of(function, slots(form)[CONTENT]), target)
    elif has_kind(form, ASSIGN_FORM) or has_kind(form, DEFINE_FORM):
        compile_assignment(function, form, target)
    elif not has_kind(form, CALL_FORM):
        compile_control(function, form, target)
    elif inlined_call(vm, form) != NULL:
        compile_inlined(function, form, inlined_call(vm, form), target, &exits)
    else:
        compile_call(function, form, target)
    land(function, exits)
    function.free_register, function.meanings = in_use, meanings
    vm.depth -= 1

cdef Value compile_conjunction(Function* function, Value form, int64_t target, Value* skips, Value* exits) noexcept nogil:
    """Compiles the rest of an `and` or a `when` after its first test. Returns the constant for when a test fails."""
    cdef Value otherwise = slots(form)[OTHERWISE]
    form = slots(form)[THEN]
    while has_kind(form, IF_FORM) and slots(form)[OTHERWISE] == otherwise:
        compile_test(function, slots(form)[TEST], False, skips)
        form = slots(form)[THEN]
    compile_form(function, form, target)
    if target != DISCARD:
        leave_branch(function, target, exits)
    return otherwise
