# The machine's opcodes, and what is known of each. Their numbers are not stored, and their order means little.
# object/code.pxi has the layout of an instruction.

cdef enum:
    OP_START                    # first, so that 0 can stand for no opcode
    OP_MOVE                     # a = b
    OP_MOVE_TWO                 # a = b, then a + 1 = c
    OP_IMMEDIATE                # a = wide
    OP_CONSTANT                 # a = the constant at the distance `wide` from this word
    OP_GLOBAL                   # a = the global with id `wide`
    OP_SET_GLOBAL               # the global that the constant names = a
    OP_DEFINE
    OP_CAPTURED                 # a = slot b of the running closure
    OP_BOX                      # a = a box that holds a
    OP_UNBOX                    # a = the content of b
    OP_SET_BOX                  # the content of a = b
    OP_UNBOX_CAPTURED           # a = the content of slot b
    OP_SET_CAPTURED             # the content of slot b = a
    OP_CHECK_READY              # fails, naming the constant, if a has no value yet
    OP_CLOSURE                  # a = a closure that starts at the constant; a count follows, then each register or slot
    OP_CLOSURE_OF_ONE           # the same, where the count is known
    OP_CLOSURE_OF_TWO
    OP_CLOSURE_OF_THREE
    OP_PATCH                    # slot b of the closure a = c
    OP_JUMP
    OP_JUMP_IF_FALSE
    OP_JUMP_IF_TRUE
    OP_LOOP                     # jumps back, and costs a
    OP_REPEAT                   # four shortcuts for that: see compiler/loops.pxi
    OP_REPEAT_ABOVE
    OP_REPEAT_BELOW
    OP_REPEAT_UNTIL
    OP_CALL                     # a + 1 with b arguments; the frame starts at a, where the result goes
    OP_CALL_GLOBAL
    OP_TAIL_CALL                # a, with b arguments that are already in place
    OP_TAIL_CALL_GLOBAL
    OP_RETURN
    OP_YIELD                    # OP_CALL_GLOBAL of what pauses a generator; c leads to the OP_SEND of a relay

    # Inlined primitives; a language gives their operands to `inline_as`.
    OP_ADD
    OP_ADD_IMMEDIATE
    OP_SUBTRACT
    OP_SUBTRACT_IMMEDIATE
    OP_MULTIPLY
    OP_DIVIDE
    OP_ADD_RUN                  # a = the sum of c registers from b on
    OP_SUBTRACT_RUN
    OP_MULTIPLY_RUN
    OP_QUOTIENT
    OP_REMAINDER
    OP_MODULO
    OP_CONS
    OP_CAR
    OP_CDR
    OP_CADR
    OP_CDDR
    OP_PATH
    OP_LENGTH
    OP_VECTOR_REF
    OP_VECTOR_REF_IMMEDIATE
    OP_STRING_REF
    OP_BYTE_REF
    OP_CODE_POINT
    OP_LESS
    OP_LESS_IMMEDIATE
    OP_MORE
    OP_MORE_IMMEDIATE
    OP_AT_MOST
    OP_AT_MOST_IMMEDIATE
    OP_AT_LEAST
    OP_AT_LEAST_IMMEDIATE
    OP_SAME
    OP_SAME_IMMEDIATE
    OP_DIFFERENT
    OP_PARITY
    OP_SAME_CHARACTER
    OP_SAME_CHARACTER_IMMEDIATE
    OP_EQ
    OP_EQ_IMMEDIATE
    OP_NOT_EQ
    OP_NOT_EQ_IMMEDIATE
    OP_EQV
    OP_EQUAL
    OP_IS_PAIR
    OP_NOT_PAIR
    OP_IS_SYMBOL
    OP_HAS_KIND
    OP_HAS_TYPE
    OP_SET_CAR
    OP_SET_CDR
    OP_VECTOR_SET
    OP_STRING_SET
    OP_BYTE_SET
    OP_TRUE_DIVIDE
    OP_FLOOR_DIVIDE
    OP_BIT_AND
    OP_BIT_OR
    OP_BIT_XOR
    OP_SHIFT_LEFT
    OP_SHIFT_RIGHT
    OP_NEGATE
    OP_COMPARE                  # as a value, where the others are tests
    OP_SAME_VALUE
    OP_DIFFERENT_VALUE
    OP_DIFFERENT_IMMEDIATE
    OP_TRUTH
    OP_CLASS_OF
    OP_TUPLE_OF_TWO
    OP_ITEM
    OP_ITEM_IMMEDIATE
    OP_SET_ITEM
    OP_APPEND
    OP_UNPACK                   # a = b, which is a list or a tuple of c items
    OP_ADVANCE                  # b = the next item of the iterator a, and tests whether there was one
    OP_NEXT                     # a = the next item of the iterator b, or ABSENT
    OP_SEND                     # a = what the generator b yields next, once it is sent c
    OP_ATTRIBUTE                # the name of each of these three is the constant at the distance c
    OP_METHOD
    OP_SET_ATTRIBUTE

    # Superinstructions. Each stands for the first of the instructions that it names, and does the others too. Those stay
    # as they are, so a jump or a slow path can still lead to them.
    OP_MOVE_THEN_MOVE
    OP_MOVE_THEN_CALL
    OP_MOVE_THEN_CALL_GLOBAL
    OP_MOVE_THEN_TAIL_CALL
    OP_MOVE_THEN_TAIL_CALL_GLOBAL
    OP_MOVE_THEN_LOOP
    OP_MOVE_THEN_REPEAT
    OP_MOVE_THEN_REPEAT_ABOVE
    OP_MOVE_THEN_REPEAT_BELOW
    OP_MOVE_THEN_REPEAT_UNTIL
    OP_MOVE_TWO_THEN_CALL
    OP_MOVE_TWO_THEN_CALL_GLOBAL
    OP_MOVE_TWO_THEN_TAIL_CALL
    OP_MOVE_TWO_THEN_TAIL_CALL_GLOBAL
    OP_IMMEDIATE_THEN_RETURN
    OP_CONSTANT_THEN_EQ
    OP_CONSTANT_THEN_NOT_EQ
    OP_CONSTANT_THEN_MULTIPLY
    OP_GLOBAL_THEN_VECTOR_REF
    OP_CAPTURED_THEN_CAPTURED
    OP_CAPTURED_THEN_MOVE
    OP_CAPTURED_THEN_CALL_GLOBAL
    OP_ADD_THEN_RETURN
    OP_ADD_RUN_THEN_RETURN
    OP_ADD_THEN_MOVE_THEN_REPEAT_ABOVE
    OP_ADD_THEN_MOVE_THEN_REPEAT_BELOW
    OP_ADD_IMMEDIATE_THEN_CALL_GLOBAL
    OP_ADD_IMMEDIATE_THEN_LOOP
    OP_ADD_IMMEDIATE_THEN_REPEAT
    OP_ADD_IMMEDIATE_THEN_REPEAT_BELOW
    OP_SUBTRACT_THEN_CALL_GLOBAL
    OP_SUBTRACT_IMMEDIATE_THEN_CALL_GLOBAL
    OP_SUBTRACT_IMMEDIATE_THEN_TAIL_CALL_GLOBAL
    OP_SUBTRACT_IMMEDIATE_THEN_REPEAT_ABOVE
    OP_SUBTRACT_THEN_ADD
    OP_MULTIPLY_THEN_ADD
    OP_MULTIPLY_THEN_SUBTRACT
    OP_MULTIPLY_THEN_MULTIPLY
    OP_CONS_THEN_RETURN
    OP_CAR_THEN_CALL
    OP_CAR_THEN_CALL_GLOBAL
    OP_CAR_THEN_CONS
    OP_CDR_THEN_CDR
    OP_CDR_THEN_CALL
    OP_CDR_THEN_CALL_GLOBAL
    OP_CDR_THEN_TAIL_CALL
    OP_CDR_THEN_TAIL_CALL_GLOBAL
    OP_CDR_THEN_REPEAT_UNTIL
    OP_VECTOR_REF_THEN_VECTOR_REF
    OP_VECTOR_REF_IMMEDIATE_THEN_RETURN
    OP_LESS_IMMEDIATE_THEN_RETURN
    OP_LESS_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN
    OP_AT_MOST_IMMEDIATE_THEN_RETURN
    OP_AT_MOST_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN
    OP_AT_LEAST_THEN_RETURN
    OP_SAME_THEN_RETURN
    OP_SAME_THEN_IMMEDIATE_THEN_RETURN
    OP_SAME_IMMEDIATE_THEN_RETURN
    OP_SAME_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN
    OP_EQ_THEN_IMMEDIATE_THEN_RETURN
    OP_EQ_IMMEDIATE_THEN_RETURN
    OP_EQ_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN
    OP_NOT_PAIR_THEN_RETURN
    OP_NOT_PAIR_THEN_IMMEDIATE_THEN_RETURN

    # The compiler emits none of these.
    OP_GENERIC                  # an inlined primitive, the slow way
    OP_GUARD                    # stands in for an inlined primitive whose name has been rebound
    OP_SKIP                     # stands in for a shortcut once a comparison has been rebound
    OP_RESUME                   # finishes an instruction that made a call
    OP_UNDERFLOW
    OPCODE_COUNT

# Places in the dispatch loop that only another handler leads to.
cdef enum:
    TO_COMPARE_FLOATS = OPCODE_COUNT
    TO_COMPARE_FLOAT_IMMEDIATE
    TO_CALL_UNCACHED            # a global that the cache cannot enter
    TO_TAIL_CALL_UNCACHED
    TO_CALL_OTHER               # a call that could not enter a closure at once
    TO_CALL_VALUE               # the same, with its callee at hand
    TO_CALL_IN_FRAME            # such a call whose frame is made, as that of a tail call is
    TO_CALL_ANY                 # the same, with its callee and count at hand
    TO_APPLY                    # any call, from no particular instruction
    TO_APPLY_PRIMITIVE          # or anything else that is not just entered
    TO_APPLIED
    TO_RESUME_WITH              # the rest of OP_RESUME, which has its value
    TO_ADVANCED                 # the end of OP_ADVANCE, which has its item
    TO_SENT                     # goes on in the frame of a generator that has been resumed
    TO_POLL
    TO_GO_ON                    # from where a primitive has left the machine

# Flags of inlined primitives.
cdef enum:
    JUMP_WHEN_TRUE = 1
    CONSUMES = 1                # not for a test: an operand is the result of the instruction before, and has no other use
    GUARDED = 2                 # its name can be rebound
    NEGATED = 4                 # it stands for a `not` around it too, and that name can be rebound
    IN_TAIL_POSITION = 8
    VALUE_FOLLOWS = 16          # a test or an effect, whose value the next instruction loads
    SWAPPED = 32                # the immediate operand was written first

cdef enum:
    IN_REGISTERS
    WITH_IMMEDIATE              # the last is in the instruction
    IN_RUN                      # in c registers from b on
    LONGEST_RUN = 6

cdef struct Opcode:
    uint16_t handled_as         # the plain opcode whose handler runs this instruction alone, with nothing fused
    uint16_t inverse            # a test with an inverse jumps when it fails; for JUMP_WHEN_TRUE it becomes the inverse
    uint16_t next_fused         # links an opcode to the superinstructions that start with it
    uint16_t second             # the `handled_as` of a superinstruction's second instruction
    uint16_t third              # of its third, or 0 if it has only two
    uint8_t primitive           # the index in `inlined` of the primitive that it stands for, or 0
    uint8_t orders              # for a comparison, those of LESS, SAME and MORE for which its primitive is true
    uint8_t operands            # IN_REGISTERS, WITH_IMMEDIATE or IN_RUN
    uint8_t is_comparison       # a loop that starts with it can end with a shortcut

cdef Opcode opcodes[MAX_OPCODES]
cdef void* handlers[MAX_OPCODES]
cdef int opcodes_in_use = OPCODE_COUNT


cdef inline bint is_inlined(int opcode) noexcept nogil:
    return opcodes[opcode].primitive != 0

cdef int share_handler(int opcode) noexcept nogil:
    """Returns a new opcode that has the same handler and traits."""
    global opcodes_in_use
    if opcodes_in_use == MAX_OPCODES:
        Py_FatalError("strobe: there are more than 1,024 opcodes")
    opcodes[opcodes_in_use], handlers[opcodes_in_use] = opcodes[opcode], handlers[opcode]
    opcodes_in_use += 1
    return opcodes_in_use - 1

cdef void describe_inverses(int test, int inverse) noexcept:
    opcodes[test].inverse, opcodes[inverse].inverse = inverse, test

cdef void describe_fused(int fused, int first, int second, int third=0) noexcept:
    opcodes[fused] = Opcode(first, 0, opcodes[first].next_fused, second, third, 0, 0, IN_REGISTERS, False)
    opcodes[first].next_fused = fused

cdef int describe_opcodes() except -1:
    cdef int opcode
    for opcode in range(OPCODE_COUNT):
        opcodes[opcode].handled_as = opcode
    for opcode in (OP_LESS, OP_LESS_IMMEDIATE, OP_MORE, OP_MORE_IMMEDIATE, OP_AT_MOST, OP_AT_MOST_IMMEDIATE, OP_AT_LEAST,
                   OP_AT_LEAST_IMMEDIATE, OP_SAME, OP_SAME_IMMEDIATE, OP_EQ_IMMEDIATE, OP_SAME_VALUE, OP_DIFFERENT_VALUE,
                   OP_DIFFERENT_IMMEDIATE):
        opcodes[opcode].is_comparison = True
    describe_inverses(OP_LESS, OP_AT_LEAST)
    describe_inverses(OP_LESS_IMMEDIATE, OP_AT_LEAST_IMMEDIATE)
    describe_inverses(OP_MORE, OP_AT_MOST)
    describe_inverses(OP_MORE_IMMEDIATE, OP_AT_MOST_IMMEDIATE)
    describe_inverses(OP_SAME, OP_DIFFERENT)
    describe_inverses(OP_SAME_IMMEDIATE, OP_DIFFERENT_IMMEDIATE)
    describe_inverses(OP_SAME_VALUE, OP_DIFFERENT_VALUE)
    describe_inverses(OP_EQ, OP_NOT_EQ)
    describe_inverses(OP_EQ_IMMEDIATE, OP_NOT_EQ_IMMEDIATE)
    describe_inverses(OP_IS_PAIR, OP_NOT_PAIR)
    describe_fused(OP_MOVE_THEN_MOVE, OP_MOVE, OP_MOVE)
    describe_fused(OP_MOVE_THEN_CALL, OP_MOVE, OP_CALL)
    describe_fused(OP_MOVE_THEN_CALL_GLOBAL, OP_MOVE, OP_CALL_GLOBAL)
    describe_fused(OP_MOVE_THEN_TAIL_CALL, OP_MOVE, OP_TAIL_CALL)
    describe_fused(OP_MOVE_THEN_TAIL_CALL_GLOBAL, OP_MOVE, OP_TAIL_CALL_GLOBAL)
    describe_fused(OP_MOVE_THEN_LOOP, OP_MOVE, OP_LOOP)
    describe_fused(OP_MOVE_THEN_REPEAT, OP_MOVE, OP_REPEAT)
    describe_fused(OP_MOVE_THEN_REPEAT_ABOVE, OP_MOVE, OP_REPEAT_ABOVE)
    describe_fused(OP_MOVE_THEN_REPEAT_BELOW, OP_MOVE, OP_REPEAT_BELOW)
    describe_fused(OP_MOVE_THEN_REPEAT_UNTIL, OP_MOVE, OP_REPEAT_UNTIL)
    describe_fused(OP_MOVE_TWO_THEN_CALL, OP_MOVE_TWO, OP_CALL)
    describe_fused(OP_MOVE_TWO_THEN_CALL_GLOBAL, OP_MOVE_TWO, OP_CALL_GLOBAL)
    describe_fused(OP_MOVE_TWO_THEN_TAIL_CALL, OP_MOVE_TWO, OP_TAIL_CALL)
    describe_fused(OP_MOVE_TWO_THEN_TAIL_CALL_GLOBAL, OP_MOVE_TWO, OP_TAIL_CALL_GLOBAL)
    describe_fused(OP_IMMEDIATE_THEN_RETURN, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_CONSTANT_THEN_EQ, OP_CONSTANT, OP_EQ)
    describe_fused(OP_CONSTANT_THEN_NOT_EQ, OP_CONSTANT, OP_NOT_EQ)
    describe_fused(OP_CONSTANT_THEN_MULTIPLY, OP_CONSTANT, OP_MULTIPLY)
    describe_fused(OP_GLOBAL_THEN_VECTOR_REF, OP_GLOBAL, OP_VECTOR_REF)
    describe_fused(OP_CAPTURED_THEN_CAPTURED, OP_CAPTURED, OP_CAPTURED)
    describe_fused(OP_CAPTURED_THEN_MOVE, OP_CAPTURED, OP_MOVE)
    describe_fused(OP_CAPTURED_THEN_CALL_GLOBAL, OP_CAPTURED, OP_CALL_GLOBAL)
    describe_fused(OP_ADD_THEN_RETURN, OP_ADD, OP_RETURN)
    describe_fused(OP_ADD_RUN_THEN_RETURN, OP_ADD_RUN, OP_RETURN)
    describe_fused(OP_ADD_THEN_MOVE_THEN_REPEAT_ABOVE, OP_ADD, OP_MOVE, OP_REPEAT_ABOVE)
    describe_fused(OP_ADD_THEN_MOVE_THEN_REPEAT_BELOW, OP_ADD, OP_MOVE, OP_REPEAT_BELOW)
    describe_fused(OP_ADD_IMMEDIATE_THEN_CALL_GLOBAL, OP_ADD_IMMEDIATE, OP_CALL_GLOBAL)
    describe_fused(OP_ADD_IMMEDIATE_THEN_LOOP, OP_ADD_IMMEDIATE, OP_LOOP)
    describe_fused(OP_ADD_IMMEDIATE_THEN_REPEAT, OP_ADD_IMMEDIATE, OP_REPEAT)
    describe_fused(OP_ADD_IMMEDIATE_THEN_REPEAT_BELOW, OP_ADD_IMMEDIATE, OP_REPEAT_BELOW)
    describe_fused(OP_SUBTRACT_THEN_CALL_GLOBAL, OP_SUBTRACT, OP_CALL_GLOBAL)
    describe_fused(OP_SUBTRACT_IMMEDIATE_THEN_CALL_GLOBAL, OP_SUBTRACT_IMMEDIATE, OP_CALL_GLOBAL)
    describe_fused(OP_SUBTRACT_IMMEDIATE_THEN_TAIL_CALL_GLOBAL, OP_SUBTRACT_IMMEDIATE, OP_TAIL_CALL_GLOBAL)
    describe_fused(OP_SUBTRACT_IMMEDIATE_THEN_REPEAT_ABOVE, OP_SUBTRACT_IMMEDIATE, OP_REPEAT_ABOVE)
    describe_fused(OP_SUBTRACT_THEN_ADD, OP_SUBTRACT, OP_ADD)
    describe_fused(OP_MULTIPLY_THEN_ADD, OP_MULTIPLY, OP_ADD)
    describe_fused(OP_MULTIPLY_THEN_SUBTRACT, OP_MULTIPLY, OP_SUBTRACT)
    describe_fused(OP_MULTIPLY_THEN_MULTIPLY, OP_MULTIPLY, OP_MULTIPLY)
    describe_fused(OP_CONS_THEN_RETURN, OP_CONS, OP_RETURN)
    describe_fused(OP_CAR_THEN_CALL, OP_CAR, OP_CALL)
    describe_fused(OP_CAR_THEN_CALL_GLOBAL, OP_CAR, OP_CALL_GLOBAL)
    describe_fused(OP_CAR_THEN_CONS, OP_CAR, OP_CONS)
    describe_fused(OP_CDR_THEN_CDR, OP_CDR, OP_CDR)
    describe_fused(OP_CDR_THEN_CALL, OP_CDR, OP_CALL)
    describe_fused(OP_CDR_THEN_CALL_GLOBAL, OP_CDR, OP_CALL_GLOBAL)
    describe_fused(OP_CDR_THEN_TAIL_CALL, OP_CDR, OP_TAIL_CALL)
    describe_fused(OP_CDR_THEN_TAIL_CALL_GLOBAL, OP_CDR, OP_TAIL_CALL_GLOBAL)
    describe_fused(OP_CDR_THEN_REPEAT_UNTIL, OP_CDR, OP_REPEAT_UNTIL)
    describe_fused(OP_VECTOR_REF_THEN_VECTOR_REF, OP_VECTOR_REF, OP_VECTOR_REF)
    describe_fused(OP_VECTOR_REF_IMMEDIATE_THEN_RETURN, OP_VECTOR_REF_IMMEDIATE, OP_RETURN)
    describe_fused(OP_LESS_IMMEDIATE_THEN_RETURN, OP_LESS_IMMEDIATE, OP_RETURN)
    describe_fused(OP_LESS_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, OP_LESS_IMMEDIATE, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_AT_MOST_IMMEDIATE_THEN_RETURN, OP_AT_MOST_IMMEDIATE, OP_RETURN)
    describe_fused(OP_AT_MOST_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, OP_AT_MOST_IMMEDIATE, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_AT_LEAST_THEN_RETURN, OP_AT_LEAST, OP_RETURN)
    describe_fused(OP_SAME_THEN_RETURN, OP_SAME, OP_RETURN)
    describe_fused(OP_SAME_THEN_IMMEDIATE_THEN_RETURN, OP_SAME, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_SAME_IMMEDIATE_THEN_RETURN, OP_SAME_IMMEDIATE, OP_RETURN)
    describe_fused(OP_SAME_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, OP_SAME_IMMEDIATE, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_EQ_THEN_IMMEDIATE_THEN_RETURN, OP_EQ, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_EQ_IMMEDIATE_THEN_RETURN, OP_EQ_IMMEDIATE, OP_RETURN)
    describe_fused(OP_EQ_IMMEDIATE_THEN_IMMEDIATE_THEN_RETURN, OP_EQ_IMMEDIATE, OP_IMMEDIATE, OP_RETURN)
    describe_fused(OP_NOT_PAIR_THEN_RETURN, OP_NOT_PAIR, OP_RETURN)
    describe_fused(OP_NOT_PAIR_THEN_IMMEDIATE_THEN_RETURN, OP_NOT_PAIR, OP_IMMEDIATE, OP_RETURN)
    return 0

describe_opcodes()
