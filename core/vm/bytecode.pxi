# Instructions, and the code objects that hold them.
#
# An instruction is one word: an opcode, flags, a register `a`, and either `b` and `c` or one `wide`
# operand. A call takes a second word, its Site. Code is an ordinary heap object that never changes:
#
#   header, length, traced size, lambda form, origin, mask, constants, Prologue, instructions, positions, count
#
# The word before every entry point and return address gives the distance back to the first
# instruction. That is how the collector and backtraces get from an address to its code.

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
    OP_REPEAT                   # three shortcuts for that: see loops.pxi
    OP_REPEAT_BEYOND
    OP_REPEAT_UNTIL
    OP_CALL                     # a + 1 with b arguments; the frame starts at a, where the result goes
    OP_CALL_GLOBAL
    OP_TAIL_CALL                # a, with b arguments that are already in place
    OP_TAIL_CALL_GLOBAL
    OP_RETURN
    # Each of these stands for the first of a pair, and goes straight on to the second, which stays as it is.
    OP_MOVE_THEN_LOOP
    OP_MOVE_THEN_REPEAT_BEYOND
    OP_MOVE_THEN_REPEAT_UNTIL
    OP_MOVE_THEN_CALL_GLOBAL
    OP_IMMEDIATE_THEN_RETURN

    # Inlined primitives; inlining.pxi gives their operands.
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

    # The compiler emits none of these.
    OP_COMPARE_FLOATS
    OP_COMPARE_FLOAT_IMMEDIATE
    OP_CALL_OTHER               # a call that could not enter a closure at once
    OP_GENERIC                  # an inlined primitive, the slow way
    OP_GUARD                    # stands in for an inlined primitive whose name has been rebound
    OP_SKIP                     # stands in for a shortcut once a comparison has been rebound
    OP_RESUME                   # finishes an instruction that made a call
    OP_APPLY                    # any call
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
