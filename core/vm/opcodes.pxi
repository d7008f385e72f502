# The machine's opcodes, and what is known of each. Their numbers are not stored, and their order means nothing.
# object/code.pxi has the layout of an instruction.

cdef enum:
    OP_MOVE                     # a = b
    OP_MOVE_TWO                 # a = b, then a + 1 = c
    OP_IMMEDIATE                # a = wide
    OP_CONSTANT                 # a = the word `wide` before this one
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
    OP_CLOSURE                  # a = a closure of the constant's code; a count follows, then a register or slot for each
    OP_PATCH                    # slot b of the closure a = c
    OP_JUMP
    OP_JUMP_IF_FALSE
    OP_JUMP_IF_TRUE
    OP_LOOP                     # jumps back, and costs a
    OP_REPEAT                   # three shortcuts for that: see compiler/loops.pxi
    OP_REPEAT_BEYOND
    OP_REPEAT_UNTIL
    OP_CALL                     # a + 1 with b arguments; the frame starts at a, where the result goes
    OP_CALL_GLOBAL
    OP_TAIL_CALL                # a, with b arguments that are already in place
    OP_TAIL_CALL_GLOBAL
    OP_RETURN
    OP_YIELD                    # OP_CALL_GLOBAL, of the function that pauses a generator
    # Each of these stands for the first of a pair, and goes straight on to the second, which stays as it is.
    OP_MOVE_THEN_LOOP
    OP_MOVE_THEN_REPEAT_BEYOND
    OP_MOVE_THEN_REPEAT_UNTIL
    OP_MOVE_THEN_CALL_GLOBAL
    OP_IMMEDIATE_THEN_RETURN

    # Inlined primitives; a language gives their operands to `inline_as`.
    OP_ADD
    OP_ADD_IMMEDIATE
    OP_SUBTRACT
    OP_SUBTRACT_IMMEDIATE
    OP_MULTIPLY
    OP_DIVIDE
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
    OP_PARITY
    OP_SAME_CHARACTER
    OP_SAME_CHARACTER_IMMEDIATE
    OP_EQ
    OP_EQ_IMMEDIATE
    OP_EQV
    OP_EQUAL
    OP_IS_PAIR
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
    OP_ATTRIBUTE                # the name of each of these three is the constant c words before it
    OP_METHOD
    OP_SET_ATTRIBUTE

    # The compiler emits none of these.
    OP_COMPARE_FLOATS
    OP_COMPARE_FLOAT_IMMEDIATE
    OP_CALL_OTHER               # a call that could not enter a closure at once
    OP_GENERIC                  # an inlined primitive, the slow way
    OP_GUARD                    # stands in for an inlined primitive whose name has been rebound
    OP_SKIP                     # stands in for a shortcut once a comparison has been rebound
    OP_RESUME                   # finishes an instruction that made a call
    OP_APPLY                    # any call
    OP_APPLY_PRIMITIVE          # or anything else that is not just entered
    OP_ADVANCED                 # the end of OP_ADVANCE, which has its item
    OP_SENT                     # goes on in the frame of a generator that has been resumed
    OP_GO_ON                    # from where a primitive has left the machine
    OP_UNDERFLOW
    OP_START
    OPCODE_COUNT
    MAX_OPCODES = 256           # with those that share a handler

# Flags of inlined primitives.
cdef enum:
    JUMP_WHEN_TRUE = 1
    GUARDED = 2                 # its name can be rebound
    NEGATED = 4                 # it stands for a `not` around it too, and that name can be rebound
    IN_TAIL_POSITION = 8
    VALUE_FOLLOWS = 16          # a test or an effect, whose value the next instruction loads
    SWAPPED = 32                # the immediate operand was written first

cdef struct Opcode:
    uint8_t handled_as          # itself, or the opcode whose handler it shares
    uint8_t primitive           # the index in `inlined` of the primitive that it stands for, or 0
    bint is_comparison          # a loop that starts with it can end with a shortcut
    bint is_shortcut            # it makes such a comparison itself
    uint8_t without_shortcut    # the opcode whose handler it gets once a comparison has been rebound

cdef Opcode opcodes[MAX_OPCODES]
cdef void* handlers[MAX_OPCODES]
cdef int opcodes_in_use = OPCODE_COUNT


cdef inline bint is_inlined(int opcode) noexcept nogil:
    return opcodes[opcode].primitive != 0

cdef int share_handler(int opcode) noexcept nogil:
    """Returns a new opcode that has the same handler and traits."""
    global opcodes_in_use
    if opcodes_in_use == MAX_OPCODES:
        Py_FatalError("strobe: there are more than 256 opcodes")
    opcodes[opcodes_in_use], handlers[opcodes_in_use] = opcodes[opcode], handlers[opcode]
    opcodes_in_use += 1
    return opcodes_in_use - 1

cdef int describe_opcodes() except -1:
    cdef int opcode
    for opcode in range(OPCODE_COUNT):
        opcodes[opcode].handled_as = opcode
    for opcode in (OP_LESS, OP_LESS_IMMEDIATE, OP_MORE, OP_MORE_IMMEDIATE, OP_AT_MOST, OP_AT_MOST_IMMEDIATE, OP_AT_LEAST,
                   OP_AT_LEAST_IMMEDIATE, OP_SAME, OP_SAME_IMMEDIATE, OP_EQ_IMMEDIATE, OP_SAME_VALUE, OP_DIFFERENT_VALUE,
                   OP_DIFFERENT_IMMEDIATE):
        opcodes[opcode].is_comparison = True
    for opcode in (OP_REPEAT, OP_REPEAT_BEYOND, OP_REPEAT_UNTIL):
        opcodes[opcode].is_shortcut, opcodes[opcode].without_shortcut = True, OP_SKIP
    for opcode in (OP_MOVE_THEN_REPEAT_BEYOND, OP_MOVE_THEN_REPEAT_UNTIL):
        opcodes[opcode].is_shortcut, opcodes[opcode].without_shortcut = True, OP_MOVE
    return 0

describe_opcodes()
