# The dispatch loop. `r` is the running frame and `pc` the next instruction.
#
# Handlers keep their fast path in line and leave the rest to OP_GENERIC and OP_APPLY. Before anything
# that can raise or collect, they record where they are in the machine. Fuel is charged on entering a
# procedure and on going round a loop, and the same test notices that the nursery is full.

cdef inline Machine* stop_at(Machine* vm, Value* r, Instruction* pc) noexcept nogil:
    vm.frame, vm.pc, vm.argc = r, pc, AT_INSTRUCTION
    return vm

cdef inline bint can_enter(Machine* vm, Value* r, Value callee, int64_t count) noexcept nogil:
    return likely(is_closure(callee)) and can_enter_at(vm, r, entry_of(callee), count)

cdef inline bint can_enter_at(Machine* vm, Value* r, Instruction* entry, int64_t count) noexcept nogil:
    cdef Prologue* prologue = prologue_of(entry)
    if unlikely(prologue.arity != count or r + prologue.frame_size > vm.entry_limit):
        return False
    vm.fuel -= prologue.cost
    return not must_poll(vm)

cdef inline Instruction* branch(Instruction* pc, bint truth) noexcept nogil:
    if truth == pc.flags & JUMP_WHEN_TRUE:
        keep_branch()
        return pc + pc.c
    return pc + 1

cdef inline bint pay_for_round(Machine* vm, Instruction* shortcut) noexcept nogil:
    cdef int64_t fuel = vm.fuel - shortcut[1].a
    if unlikely(fuel < vm.alarm):
        return False
    vm.fuel = fuel
    return True

cdef inline int accepted_orders(Instruction* pc) noexcept nogil:
    return primitive_of(inlined_at(pc).primitive).variant

cdef inline bint can_write_in_place(Machine* vm, Value sequence, Kind kind, Value index) noexcept nogil:
    return is_plain(sequence, kind, COMMITTED) and is_index_of(index, sequence) and not is_trailing(vm)

cdef inline bint compute_fixnums(Operation operation, Value x, Value y, Value* target) noexcept nogil:
    cdef Value result
    if unlikely(add_overflows(x, y, &result) if operation == ADD
                else subtract_overflows(x, y, &result) if operation == SUBTRACT
                else operation == DIVIDE or multiply_overflows(x, integer_of(y), &result)):
        return False
    target[0] = result
    return True

cdef inline bint compute_floats(Machine* vm, Operation operation, Value x, double y, Value* target) noexcept nogil:
    if not has_room(vm, 2):
        return False
    if likely(is_float(x)):
        target[0] = fill_float(bump(vm, 2), float_arithmetic(operation, float_of(x), y))
        return True
    if is_fixnum(x):
        target[0] = fill_float(bump(vm, 2), float_arithmetic(operation, integer_of(x), y))
    return is_fixnum(x)

cdef inline bint compute(Machine* vm, Operation operation, Value x, Value y, Value* target) noexcept nogil:
    if likely(are_fixnums(x, y)):
        return compute_fixnums(operation, x, y, target)
    if likely(is_float(y)):
        return compute_floats(vm, operation, x, float_of(y), target)
    return operation != DIVIDE and is_fixnum(y) and compute_floats(vm, operation, x, integer_of(y), target)

cdef inline bint divide_as_floats(Machine* vm, Value x, Value y, Value* target) noexcept nogil:
    if is_float(y):
        return float_of(y) != 0 and compute_floats(vm, DIVIDE, x, float_of(y), target)
    return (y != 0 and fits_double(y) and (fits_double(x) or is_float(x))
            and compute_floats(vm, DIVIDE, x, integer_of(y), target))

cdef inline bint compute_immediate(Machine* vm, Operation operation, Value x, Value y, Value* target) noexcept nogil:
    if likely(is_fixnum(x)):
        return compute_fixnums(operation, x, y, target)
    return compute_floats(vm, operation, x, integer_of(y), target)

cdef inline Value shift_left(Value x, Value y) noexcept nogil:
    return <Value>(<uint64_t>x << integer_of(y))

cdef inline Value make_closure(Machine* vm, Value* r, Instruction* pc) noexcept nogil:
    cdef int64_t index, count = pc[1].a
    cdef Value* cell = new_object(vm, CLOSURE, CLOSURE_ENTRY + count)
    cdef Instruction* source = pc + 2
    cell[CLOSURE_ENTRY] = closure_cells(constant_at(pc))[CLOSURE_ENTRY]
    for index in range(count):
        cell[CLOSURE_SLOTS + index] = r[source.a] if source.a else closure_cells(r[CALLEE])[source.b]
        source += 1
    return closure_at(cell)

cdef void used_too_early(Machine* vm, Value name) noexcept nogil:
    start_message(vm, FALSE, "a variable is used before its definition:")
    raise_message(vm, PLAIN_ERROR, list1(vm, name))


cdef int execute(Machine* vm, int opcode, void** table) noexcept nogil:
    """Returns a Status. Given a table, it only enters the opcode's handler there."""
    cdef Instruction* pc = NULL
    cdef Value* r = NULL
    cdef Value* resumed = NULL
    cdef Value x = 0, y
    cdef int64_t count = 0
    cdef Status status
    if table == NULL:
        GO_TO(OP_START)
    while True:
        if opcode == OP_MOVE:
            HANDLER(OP_MOVE, table)
            r[pc.a] = r[pc.b]
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_TWO:
            HANDLER(OP_MOVE_TWO, table)
            r[pc.a] = r[pc.b]
            r[pc.a + 1] = r[pc.c]
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_IMMEDIATE:
            HANDLER(OP_IMMEDIATE, table)
            r[pc.a] = wide(pc)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONSTANT:
            HANDLER(OP_CONSTANT, table)
            r[pc.a] = constant_at(pc)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_GLOBAL:
            HANDLER(OP_GLOBAL, table)
            x = vm.globals[wide(pc)].value
            r[pc.a] = x if likely(x != UNBOUND) else fetch_bound(stop_at(vm, r, pc), wide(pc))
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_GLOBAL:
            HANDLER(OP_SET_GLOBAL, table)
            bound_value(stop_at(vm, r, pc), constant_at(pc))
            GO_TO(OP_DEFINE)

        elif opcode == OP_DEFINE:
            HANDLER(OP_DEFINE, table)
            assign_global(vm, constant_at(pc), r[pc.a])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAPTURED:
            HANDLER(OP_CAPTURED, table)
            r[pc.a] = closure_cells(r[CALLEE])[pc.b]
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_BOX:
            HANDLER(OP_BOX, table)
            r[pc.a] = make1(vm, BOX, r[pc.a])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_UNBOX:
            HANDLER(OP_UNBOX, table)
            r[pc.a] = load(vm, slots(r[pc.b]), CONTENT)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_BOX:
            HANDLER(OP_SET_BOX, table)
            assign(vm, r[pc.a], CONTENT, r[pc.b])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_UNBOX_CAPTURED:
            HANDLER(OP_UNBOX_CAPTURED, table)
            r[pc.a] = load(vm, slots(closure_cells(r[CALLEE])[pc.b]), CONTENT)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_CAPTURED:
            HANDLER(OP_SET_CAPTURED, table)
            assign(vm, closure_cells(r[CALLEE])[pc.b], CONTENT, r[pc.a])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CHECK_READY:
            HANDLER(OP_CHECK_READY, table)
            if unlikely(r[pc.a] == UNBOUND):
                used_too_early(stop_at(vm, r, pc), constant_at(pc))
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CLOSURE:
            HANDLER(OP_CLOSURE, table)
            r[pc.a] = make_closure(vm, r, pc)
            pc += 2 + pc[1].a
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_PATCH:
            HANDLER(OP_PATCH, table)
            closure_cells(r[pc.a])[pc.b] = r[pc.c]
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_JUMP:
            HANDLER(OP_JUMP, table)
            pc += wide(pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_JUMP_IF_FALSE:
            HANDLER(OP_JUMP_IF_FALSE, table)
            if r[pc.a] == FALSE:
                pc += wide(pc)
                NEXT(vm.dispatch[pc.op], opcode)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_JUMP_IF_TRUE:
            HANDLER(OP_JUMP_IF_TRUE, table)
            if r[pc.a] != FALSE:
                pc += wide(pc)
                NEXT(vm.dispatch[pc.op], opcode)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_REPEAT:
            HANDLER(OP_REPEAT, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y) and pc.flags >> (x > y) + (x >= y) & 1 and pay_for_round(vm, pc)):
                pc += pc.c
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_SKIP)

        elif opcode == OP_MOVE_THEN_REPEAT_BEYOND:
            HANDLER(OP_MOVE_THEN_REPEAT_BEYOND, table)
            r[pc.a] = r[pc.b]
            pc += 1
            GO_TO(OP_REPEAT_BEYOND)

        elif opcode == OP_REPEAT_BEYOND:
            HANDLER(OP_REPEAT_BEYOND, table)
            x = r[pc.a]
            if likely(is_fixnum(x) and x ^ <int8_t>pc.flags > pc.b and pay_for_round(vm, pc)):
                pc += pc.c
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_SKIP)

        elif opcode == OP_MOVE_THEN_REPEAT_UNTIL:
            HANDLER(OP_MOVE_THEN_REPEAT_UNTIL, table)
            r[pc.a] = r[pc.b]
            pc += 1
            GO_TO(OP_REPEAT_UNTIL)

        elif opcode == OP_REPEAT_UNTIL:
            HANDLER(OP_REPEAT_UNTIL, table)
            x = r[pc.a]
            if likely(not x & pc.flags and x != pc.b and pay_for_round(vm, pc)):
                pc += pc.c
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_SKIP)

        elif opcode == OP_MOVE_THEN_LOOP:
            HANDLER(OP_MOVE_THEN_LOOP, table)
            r[pc.a] = r[pc.b]
            pc += 1
            GO_TO(OP_LOOP)

        elif opcode == OP_LOOP:
            HANDLER(OP_LOOP, table)
            vm.fuel -= pc.a
            pc -= wide(pc)
            if likely(not must_poll(vm)):
                NEXT(vm.dispatch[pc.op], opcode)
            status = poll(stop_at(vm, r, pc))
            if status != RUNNING:
                return status
            GO_TO(OP_START)

        elif opcode == OP_CALL:
            HANDLER(OP_CALL, table)
            count = pc.b
            r += pc.a
            r[RETURN_ADDRESS], x = address_value(pc + CALL_WORDS), r[CALLEE]
            if likely(can_enter(vm, r, x, count)):
                pc = entry_of(x)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_CALL_OTHER)

        elif opcode == OP_MOVE_THEN_CALL_GLOBAL:
            HANDLER(OP_MOVE_THEN_CALL_GLOBAL, table)
            r[pc.a] = r[pc.b]
            pc += 1
            GO_TO(OP_CALL_GLOBAL)

        elif opcode == OP_CALL_GLOBAL:
            HANDLER(OP_CALL_GLOBAL, table)
            x = vm.globals[site_of(pc).global_id].value
            if unlikely(x == UNBOUND):
                x = fetch_bound(stop_at(vm, r, pc), site_of(pc).global_id)
            count, y = pc.b, r[CALLEE]
            r += pc.a
            r[RETURN_ADDRESS], r[CALLEE] = address_value(pc + CALL_WORDS), x
            # A procedure that calls itself finds its entry in one load, and the processor runs ahead of the other three.
            if x == y:
                if likely(can_enter_at(vm, r, entry_before(pc + CALL_WORDS), count)):
                    pc = entry_before(pc + CALL_WORDS)
                    NEXT(vm.dispatch[pc.op], opcode)
            elif likely(can_enter(vm, r, x, count)):
                pc = entry_of(x)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_CALL_OTHER)

        elif opcode == OP_TAIL_CALL:
            HANDLER(OP_TAIL_CALL, table)
            x, count = r[pc.a], pc.b
            r[CALLEE] = x
            if likely(can_enter(vm, r, x, count)):
                pc = entry_of(x)
                NEXT(vm.dispatch[pc.op], opcode)
            vm.registers.site = address_value(pc + CALL_WORDS)
            GO_TO(OP_APPLY)

        elif opcode == OP_TAIL_CALL_GLOBAL:
            HANDLER(OP_TAIL_CALL_GLOBAL, table)
            x = vm.globals[site_of(pc).global_id].value
            if unlikely(x == UNBOUND):
                x = fetch_bound(stop_at(vm, r, pc), site_of(pc).global_id)
            count, y = pc.b, r[CALLEE]
            r[CALLEE] = x
            if x == y:
                if likely(can_enter_at(vm, r, entry_before(pc + CALL_WORDS), count)):
                    pc = entry_before(pc + CALL_WORDS)
                    NEXT(vm.dispatch[pc.op], opcode)
            elif likely(can_enter(vm, r, x, count)):
                pc = entry_of(x)
                NEXT(vm.dispatch[pc.op], opcode)
            vm.registers.site = address_value(pc + CALL_WORDS)
            GO_TO(OP_APPLY)

        elif opcode == OP_YIELD:
            HANDLER(OP_YIELD, table)
            y, x = r[pc.a + ARGUMENTS], r[pc.a + ARGUMENTS + 1]
            if unlikely(not has_kind(y, GENERATOR)):
                GO_TO(OP_CALL_GLOBAL)
            r[pc.a] = address_value(pc + CALL_WORDS)
            pause_generator(vm, y, r, pc.a)
            pc = instruction_at(r[RETURN_ADDRESS])
            r[RETURN_ADDRESS] = x
            r -= pc[-CALL_WORDS].a
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_IMMEDIATE_THEN_RETURN, table)
            r[pc.a] = wide(pc)
            pc += 1
            GO_TO(OP_RETURN)

        elif opcode == OP_RETURN:
            HANDLER(OP_RETURN, table)
            x = r[pc.a]
            pc = instruction_at(r[RETURN_ADDRESS])
            r[RETURN_ADDRESS] = x
            r -= pc[-CALL_WORDS].a
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD:
            HANDLER(OP_ADD, table)
            if likely(compute(vm, ADD, r[pc.b], r[pc.c], r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_ADD_IMMEDIATE:
            HANDLER(OP_ADD_IMMEDIATE, table)
            if likely(compute_immediate(vm, ADD, r[pc.b], pc.c, r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SUBTRACT:
            HANDLER(OP_SUBTRACT, table)
            if likely(compute(vm, SUBTRACT, r[pc.b], r[pc.c], r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SUBTRACT_IMMEDIATE:
            HANDLER(OP_SUBTRACT_IMMEDIATE, table)
            if likely(compute_immediate(vm, SUBTRACT, r[pc.b], pc.c, r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_MULTIPLY:
            HANDLER(OP_MULTIPLY, table)
            if likely(compute(vm, MULTIPLY, r[pc.b], r[pc.c], r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_DIVIDE:
            HANDLER(OP_DIVIDE, table)
            if likely(compute(vm, DIVIDE, r[pc.b], r[pc.c], r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_QUOTIENT:
            HANDLER(OP_QUOTIENT, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y) and y > 0):
                r[pc.a] = fixnum(x // y)
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_REMAINDER:
            HANDLER(OP_REMAINDER, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y) and y != 0):
                r[pc.a] = x % y
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_MODULO:
            HANDLER(OP_MODULO, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y) and y != 0):
                r[pc.a] = floor_remainder(x, y)
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_CONS:
            HANDLER(OP_CONS, table)
            r[pc.a] = cons(vm, r[pc.b], r[pc.c])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAR:
            HANDLER(OP_CAR, table)
            if likely(is_pair(r[pc.b])):
                r[pc.a] = car(vm, r[pc.b])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_CDR:
            HANDLER(OP_CDR, table)
            if likely(is_pair(r[pc.b])):
                r[pc.a] = cdr(vm, r[pc.b])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_CADR:
            HANDLER(OP_CADR, table)
            x = cdr(vm, r[pc.b]) if is_pair(r[pc.b]) else NIL
            if likely(is_pair(x)):
                r[pc.a] = car(vm, x)
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_CDDR:
            HANDLER(OP_CDDR, table)
            x = cdr(vm, r[pc.b]) if is_pair(r[pc.b]) else NIL
            if likely(is_pair(x)):
                r[pc.a] = cdr(vm, x)
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_PATH:
            HANDLER(OP_PATH, table)
            x = follow_path(vm, r[pc.b], pc.c)
            if likely(x != UNBOUND):
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_LENGTH:
            HANDLER(OP_LENGTH, table)
            if likely(has_kind(r[pc.b], <Kind>pc.c)):
                r[pc.a] = slots(r[pc.b])[LENGTH]
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_VECTOR_REF:
            HANDLER(OP_VECTOR_REF, table)
            x, y = r[pc.b], r[pc.c]
            if likely(has_kind(x, VECTOR) and is_index_of(y, x)):
                r[pc.a] = item_at(vm, x, integer_of(y))
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_VECTOR_REF_IMMEDIATE:
            HANDLER(OP_VECTOR_REF_IMMEDIATE, table)
            x = r[pc.b]
            if likely(has_kind(x, VECTOR) and <uint64_t>pc.c < <uint64_t>slots(x)[LENGTH]):
                r[pc.a] = item_at(vm, x, integer_of(pc.c))
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_STRING_REF:
            HANDLER(OP_STRING_REF, table)
            x, y = r[pc.b], r[pc.c]
            if likely(is_plain(x, STRING, OVERLAID) and is_index_of(y, x)):
                r[pc.a] = character((<Char*>items(x))[integer_of(y)])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_BYTE_REF:
            HANDLER(OP_BYTE_REF, table)
            x, y = r[pc.b], r[pc.c]
            if likely(is_plain(x, BYTEVECTOR, OVERLAID) and is_index_of(y, x)):
                r[pc.a] = fixnum((<uint8_t*>items(x))[integer_of(y)])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_CODE_POINT:
            HANDLER(OP_CODE_POINT, table)
            if likely(is_character(r[pc.b])):
                r[pc.a] = fixnum(code_point(r[pc.b]))
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_LESS:
            HANDLER(OP_LESS, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x < y)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOATS)

        elif opcode == OP_LESS_IMMEDIATE:
            HANDLER(OP_LESS_IMMEDIATE, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, r[pc.a] < pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOAT_IMMEDIATE)

        elif opcode == OP_MORE:
            HANDLER(OP_MORE, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x > y)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOATS)

        elif opcode == OP_MORE_IMMEDIATE:
            HANDLER(OP_MORE_IMMEDIATE, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, r[pc.a] > pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOAT_IMMEDIATE)

        elif opcode == OP_AT_MOST:
            HANDLER(OP_AT_MOST, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x <= y)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOATS)

        elif opcode == OP_AT_MOST_IMMEDIATE:
            HANDLER(OP_AT_MOST_IMMEDIATE, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, r[pc.a] <= pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOAT_IMMEDIATE)

        elif opcode == OP_AT_LEAST:
            HANDLER(OP_AT_LEAST, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x >= y)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOATS)

        elif opcode == OP_AT_LEAST_IMMEDIATE:
            HANDLER(OP_AT_LEAST_IMMEDIATE, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, r[pc.a] >= pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOAT_IMMEDIATE)

        elif opcode == OP_SAME:
            HANDLER(OP_SAME, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x == y)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOATS)

        elif opcode == OP_SAME_IMMEDIATE:
            HANDLER(OP_SAME_IMMEDIATE, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, r[pc.a] == pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOAT_IMMEDIATE)

        elif opcode == OP_PARITY:
            HANDLER(OP_PARITY, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, integer_of(r[pc.a]) & 1 == pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SAME_CHARACTER:
            HANDLER(OP_SAME_CHARACTER, table)
            if likely(is_character(r[pc.a]) and is_character(r[pc.b])):
                pc = branch(pc, r[pc.a] == r[pc.b])
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SAME_CHARACTER_IMMEDIATE:
            HANDLER(OP_SAME_CHARACTER_IMMEDIATE, table)
            if likely(is_character(r[pc.a])):
                pc = branch(pc, r[pc.a] == pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_EQ:
            HANDLER(OP_EQ, table)
            pc = branch(pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQ_IMMEDIATE:
            HANDLER(OP_EQ_IMMEDIATE, table)
            pc = branch(pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQV:
            HANDLER(OP_EQV, table)
            pc = branch(pc, is_eqv(vm, r[pc.a], r[pc.b]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQUAL:
            HANDLER(OP_EQUAL, table)
            x, y = r[pc.a], r[pc.b]
            if likely(x == y or not is_pointer(x & y)):
                pc = branch(pc, x == y)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_IS_PAIR:
            HANDLER(OP_IS_PAIR, table)
            pc = branch(pc, is_pair(r[pc.a]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_IS_SYMBOL:
            HANDLER(OP_IS_SYMBOL, table)
            pc = branch(pc, is_symbol(r[pc.a]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_HAS_KIND:
            HANDLER(OP_HAS_KIND, table)
            pc = branch(pc, has_kind(r[pc.a], <Kind>pc.b))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_HAS_TYPE:
            HANDLER(OP_HAS_TYPE, table)
            pc = branch(pc, has_common_type(r[pc.a], pc.b))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_CAR:
            HANDLER(OP_SET_CAR, table)
            if likely(is_pair(r[pc.a])):
                assign(vm, r[pc.a], CAR, r[pc.b])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SET_CDR:
            HANDLER(OP_SET_CDR, table)
            if likely(is_pair(r[pc.a])):
                assign(vm, r[pc.a], CDR, r[pc.b])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_VECTOR_SET:
            HANDLER(OP_VECTOR_SET, table)
            x, y = r[pc.a], r[pc.b]
            if likely(has_kind(x, VECTOR) and is_index_of(y, x)):
                assign(vm, x, ITEMS + integer_of(y), r[pc.c])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_STRING_SET:
            HANDLER(OP_STRING_SET, table)
            x, y = r[pc.a], r[pc.b]
            if likely(can_write_in_place(vm, x, STRING, y) and is_character(r[pc.c])):
                (<Char*>items(x))[integer_of(y)] = code_point(r[pc.c])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_BYTE_SET:
            HANDLER(OP_BYTE_SET, table)
            x, y = r[pc.a], r[pc.b]
            if likely(can_write_in_place(vm, x, BYTEVECTOR, y) and is_byte(r[pc.c])):
                (<uint8_t*>items(x))[integer_of(y)] = integer_of(r[pc.c])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_TRUE_DIVIDE:
            HANDLER(OP_TRUE_DIVIDE, table)
            if likely(divide_as_floats(vm, r[pc.b], r[pc.c], r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_FLOOR_DIVIDE:
            HANDLER(OP_FLOOR_DIVIDE, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y) and y > 0):
                r[pc.a] = fixnum(x // y - (x % y < 0))
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_BIT_AND:
            HANDLER(OP_BIT_AND, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y)):
                r[pc.a] = x & y
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_BIT_OR:
            HANDLER(OP_BIT_OR, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y)):
                r[pc.a] = x | y
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_BIT_XOR:
            HANDLER(OP_BIT_XOR, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y)):
                r[pc.a] = x ^ y
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SHIFT_LEFT:
            HANDLER(OP_SHIFT_LEFT, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y) and 0 <= y < fixnum(62) and shift_left(x, y) >> integer_of(y) == x):
                r[pc.a] = shift_left(x, y)
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SHIFT_RIGHT:
            HANDLER(OP_SHIFT_RIGHT, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y) and 0 <= y < fixnum(62)):
                r[pc.a] = fixnum(integer_of(x) >> integer_of(y))
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_NEGATE:
            HANDLER(OP_NEGATE, table)
            if likely(compute(vm, MULTIPLY, r[pc.b], -ONE, r + pc.a)):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_COMPARE:
            HANDLER(OP_COMPARE, table)
            x, y = r[pc.b], r[pc.c]
            if likely(are_fixnums(x, y)):
                r[pc.a] = boolean(order_of(x, y) & accepted_orders(pc) != 0)
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SAME_VALUE:
            HANDLER(OP_SAME_VALUE, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x == y)
                NEXT(vm.dispatch[pc.op], opcode)
            if is_text(x) and is_text(y):
                pc = branch(pc, texts_equal(vm, x, y))
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_COMPARE_FLOATS)

        elif opcode == OP_DIFFERENT_VALUE:
            HANDLER(OP_DIFFERENT_VALUE, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = branch(pc, x != y)
                NEXT(vm.dispatch[pc.op], opcode)
            if is_text(x) and is_text(y):
                pc = branch(pc, not texts_equal(vm, x, y))
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_DIFFERENT_IMMEDIATE:
            HANDLER(OP_DIFFERENT_IMMEDIATE, table)
            if likely(is_fixnum(r[pc.a])):
                pc = branch(pc, r[pc.a] != pc.b)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_TRUTH:
            HANDLER(OP_TRUTH, table)
            count = plain_truth(vm, r[pc.a])
            if likely(count != UNDECIDED):
                pc = branch(pc, count)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_CLASS_OF:
            HANDLER(OP_CLASS_OF, table)
            r[pc.a] = class_of(vm, r[pc.b])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_TUPLE_OF_TWO:
            HANDLER(OP_TUPLE_OF_TWO, table)
            r[pc.a] = tuple2(vm, r[pc.b], r[pc.c])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ITEM:
            HANDLER(OP_ITEM, table)
            x = quick_item(vm, r[pc.b], r[pc.c])
            if likely(x != ABSENT):
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_ITEM_IMMEDIATE:
            HANDLER(OP_ITEM_IMMEDIATE, table)
            x = quick_item(vm, r[pc.b], pc.c)
            if likely(x != ABSENT):
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SET_ITEM:
            HANDLER(OP_SET_ITEM, table)
            if likely(set_item_quickly(vm, r[pc.a], r[pc.b], r[pc.c])):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_APPEND:
            HANDLER(OP_APPEND, table)
            if likely(has_kind(r[pc.a], LIST)):
                append_item(vm, r[pc.a], r[pc.b])
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_UNPACK:
            HANDLER(OP_UNPACK, table)
            x = r[pc.b]
            if likely((has_kind(x, TUPLE) or has_kind(x, LIST)) and load(vm, slots(x), LENGTH) == pc.c):
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_ADVANCE:
            HANDLER(OP_ADVANCE, table)
            x = step_in_place(vm, r[pc.a])
            if unlikely(x == UNBOUND):
                resumed, x = resume_above(vm, r, pc, r[pc.a], NONE), NONE
                if resumed != NULL:
                    GO_TO(OP_SENT)
                if unlikely(must_poll(vm)):
                    GO_TO(OP_GENERIC)
                x = primitive_of(inlined_at(pc).primitive).function(stop_at(vm, r, pc), r + pc.a, 1)
                if is_signal(x):
                    GO_TO(OP_GO_ON)
            GO_TO(OP_ADVANCED)

        elif opcode == OP_ADVANCED:
            HANDLER(OP_ADVANCED, table)
            if likely(x != ABSENT):
                r[pc.b] = x
            pc = branch(pc, x != ABSENT)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NEXT:
            HANDLER(OP_NEXT, table)
            x = step_in_place(vm, r[pc.b])
            if x != UNBOUND:
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            resumed, x = resume_above(vm, r, pc, r[pc.b], NONE), NONE
            if resumed == NULL:
                GO_TO(OP_GENERIC)
            GO_TO(OP_SENT)

        elif opcode == OP_SEND:
            HANDLER(OP_SEND, table)
            x = r[pc.c]
            resumed = NULL if has_kind(x, VALUES) else resume_above(vm, r, pc, r[pc.b], x)
            if unlikely(resumed == NULL):
                GO_TO(OP_GENERIC)
            GO_TO(OP_SENT)

        elif opcode == OP_SENT:
            HANDLER(OP_SENT, table)
            pc = instruction_at(resumed[RETURN_ADDRESS])
            resumed[RETURN_ADDRESS] = x
            r = resumed - pc[-CALL_WORDS].a
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ATTRIBUTE:
            HANDLER(OP_ATTRIBUTE, table)
            x = cached_field(vm, r[pc.b], name_at(pc))
            x = x if likely(x != ABSENT) else cached_attribute(vm, r[pc.b], name_at(pc))
            if likely(x != ABSENT):
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_METHOD:
            HANDLER(OP_METHOD, table)
            x = cached_method(vm, r[pc.b], name_at(pc))
            if likely(x != ABSENT):
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_SET_ATTRIBUTE:
            HANDLER(OP_SET_ATTRIBUTE, table)
            if likely(set_cached_field(vm, r[pc.a], name_at(pc), r[pc.b])):
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_COMPARE_FLOATS:
            HANDLER(OP_COMPARE_FLOATS, table)
            x, y = r[pc.a], r[pc.b]
            if likely(is_float(x) and is_float(y)):
                pc = branch(pc, float_order(float_of(x), float_of(y)) & accepted_orders(pc) != 0)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_COMPARE_FLOAT_IMMEDIATE:
            HANDLER(OP_COMPARE_FLOAT_IMMEDIATE, table)
            if likely(is_float(r[pc.a])):
                pc = branch(pc, float_order(float_of(r[pc.a]), integer_of(pc.b)) & accepted_orders(pc) != 0)
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_GENERIC)

        elif opcode == OP_GENERIC:
            HANDLER(OP_GENERIC, table)
            if likely(not must_poll(stop_at(vm, r, pc))):
                x = run_generically(vm, pc, r)
                if unlikely(is_signal(x)):
                    GO_TO(OP_GO_ON)
                pc = finish_inlined(pc, r, x, False)
                NEXT(vm.dispatch[pc.op], opcode)
            status = poll(vm)
            if status != RUNNING:
                return status
            GO_TO(OP_START)

        elif opcode == OP_GUARD:
            HANDLER(OP_GUARD, table)
            if not is_overridden(vm, pc):
                NEXT(handlers[pc.op], opcode)
            call_override(stop_at(vm, r, pc), pc)
            GO_TO(OP_START)

        elif opcode == OP_SKIP:
            HANDLER(OP_SKIP, table)
            pc += 1
            GO_TO(OP_LOOP)

        elif opcode == OP_RESUME:
            HANDLER(OP_RESUME, table)
            x, count = r[RETURN_ADDRESS], integer_of(r[SAVED_INDEX])
            r -= integer_of(r[SAVED_SIZE])
            pc = entry_of(r[CALLEE]) + (count >> 1)
            # The opcode of a generator's caller says as much as its row does, and two loads sooner.
            if pc.op == OP_ADVANCE and not pc.flags & VALUE_FOLLOWS:
                GO_TO(OP_ADVANCED)
            if pc.op == OP_SEND or inlined_at(pc).shape == COMPUTES:
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            pc = finish_inlined(pc, r, x, count & 1)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CALL_OTHER:
            HANDLER(OP_CALL_OTHER, table)
            y = use_record(vm, x, r + ARGUMENTS, count)
            if y != UNBOUND:
                r[RETURN_ADDRESS] = y
                r -= pc.a
                pc += CALL_WORDS
                NEXT(vm.dispatch[pc.op], opcode)
            vm.registers.site = address_value(pc + CALL_WORDS)
            if not has_kind(x, PRIMITIVE) or unlikely(must_poll(vm)):
                GO_TO(OP_APPLY)
            vm.frame, vm.argc = r, count
            GO_TO(OP_APPLY_PRIMITIVE)

        elif opcode == OP_APPLY:
            HANDLER(OP_APPLY, table)
            vm.frame, vm.argc = r, count
            if unlikely(must_poll(vm)):
                status = poll(vm)
                if status != RUNNING:
                    return status
                GO_TO(OP_START)
            if is_closure(r[CALLEE]) and not is_function(r[CALLEE]):
                enter_closure(vm)
                r = vm.frame
                pc = entry_of(r[CALLEE])
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_APPLY_PRIMITIVE)

        elif opcode == OP_APPLY_PRIMITIVE:
            HANDLER(OP_APPLY_PRIMITIVE, table)
            x = call_primitive(vm, r[CALLEE], count)
            if unlikely(is_signal(x)):
                if x == CALL_HOST:
                    return HOST_CALL
                GO_TO(OP_GO_ON)
            r = vm.frame
            pc = instruction_at(r[RETURN_ADDRESS])
            r[RETURN_ADDRESS] = x
            r -= pc[-CALL_WORDS].a
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_GO_ON:
            HANDLER(OP_GO_ON, table)
            r, pc, count = vm.frame, vm.pc, vm.argc
            if count == AT_INSTRUCTION:
                NEXT(vm.dispatch[pc.op], opcode)
            if can_enter(vm, r, r[CALLEE], count):
                pc = entry_of(r[CALLEE])
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_APPLY)

        elif opcode == OP_UNDERFLOW:
            HANDLER(OP_UNDERFLOW, table)
            x = r[RETURN_ADDRESS]
            if vm.registers.below == NIL:
                r[RETURN_ADDRESS] = underflow_address
                if unlikely(vm.registers.answer != FALSE):
                    r[CALLEE], r[ARGUMENTS], count, vm.registers.answer = vm.registers.answer, x, 1, FALSE
                    GO_TO(OP_APPLY)
                vm.frame, vm.argc, vm.registers.value = r, 0, x
                return FINISHED
            r = refill(vm, UNDERFLOW_WORDS)
            if unlikely(must_poll(vm)):
                r[CALLEE], r[ARGUMENTS], count = values_primitive, x, 1
                GO_TO(OP_APPLY)
            pc = instruction_at(r[RETURN_ADDRESS])
            r[RETURN_ADDRESS] = x
            r -= pc[-CALL_WORDS].a
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_START:
            HANDLER(OP_START, table)
            r, pc, count = vm.frame, vm.pc, vm.argc
            if count == AT_INSTRUCTION:
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(OP_APPLY)


# Called through a pointer, so that the C compiler makes no second copy, with other labels.
cdef int (*dispatch_loop)(Machine* vm, int opcode, void** table) noexcept nogil

cdef void find_handlers() noexcept nogil:
    global dispatch_loop
    cdef int opcode
    dispatch_loop = execute
    for opcode in range(OPCODE_COUNT):
        dispatch_loop(NULL, opcode, handlers)
