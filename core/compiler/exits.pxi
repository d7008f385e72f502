# Blocks, tries and the exits from them. An exit is a jump, and a try costs nothing until something is raised: it is only a
# row in its code's table of handlers.

cdef void compile_block(Function* function, Value form, int64_t target) noexcept nogil:
    cdef OpenBlock block = OpenBlock(slots(form)[BLOCK_LABEL], DISCARD, NIL, function.blocks)
    function.blocks = &block
    compile_form(function, slots(form)[BLOCK_BODY], DISCARD)
    function.blocks = block.outer
    land(function, block.exits)
    deliver_constant(function, UNSPECIFIED, target)

cdef void compile_try(Function* function, Value form, int64_t target) noexcept nogil:
    cdef Value variable = slots(form)[BLOCK_LABEL], done = NIL, row = make_long(function.vm, BYTEVECTOR, sizeof(Handler))
    cdef int64_t result = DISCARD if target == DISCARD else result_register(function, target)
    cdef OpenBlock block = OpenBlock(variable, take_registers(function, 1), NIL, function.blocks)
    cdef Handler* handler = <Handler*>items(row)
    handler.start, handler.register, function.blocks = here(function), block.register, &block
    compile_form(function, slots(form)[BLOCK_BODY], result)
    leave_branch(function, result, &done)
    handler.entry, function.blocks = here(function), block.outer
    land(function, block.exits)
    end_instruction(function)
    receive_parameters(function, list1(function.vm, variable), block.register)
    compile_form(function, slots(form)[TRY_HANDLER], result)
    handler.end = here(function)
    add_item(function.vm, &function.handlers, row)
    land(function, done)
    deliver_register(function, result, target)

cdef void compile_exit(Function* function, Value form) noexcept nogil:
    cdef Value label = slots(form)[BLOCK_LABEL], value = slots(form)[EXIT_VALUE]
    cdef OpenBlock* block = function.blocks
    if label == FALSE:      # never by a tail call, which would leave a try, and a traceback, too soon
        deliver_register(function, compile_operand(function, value), TAIL)
        return
    while block != NULL and block.label != label:
        block = block.outer
        charge(function.vm, 1)
    if block == NULL:
        pass_limit(function.vm, "an exit is outside its block")
    compile_form(function, value, block.register)
    emit_jump(function, OP_JUMP, 0, &block.exits)

cdef void compile_control(Function* function, Value form, int64_t target) noexcept nogil:
    if has_kind(form, EXIT_FORM):
        compile_exit(function, form)
    elif has_kind(form, BLOCK_FORM):
        compile_block(function, form, target)
    else:
        compile_try(function, form, target)
