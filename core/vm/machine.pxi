# The dispatch loop. `r` is the running frame and `pc` the next instruction.
#
# Handlers keep their fast path in line and leave the rest to OP_GENERIC and TO_APPLY. Before anything
# that can raise or collect, they record where they are in the machine. Fuel is charged on entering a
# procedure and on going round a loop, and the same test notices that the nursery is full.
#
# All handlers are one function, which Cython cannot take from several files. What more than one of them
# does is in steps.pxi and transfers.pxi. A loop that needs many registers must not be in line here:
# the C compiler would make room for it by keeping `pc` in memory in every handler.

cdef int execute(Machine* vm, int opcode, void** table) noexcept nogil:
    """Returns a Status. Given a table, it only enters the opcode's handler there."""
    cdef Instruction* pc = NULL
    cdef Value* r = NULL
    cdef Value* resumed = NULL
    cdef Value x = 0, y
    cdef int64_t count = 0
    cdef Guesses last = Guesses(NULL, NULL)
    cdef Status status
    if table == NULL:
        GO_TO(OP_START)
    while True:
        if opcode == OP_START:
            HANDLER(OP_START, table)
            r, pc, count = vm.frame, vm.pc, vm.argc
            if count == AT_INSTRUCTION:
                NEXT(vm.dispatch[pc.op], opcode)
            GO_TO(TO_APPLY)

        elif opcode == OP_MOVE:
            HANDLER(OP_MOVE, table)
            run_move(r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_TWO:
            HANDLER(OP_MOVE_TWO, table)
            run_move_two(r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_IMMEDIATE:
            HANDLER(OP_IMMEDIATE, table)
            r[pc.a] = wide(pc)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONSTANT:
            HANDLER(OP_CONSTANT, table)
            run_constant(r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_GLOBAL:
            HANDLER(OP_GLOBAL, table)
            run_global(vm, r, &pc)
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
            run_captured(r, &pc)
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
            run_closure(vm, r, &pc, pc[1].a)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CLOSURE_OF_ONE:
            HANDLER(OP_CLOSURE_OF_ONE, table)
            run_closure(vm, r, &pc, 1)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CLOSURE_OF_TWO:
            HANDLER(OP_CLOSURE_OF_TWO, table)
            run_closure(vm, r, &pc, 2)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CLOSURE_OF_THREE:
            HANDLER(OP_CLOSURE_OF_THREE, table)
            run_closure(vm, r, &pc, 3)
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

        elif opcode == OP_LOOP:
            HANDLER(OP_LOOP, table)
            REQUIRE(run_loop(vm, &last, &pc), TO_POLL)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_REPEAT:
            HANDLER(OP_REPEAT, table)
            REQUIRE(run_repeat(vm, &last, r, &pc, r[pc.a]), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_REPEAT_ABOVE:
            HANDLER(OP_REPEAT_ABOVE, table)
            REQUIRE(run_repeat_above(vm, &last, &pc, r[pc.a]), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_REPEAT_BELOW:
            HANDLER(OP_REPEAT_BELOW, table)
            REQUIRE(run_repeat_below(vm, &last, &pc, r[pc.a]), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_REPEAT_UNTIL:
            HANDLER(OP_REPEAT_UNTIL, table)
            REQUIRE(run_repeat_until(vm, &last, &pc, r[pc.a]), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CALL:
            HANDLER(OP_CALL, table)
            REQUIRE(run_call(vm, &last, &r, &pc), TO_CALL_OTHER)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CALL_GLOBAL:
            HANDLER(OP_CALL_GLOBAL, table)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_TAIL_CALL:
            HANDLER(OP_TAIL_CALL, table)
            REQUIRE(run_tail_call(vm, &last, r, &pc), TO_CALL_IN_FRAME)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_TAIL_CALL_GLOBAL:
            HANDLER(OP_TAIL_CALL_GLOBAL, table)
            REQUIRE(run_tail_call_global(vm, &last, r, &pc), TO_TAIL_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_RETURN:
            HANDLER(OP_RETURN, table)
            return_value(&r, &pc, r[pc.a])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_YIELD:
            HANDLER(OP_YIELD, table)
            y, x = r[pc.a + ARGUMENTS], r[pc.a + ARGUMENTS + 1]
            if unlikely(not has_kind(y, GENERATOR)):
                GO_TO(OP_CALL_GLOBAL)
            r[pc.a] = address_value(pc + CALL_WORDS)
            pause_generator(vm, y, r, pc.a)
            r = pause_relays(r)
            if likely(r[RETURN_ADDRESS] == resume_address):
                GO_TO(TO_RESUME_WITH)
            return_value(&r, &pc, x)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD:
            HANDLER(OP_ADD, table)
            REQUIRE(run_arithmetic(vm, ADD, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_IMMEDIATE:
            HANDLER(OP_ADD_IMMEDIATE, table)
            REQUIRE(run_immediate(vm, ADD, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT:
            HANDLER(OP_SUBTRACT, table)
            REQUIRE(run_arithmetic(vm, SUBTRACT, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_IMMEDIATE:
            HANDLER(OP_SUBTRACT_IMMEDIATE, table)
            REQUIRE(run_immediate(vm, SUBTRACT, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MULTIPLY:
            HANDLER(OP_MULTIPLY, table)
            REQUIRE(run_arithmetic(vm, MULTIPLY, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_DIVIDE:
            HANDLER(OP_DIVIDE, table)
            REQUIRE(run_arithmetic(vm, DIVIDE, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_RUN:
            HANDLER(OP_ADD_RUN, table)
            REQUIRE(compute_run(vm, ADD, r + pc.b, pc.c, &x), OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_RUN:
            HANDLER(OP_SUBTRACT_RUN, table)
            REQUIRE(compute_run(vm, SUBTRACT, r + pc.b, pc.c, &x), OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MULTIPLY_RUN:
            HANDLER(OP_MULTIPLY_RUN, table)
            REQUIRE(compute_run(vm, MULTIPLY, r + pc.b, pc.c, &x), OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_QUOTIENT:
            HANDLER(OP_QUOTIENT, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y) and y > 0, OP_GENERIC)
            r[pc.a] = fixnum(x // y)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_REMAINDER:
            HANDLER(OP_REMAINDER, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y) and y != 0, OP_GENERIC)
            r[pc.a] = x % y
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MODULO:
            HANDLER(OP_MODULO, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y) and y != 0, OP_GENERIC)
            r[pc.a] = floor_remainder(x, y)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONS:
            HANDLER(OP_CONS, table)
            run_cons(vm, r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAR:
            HANDLER(OP_CAR, table)
            REQUIRE(run_part(vm, CAR, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR:
            HANDLER(OP_CDR, table)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CADR:
            HANDLER(OP_CADR, table)
            x = cdr(vm, r[pc.b]) if is_pair(r[pc.b]) else NIL
            REQUIRE(is_pair(x), OP_GENERIC)
            r[pc.a] = car(vm, x)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDDR:
            HANDLER(OP_CDDR, table)
            x = cdr(vm, r[pc.b]) if is_pair(r[pc.b]) else NIL
            REQUIRE(is_pair(x), OP_GENERIC)
            r[pc.a] = cdr(vm, x)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_PATH:
            HANDLER(OP_PATH, table)
            x = follow_path(vm, r[pc.b], pc.c)
            REQUIRE(x != UNBOUND, OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_LENGTH:
            HANDLER(OP_LENGTH, table)
            REQUIRE(has_kind(r[pc.b], <Kind>pc.c), OP_GENERIC)
            r[pc.a] = slots(r[pc.b])[LENGTH]
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_VECTOR_REF:
            HANDLER(OP_VECTOR_REF, table)
            REQUIRE(run_vector_ref(vm, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_VECTOR_REF_IMMEDIATE:
            HANDLER(OP_VECTOR_REF_IMMEDIATE, table)
            x = r[pc.b]
            REQUIRE(has_item(x, pc.c), OP_GENERIC)
            r[pc.a] = item_at(vm, x, integer_of(pc.c))
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_STRING_REF:
            HANDLER(OP_STRING_REF, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(is_plain(x, STRING, OVERLAID) and is_index_of(y, x), OP_GENERIC)
            r[pc.a] = character((<Char*>items(x))[integer_of(y)])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_BYTE_REF:
            HANDLER(OP_BYTE_REF, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(is_plain(x, BYTEVECTOR, OVERLAID) and is_index_of(y, x), OP_GENERIC)
            r[pc.a] = fixnum((<uint8_t*>items(x))[integer_of(y)])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CODE_POINT:
            HANDLER(OP_CODE_POINT, table)
            REQUIRE(is_character(r[pc.b]), OP_GENERIC)
            r[pc.a] = fixnum(code_point(r[pc.b]))
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_LESS:
            HANDLER(OP_LESS, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, r[pc.a] < r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_LESS_IMMEDIATE:
            HANDLER(OP_LESS_IMMEDIATE, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            pc = go_on_if(pc, r[pc.a] < pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MORE:
            HANDLER(OP_MORE, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, r[pc.a] > r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MORE_IMMEDIATE:
            HANDLER(OP_MORE_IMMEDIATE, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            pc = go_on_if(pc, r[pc.a] > pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_MOST:
            HANDLER(OP_AT_MOST, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, r[pc.a] <= r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_MOST_IMMEDIATE:
            HANDLER(OP_AT_MOST_IMMEDIATE, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            pc = go_on_if(pc, r[pc.a] <= pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_LEAST:
            HANDLER(OP_AT_LEAST, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, r[pc.a] >= r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_LEAST_IMMEDIATE:
            HANDLER(OP_AT_LEAST_IMMEDIATE, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            pc = go_on_if(pc, r[pc.a] >= pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME:
            HANDLER(OP_SAME, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_IMMEDIATE:
            HANDLER(OP_SAME_IMMEDIATE, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            pc = go_on_if(pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_DIFFERENT:
            HANDLER(OP_DIFFERENT, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, r[pc.a] != r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_PARITY:
            HANDLER(OP_PARITY, table)
            REQUIRE(is_fixnum(r[pc.a]), OP_GENERIC)
            pc = branch(pc, integer_of(r[pc.a]) & 1 == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_CHARACTER:
            HANDLER(OP_SAME_CHARACTER, table)
            REQUIRE(is_character(r[pc.a]) and is_character(r[pc.b]), OP_GENERIC)
            pc = branch(pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_CHARACTER_IMMEDIATE:
            HANDLER(OP_SAME_CHARACTER_IMMEDIATE, table)
            REQUIRE(is_character(r[pc.a]), OP_GENERIC)
            pc = branch(pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQ:
            HANDLER(OP_EQ, table)
            pc = go_on_if(pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQ_IMMEDIATE:
            HANDLER(OP_EQ_IMMEDIATE, table)
            pc = go_on_if(pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NOT_EQ:
            HANDLER(OP_NOT_EQ, table)
            pc = go_on_if(pc, r[pc.a] != r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NOT_EQ_IMMEDIATE:
            HANDLER(OP_NOT_EQ_IMMEDIATE, table)
            pc = go_on_if(pc, r[pc.a] != pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQV:
            HANDLER(OP_EQV, table)
            pc = branch(pc, is_eqv(vm, r[pc.a], r[pc.b]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQUAL:
            HANDLER(OP_EQUAL, table)
            x, y = r[pc.a], r[pc.b]
            REQUIRE(x == y or not is_pointer(x & y), OP_GENERIC)
            pc = branch(pc, x == y)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_IS_PAIR:
            HANDLER(OP_IS_PAIR, table)
            pc = go_on_if(pc, is_pair(r[pc.a]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NOT_PAIR:
            HANDLER(OP_NOT_PAIR, table)
            pc = go_on_if(pc, not is_pair(r[pc.a]))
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
            REQUIRE(is_pair(r[pc.a]), OP_GENERIC)
            assign(vm, r[pc.a], CAR, r[pc.b])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_CDR:
            HANDLER(OP_SET_CDR, table)
            REQUIRE(is_pair(r[pc.a]), OP_GENERIC)
            assign(vm, r[pc.a], CDR, r[pc.b])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_VECTOR_SET:
            HANDLER(OP_VECTOR_SET, table)
            x, y = r[pc.a], r[pc.b]
            REQUIRE(has_kind(x, VECTOR) and is_index_of(y, x), OP_GENERIC)
            assign(vm, x, ITEMS + integer_of(y), r[pc.c])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_STRING_SET:
            HANDLER(OP_STRING_SET, table)
            x, y = r[pc.a], r[pc.b]
            REQUIRE(can_write_in_place(vm, x, STRING, y) and is_character(r[pc.c]), OP_GENERIC)
            (<Char*>items(x))[integer_of(y)] = code_point(r[pc.c])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_BYTE_SET:
            HANDLER(OP_BYTE_SET, table)
            x, y = r[pc.a], r[pc.b]
            REQUIRE(can_write_in_place(vm, x, BYTEVECTOR, y) and is_byte(r[pc.c]), OP_GENERIC)
            (<uint8_t*>items(x))[integer_of(y)] = integer_of(r[pc.c])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_TRUE_DIVIDE:
            HANDLER(OP_TRUE_DIVIDE, table)
            REQUIRE(divide_as_floats(vm, r[pc.b], r[pc.c], r + pc.a), OP_GENERIC)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_FLOOR_DIVIDE:
            HANDLER(OP_FLOOR_DIVIDE, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y) and y > 0, OP_GENERIC)
            r[pc.a] = fixnum(x // y - (x % y < 0))
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_BIT_AND:
            HANDLER(OP_BIT_AND, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y), OP_GENERIC)
            r[pc.a] = x & y
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_BIT_OR:
            HANDLER(OP_BIT_OR, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y), OP_GENERIC)
            r[pc.a] = x | y
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_BIT_XOR:
            HANDLER(OP_BIT_XOR, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y), OP_GENERIC)
            r[pc.a] = x ^ y
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SHIFT_LEFT:
            HANDLER(OP_SHIFT_LEFT, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y) and 0 <= y < fixnum(62) and shift_left(x, y) >> integer_of(y) == x, OP_GENERIC)
            r[pc.a] = shift_left(x, y)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SHIFT_RIGHT:
            HANDLER(OP_SHIFT_RIGHT, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y) and 0 <= y < fixnum(62), OP_GENERIC)
            r[pc.a] = fixnum(integer_of(x) >> integer_of(y))
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NEGATE:
            HANDLER(OP_NEGATE, table)
            REQUIRE(compute(vm, MULTIPLY, r[pc.b], -ONE, r + pc.a), OP_GENERIC)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_COMPARE:
            HANDLER(OP_COMPARE, table)
            x, y = r[pc.b], r[pc.c]
            REQUIRE(are_fixnums(x, y), OP_GENERIC)
            r[pc.a] = boolean(order_of(x, y) & opcodes[pc.op].orders != 0)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_VALUE:
            HANDLER(OP_SAME_VALUE, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = go_on_if(pc, x == y)
                NEXT(vm.dispatch[pc.op], opcode)
            REQUIRE(is_text(x) and is_text(y), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, texts_equal(vm, x, y))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_DIFFERENT_VALUE:
            HANDLER(OP_DIFFERENT_VALUE, table)
            x, y = r[pc.a], r[pc.b]
            if likely(are_fixnums(x, y)):
                pc = go_on_if(pc, x != y)
                NEXT(vm.dispatch[pc.op], opcode)
            REQUIRE(is_text(x) and is_text(y), TO_COMPARE_FLOATS)
            pc = go_on_if(pc, not texts_equal(vm, x, y))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_DIFFERENT_IMMEDIATE:
            HANDLER(OP_DIFFERENT_IMMEDIATE, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            pc = go_on_if(pc, r[pc.a] != pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_TRUTH:
            HANDLER(OP_TRUTH, table)
            count = plain_truth(vm, r[pc.a])
            REQUIRE(count != UNDECIDED, OP_GENERIC)
            pc = branch(pc, count)
            NEXT(vm.dispatch[pc.op], opcode)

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
            REQUIRE(x != ABSENT, OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ITEM_IMMEDIATE:
            HANDLER(OP_ITEM_IMMEDIATE, table)
            x = quick_item(vm, r[pc.b], pc.c)
            REQUIRE(x != ABSENT, OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_ITEM:
            HANDLER(OP_SET_ITEM, table)
            REQUIRE(set_item_quickly(vm, r[pc.a], r[pc.b], r[pc.c]), OP_GENERIC)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_APPEND:
            HANDLER(OP_APPEND, table)
            REQUIRE(has_kind(r[pc.a], LIST), OP_GENERIC)
            append_item(vm, r[pc.a], r[pc.b])
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_UNPACK:
            HANDLER(OP_UNPACK, table)
            x = r[pc.b]
            REQUIRE((has_kind(x, TUPLE) or has_kind(x, LIST)) and load(vm, slots(x), LENGTH) == pc.c, OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADVANCE:
            HANDLER(OP_ADVANCE, table)
            x = step_in_place(vm, r[pc.a])
            if unlikely(x == UNBOUND):
                resumed = resume_above(vm, r, pc, r[pc.a], NONE)
                if resumed != NULL:
                    GO_TO(TO_SENT)
                if unlikely(must_poll(vm)):
                    GO_TO(OP_GENERIC)
                x = primitive_of(inlined_at(pc).primitive).function(stop_at(vm, r, pc), r + pc.a, 1)
                if is_signal(x):
                    GO_TO(TO_GO_ON)
            GO_TO(TO_ADVANCED)

        elif opcode == OP_NEXT:
            HANDLER(OP_NEXT, table)
            x = step_in_place(vm, r[pc.b])
            if x != UNBOUND:
                r[pc.a] = x
                pc += 1
                NEXT(vm.dispatch[pc.op], opcode)
            resumed = resume_above(vm, r, pc, r[pc.b], NONE)
            if resumed == NULL:
                GO_TO(OP_GENERIC)
            GO_TO(TO_SENT)

        elif opcode == OP_SEND:
            HANDLER(OP_SEND, table)
            x = r[pc.c]
            resumed = NULL if has_kind(x, VALUES) else resume_above(vm, r, pc, r[pc.b], x)
            if unlikely(resumed == NULL):
                GO_TO(OP_GENERIC)
            GO_TO(TO_SENT)

        elif opcode == OP_ATTRIBUTE:
            HANDLER(OP_ATTRIBUTE, table)
            x = cached_field(vm, r[pc.b], name_at(pc))
            x = x if likely(x != ABSENT) else cached_attribute(vm, r[pc.b], name_at(pc))
            REQUIRE(x != ABSENT, OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_METHOD:
            HANDLER(OP_METHOD, table)
            x = cached_method(vm, r[pc.b], name_at(pc))
            REQUIRE(x != ABSENT, OP_GENERIC)
            r[pc.a] = x
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SET_ATTRIBUTE:
            HANDLER(OP_SET_ATTRIBUTE, table)
            REQUIRE(set_cached_field(vm, r[pc.a], name_at(pc), r[pc.b]), OP_GENERIC)
            pc += 1
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_MOVE:
            HANDLER(OP_MOVE_THEN_MOVE, table)
            run_move(r, &pc)
            run_move(r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_CALL:
            HANDLER(OP_MOVE_THEN_CALL, table)
            run_move(r, &pc)
            REQUIRE(run_call(vm, &last, &r, &pc), TO_CALL_OTHER)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_CALL_GLOBAL:
            HANDLER(OP_MOVE_THEN_CALL_GLOBAL, table)
            run_move(r, &pc)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_TAIL_CALL:
            HANDLER(OP_MOVE_THEN_TAIL_CALL, table)
            run_move(r, &pc)
            REQUIRE(run_tail_call(vm, &last, r, &pc), TO_CALL_IN_FRAME)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_TAIL_CALL_GLOBAL:
            HANDLER(OP_MOVE_THEN_TAIL_CALL_GLOBAL, table)
            run_move(r, &pc)
            REQUIRE(run_tail_call_global(vm, &last, r, &pc), TO_TAIL_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_LOOP:
            HANDLER(OP_MOVE_THEN_LOOP, table)
            run_move(r, &pc)
            REQUIRE(run_loop(vm, &last, &pc), TO_POLL)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_REPEAT:
            HANDLER(OP_MOVE_THEN_REPEAT, table)
            x = r[pc.b]
            finish_with(r, &pc, x)
            REQUIRE(run_repeat(vm, &last, r, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_REPEAT_ABOVE:
            HANDLER(OP_MOVE_THEN_REPEAT_ABOVE, table)
            x = r[pc.b]
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_above(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_REPEAT_BELOW:
            HANDLER(OP_MOVE_THEN_REPEAT_BELOW, table)
            x = r[pc.b]
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_below(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_THEN_REPEAT_UNTIL:
            HANDLER(OP_MOVE_THEN_REPEAT_UNTIL, table)
            x = r[pc.b]
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_until(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_TWO_THEN_CALL:
            HANDLER(OP_MOVE_TWO_THEN_CALL, table)
            run_move_two(r, &pc)
            REQUIRE(run_call(vm, &last, &r, &pc), TO_CALL_OTHER)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_TWO_THEN_CALL_GLOBAL:
            HANDLER(OP_MOVE_TWO_THEN_CALL_GLOBAL, table)
            run_move_two(r, &pc)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_TWO_THEN_TAIL_CALL:
            HANDLER(OP_MOVE_TWO_THEN_TAIL_CALL, table)
            run_move_two(r, &pc)
            REQUIRE(run_tail_call(vm, &last, r, &pc), TO_CALL_IN_FRAME)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MOVE_TWO_THEN_TAIL_CALL_GLOBAL:
            HANDLER(OP_MOVE_TWO_THEN_TAIL_CALL_GLOBAL, table)
            run_move_two(r, &pc)
            REQUIRE(run_tail_call_global(vm, &last, r, &pc), TO_TAIL_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_IMMEDIATE_THEN_RETURN, table)
            return_value(&r, &pc, wide(pc))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONSTANT_THEN_EQ:
            HANDLER(OP_CONSTANT_THEN_EQ, table)
            run_constant(r, &pc)
            pc = go_on_if(pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONSTANT_THEN_NOT_EQ:
            HANDLER(OP_CONSTANT_THEN_NOT_EQ, table)
            run_constant(r, &pc)
            pc = go_on_if(pc, r[pc.a] != r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONSTANT_THEN_MULTIPLY:
            HANDLER(OP_CONSTANT_THEN_MULTIPLY, table)
            run_constant(r, &pc)
            REQUIRE(run_arithmetic(vm, MULTIPLY, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_GLOBAL_THEN_VECTOR_REF:
            HANDLER(OP_GLOBAL_THEN_VECTOR_REF, table)
            run_global(vm, r, &pc)
            REQUIRE(run_vector_ref(vm, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAPTURED_THEN_CAPTURED:
            HANDLER(OP_CAPTURED_THEN_CAPTURED, table)
            run_captured(r, &pc)
            run_captured(r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAPTURED_THEN_MOVE:
            HANDLER(OP_CAPTURED_THEN_MOVE, table)
            run_captured(r, &pc)
            run_move(r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAPTURED_THEN_CALL_GLOBAL:
            HANDLER(OP_CAPTURED_THEN_CALL_GLOBAL, table)
            run_captured(r, &pc)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_THEN_RETURN:
            HANDLER(OP_ADD_THEN_RETURN, table)
            REQUIRE(compute(vm, ADD, r[pc.b], r[pc.c], &x), OP_GENERIC)
            return_value(&r, &pc, x)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_RUN_THEN_RETURN:
            HANDLER(OP_ADD_RUN_THEN_RETURN, table)
            REQUIRE(compute_run(vm, ADD, r + pc.b, pc.c, &x), OP_GENERIC)
            return_value(&r, &pc, x)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_THEN_MOVE_THEN_REPEAT_ABOVE:
            HANDLER(OP_ADD_THEN_MOVE_THEN_REPEAT_ABOVE, table)
            REQUIRE(run_arithmetic(vm, ADD, r, &pc), OP_GENERIC)
            x = r[pc.b]
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_above(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_THEN_MOVE_THEN_REPEAT_BELOW:
            HANDLER(OP_ADD_THEN_MOVE_THEN_REPEAT_BELOW, table)
            REQUIRE(run_arithmetic(vm, ADD, r, &pc), OP_GENERIC)
            x = r[pc.b]
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_below(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_IMMEDIATE_THEN_CALL_GLOBAL:
            HANDLER(OP_ADD_IMMEDIATE_THEN_CALL_GLOBAL, table)
            REQUIRE(run_immediate(vm, ADD, r, &pc), OP_GENERIC)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_IMMEDIATE_THEN_LOOP:
            HANDLER(OP_ADD_IMMEDIATE_THEN_LOOP, table)
            REQUIRE(run_immediate(vm, ADD, r, &pc), OP_GENERIC)
            REQUIRE(run_loop(vm, &last, &pc), TO_POLL)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_IMMEDIATE_THEN_REPEAT:
            HANDLER(OP_ADD_IMMEDIATE_THEN_REPEAT, table)
            REQUIRE(compute_immediate(vm, ADD, r[pc.b], pc.c, &x), OP_GENERIC)
            finish_with(r, &pc, x)
            REQUIRE(run_repeat(vm, &last, r, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_ADD_IMMEDIATE_THEN_REPEAT_BELOW:
            HANDLER(OP_ADD_IMMEDIATE_THEN_REPEAT_BELOW, table)
            REQUIRE(compute_immediate(vm, ADD, r[pc.b], pc.c, &x), OP_GENERIC)
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_below(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_THEN_CALL_GLOBAL:
            HANDLER(OP_SUBTRACT_THEN_CALL_GLOBAL, table)
            REQUIRE(run_arithmetic(vm, SUBTRACT, r, &pc), OP_GENERIC)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_IMMEDIATE_THEN_CALL_GLOBAL:
            HANDLER(OP_SUBTRACT_IMMEDIATE_THEN_CALL_GLOBAL, table)
            REQUIRE(run_immediate(vm, SUBTRACT, r, &pc), OP_GENERIC)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_IMMEDIATE_THEN_TAIL_CALL_GLOBAL:
            HANDLER(OP_SUBTRACT_IMMEDIATE_THEN_TAIL_CALL_GLOBAL, table)
            REQUIRE(run_immediate(vm, SUBTRACT, r, &pc), OP_GENERIC)
            REQUIRE(run_tail_call_global(vm, &last, r, &pc), TO_TAIL_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_IMMEDIATE_THEN_REPEAT_ABOVE:
            HANDLER(OP_SUBTRACT_IMMEDIATE_THEN_REPEAT_ABOVE, table)
            REQUIRE(compute_immediate(vm, SUBTRACT, r[pc.b], pc.c, &x), OP_GENERIC)
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_above(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SUBTRACT_THEN_ADD:
            HANDLER(OP_SUBTRACT_THEN_ADD, table)
            REQUIRE(run_two(vm, SUBTRACT, ADD, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MULTIPLY_THEN_ADD:
            HANDLER(OP_MULTIPLY_THEN_ADD, table)
            REQUIRE(run_two(vm, MULTIPLY, ADD, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MULTIPLY_THEN_SUBTRACT:
            HANDLER(OP_MULTIPLY_THEN_SUBTRACT, table)
            REQUIRE(run_two(vm, MULTIPLY, SUBTRACT, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_MULTIPLY_THEN_MULTIPLY:
            HANDLER(OP_MULTIPLY_THEN_MULTIPLY, table)
            REQUIRE(run_two(vm, MULTIPLY, MULTIPLY, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CONS_THEN_RETURN:
            HANDLER(OP_CONS_THEN_RETURN, table)
            return_value(&r, &pc, cons(vm, r[pc.b], r[pc.c]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAR_THEN_CALL:
            HANDLER(OP_CAR_THEN_CALL, table)
            REQUIRE(run_part(vm, CAR, r, &pc), OP_GENERIC)
            REQUIRE(run_call(vm, &last, &r, &pc), TO_CALL_OTHER)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAR_THEN_CALL_GLOBAL:
            HANDLER(OP_CAR_THEN_CALL_GLOBAL, table)
            REQUIRE(run_part(vm, CAR, r, &pc), OP_GENERIC)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CAR_THEN_CONS:
            HANDLER(OP_CAR_THEN_CONS, table)
            REQUIRE(run_part(vm, CAR, r, &pc), OP_GENERIC)
            run_cons(vm, r, &pc)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR_THEN_CDR:
            HANDLER(OP_CDR_THEN_CDR, table)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR_THEN_CALL:
            HANDLER(OP_CDR_THEN_CALL, table)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            REQUIRE(run_call(vm, &last, &r, &pc), TO_CALL_OTHER)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR_THEN_CALL_GLOBAL:
            HANDLER(OP_CDR_THEN_CALL_GLOBAL, table)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            REQUIRE(run_call_global(vm, &last, &r, &pc), TO_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR_THEN_TAIL_CALL:
            HANDLER(OP_CDR_THEN_TAIL_CALL, table)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            REQUIRE(run_tail_call(vm, &last, r, &pc), TO_CALL_IN_FRAME)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR_THEN_TAIL_CALL_GLOBAL:
            HANDLER(OP_CDR_THEN_TAIL_CALL_GLOBAL, table)
            REQUIRE(run_part(vm, CDR, r, &pc), OP_GENERIC)
            REQUIRE(run_tail_call_global(vm, &last, r, &pc), TO_TAIL_CALL_UNCACHED)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_CDR_THEN_REPEAT_UNTIL:
            HANDLER(OP_CDR_THEN_REPEAT_UNTIL, table)
            REQUIRE(is_pair(r[pc.b]), OP_GENERIC)
            x = cdr(vm, r[pc.b])
            finish_with(r, &pc, x)
            REQUIRE(run_repeat_until(vm, &last, &pc, x), OP_SKIP)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_VECTOR_REF_THEN_VECTOR_REF:
            HANDLER(OP_VECTOR_REF_THEN_VECTOR_REF, table)
            REQUIRE(run_vector_ref(vm, r, &pc), OP_GENERIC)
            REQUIRE(run_vector_ref(vm, r, &pc), OP_GENERIC)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_VECTOR_REF_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_VECTOR_REF_IMMEDIATE_THEN_RETURN, table)
            x = r[pc.b]
            REQUIRE(has_item(x, pc.c), OP_GENERIC)
            return_value(&r, &pc, item_at(vm, x, integer_of(pc.c)))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_LESS_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_LESS_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            return_if(&r, &pc, r[pc.a] < pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_LESS_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_LESS_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            return_immediate_if(&r, &pc, r[pc.a] < pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_MOST_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_AT_MOST_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            return_if(&r, &pc, r[pc.a] <= pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_MOST_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_AT_MOST_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            return_immediate_if(&r, &pc, r[pc.a] <= pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_AT_LEAST_THEN_RETURN:
            HANDLER(OP_AT_LEAST_THEN_RETURN, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            return_if(&r, &pc, r[pc.a] >= r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_THEN_RETURN:
            HANDLER(OP_SAME_THEN_RETURN, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            return_if(&r, &pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_SAME_THEN_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(are_fixnums(r[pc.a], r[pc.b]), TO_COMPARE_FLOATS)
            return_immediate_if(&r, &pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_SAME_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            return_if(&r, &pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_SAME_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_SAME_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, table)
            REQUIRE(is_fixnum(r[pc.a]), TO_COMPARE_FLOAT_IMMEDIATE)
            return_immediate_if(&r, &pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQ_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_EQ_THEN_IMMEDIATE_THEN_RETURN, table)
            return_immediate_if(&r, &pc, r[pc.a] == r[pc.b])
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQ_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_EQ_IMMEDIATE_THEN_RETURN, table)
            return_if(&r, &pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_EQ_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_EQ_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, table)
            return_immediate_if(&r, &pc, r[pc.a] == pc.b)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NOT_PAIR_THEN_RETURN:
            HANDLER(OP_NOT_PAIR_THEN_RETURN, table)
            return_if(&r, &pc, not is_pair(r[pc.a]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_NOT_PAIR_THEN_IMMEDIATE_THEN_RETURN:
            HANDLER(OP_NOT_PAIR_THEN_IMMEDIATE_THEN_RETURN, table)
            return_immediate_if(&r, &pc, not is_pair(r[pc.a]))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_GENERIC:
            HANDLER(OP_GENERIC, table)
            REQUIRE(not must_poll(stop_at(vm, r, pc)), TO_POLL)
            x = run_generically(vm, pc, r)
            REQUIRE(not is_signal(x), TO_GO_ON)
            pc = finish_inlined(pc, r, x, False)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_GUARD:
            HANDLER(OP_GUARD, table)
            if not is_overridden(vm, pc):
                NEXT(handlers[opcodes[pc.op].handled_as], opcode)
            call_override(stop_at(vm, r, pc), pc)
            GO_TO(OP_START)

        elif opcode == OP_SKIP:
            HANDLER(OP_SKIP, table)
            pc += 1
            GO_TO(OP_LOOP)

        elif opcode == OP_RESUME:
            HANDLER(OP_RESUME, table)
            x = r[RETURN_ADDRESS]
            GO_TO(TO_RESUME_WITH)

        elif opcode == TO_RESUME_WITH:
            STATE(TO_RESUME_WITH)
            count = integer_of(r[SAVED_INDEX])
            r -= integer_of(r[SAVED_SIZE])
            pc = guessed(entry_of(r[CALLEE]) + (count >> 1), &vm.last_wait)
            if opcodes[pc.op].handled_as == OP_ADVANCE and not pc.flags & VALUE_FOLLOWS:
                GO_TO(TO_ADVANCED)
            pc = finish_inlined(pc, r, x, count & 1)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == OP_UNDERFLOW:
            HANDLER(OP_UNDERFLOW, table)
            x = r[RETURN_ADDRESS]
            if vm.registers.below == NIL:
                r[RETURN_ADDRESS] = underflow_address
                if unlikely(vm.registers.answer != FALSE):
                    r[CALLEE], r[ARGUMENTS], count, vm.registers.answer = vm.registers.answer, x, 1, FALSE
                    GO_TO(TO_APPLY)
                vm.frame, vm.argc, vm.registers.value = r, 0, x
                return FINISHED
            r = refill(vm, UNDERFLOW_WORDS)
            if unlikely(must_poll(vm)):
                r[CALLEE], r[ARGUMENTS], count = values_primitive, x, 1
                GO_TO(TO_APPLY)
            return_value(&r, &pc, x)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_COMPARE_FLOATS:
            STATE(TO_COMPARE_FLOATS)
            REQUIRE(are_floats(r[pc.a], r[pc.b]), OP_GENERIC)
            pc = go_on_if(pc, not floats_jump(pc, float_of(r[pc.a]), float_of(r[pc.b])))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_COMPARE_FLOAT_IMMEDIATE:
            STATE(TO_COMPARE_FLOAT_IMMEDIATE)
            REQUIRE(is_float(r[pc.a]), OP_GENERIC)
            pc = go_on_if(pc, not floats_jump(pc, float_of(r[pc.a]), integer_of(pc.b)))
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_CALL_UNCACHED:
            STATE(TO_CALL_UNCACHED)
            x = global_callee(vm, r, pc)
            r[pc.a + RETURN_ADDRESS], r[pc.a + CALLEE] = address_value(pc + CALL_WORDS), x
            REQUIRE(not is_closure(x), OP_CALL)
            GO_TO(TO_CALL_VALUE)

        elif opcode == TO_TAIL_CALL_UNCACHED:
            STATE(TO_TAIL_CALL_UNCACHED)
            x = global_callee(vm, r, pc)
            r[CALLEE] = x
            if unlikely(enter(vm, &last, r, &pc, x, pc.b)):
                NEXT(vm.dispatch[pc.op], opcode)
            count = pc.b
            GO_TO(TO_CALL_ANY)

        elif opcode == TO_CALL_OTHER:
            STATE(TO_CALL_OTHER)
            x = r[pc.a + CALLEE]
            GO_TO(TO_CALL_VALUE)

        elif opcode == TO_CALL_VALUE:
            STATE(TO_CALL_VALUE)
            r, count = r + pc.a, pc.b
            REQUIRE(has_kind(x, PRIMITIVE), TO_CALL_ANY)
            if primitive_of(x).variant < 0:
                REQUIRE(primitive_of(x).variant == ON_ONE_RECORD, TO_CALL_ANY)
                x = use_record(vm, x, r + ARGUMENTS, count)
                REQUIRE(x != UNBOUND, TO_CALL_IN_FRAME)
            else:
                REQUIRE(not must_poll(vm), TO_CALL_ANY)
                vm.frame, vm.argc, vm.registers.site = r, count, address_value(pc + CALL_WORDS)
                x = call_primitive(vm, x, count)
                # Most primitives leave the frame and its return address alone, and then `r` and `pc` are still good.
                REQUIRE(not is_signal(x) and opaquely_equal(vm.frame, r), TO_APPLIED)
                REQUIRE(opaquely_equal(instruction_at(r[RETURN_ADDRESS]), pc + CALL_WORDS), TO_APPLIED)
            r[RETURN_ADDRESS] = x
            r -= pc.a
            pc += CALL_WORDS
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_CALL_IN_FRAME:
            STATE(TO_CALL_IN_FRAME)
            x, count = r[CALLEE], pc.b
            GO_TO(TO_CALL_ANY)

        elif opcode == TO_CALL_ANY:
            STATE(TO_CALL_ANY)
            vm.registers.site = address_value(pc + CALL_WORDS)
            REQUIRE(likely(has_kind(x, PRIMITIVE)) and not must_poll(vm), TO_APPLY)
            vm.frame, vm.argc = r, count
            if primitive_of(x) == &continuation_info:
                REQUIRE(count == 1 and run_resumption(vm, x, &r, &pc), TO_APPLY_PRIMITIVE)
                NEXT(vm.dispatch[pc.op], opcode)
            REQUIRE(primitive_of(x).variant < 0, TO_APPLY_PRIMITIVE)
            if primitive_of(x).variant == CAPTURES:
                x = r[ARGUMENTS]
                REQUIRE(count == 1 and is_closure(x), TO_APPLY_PRIMITIVE)
                run_capture(vm, &r)
                REQUIRE(enter(vm, &last, r, &pc, x, 1), TO_APPLY)
                NEXT(vm.dispatch[pc.op], opcode)
            x = use_record(vm, x, r + ARGUMENTS, count)
            REQUIRE(x != UNBOUND, TO_APPLY_PRIMITIVE)
            return_value(&r, &pc, x)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_APPLY:
            STATE(TO_APPLY)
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
            GO_TO(TO_APPLY_PRIMITIVE)

        elif opcode == TO_APPLY_PRIMITIVE:
            STATE(TO_APPLY_PRIMITIVE)
            x = call_primitive(vm, r[CALLEE], count)
            GO_TO(TO_APPLIED)

        elif opcode == TO_APPLIED:
            STATE(TO_APPLIED)
            if unlikely(is_signal(x)):
                if x == CALL_HOST:
                    return HOST_CALL
                GO_TO(TO_GO_ON)
            r = vm.frame
            return_value(&r, &pc, x)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_ADVANCED:
            STATE(TO_ADVANCED)
            if likely(x != ABSENT):
                r[pc.b] = x
            pc = branch(pc, x != ABSENT)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_SENT:
            STATE(TO_SENT)
            r, pc = resumed, guessed(vm.pc, &vm.last_yield)
            NEXT(vm.dispatch[pc.op], opcode)

        elif opcode == TO_POLL:
            STATE(TO_POLL)
            status = poll(stop_at(vm, r, pc))
            if status != RUNNING:
                return status
            GO_TO(OP_START)

        elif opcode == TO_GO_ON:
            STATE(TO_GO_ON)
            r, pc, count = vm.frame, vm.pc, vm.argc
            REQUIRE(count == AT_INSTRUCTION or enter(vm, &last, r, &pc, r[CALLEE], count), TO_APPLY)
            NEXT(vm.dispatch[pc.op], opcode)


# Called through a pointer, so that the C compiler makes no second copy, with other labels.
cdef int (*dispatch_loop)(Machine* vm, int opcode, void** table) noexcept nogil

cdef void find_handlers() noexcept nogil:
    global dispatch_loop
    cdef int opcode
    dispatch_loop = execute
    for opcode in range(OPCODE_COUNT):
        dispatch_loop(NULL, opcode, handlers)
