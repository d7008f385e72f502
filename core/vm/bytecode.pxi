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

cdef struct Site:
    uint32_t global_id
    uint32_t distance

cdef struct Prologue:
    int16_t arity
    uint16_t frame_size
    uint32_t cost
    uint32_t offset             # of the first instruction in the object
    uint32_t distance           # always 0

cdef enum:
    CODE_LAMBDA = 3
    CODE_ORIGIN = 4
    CODE_REDEFINED = 5          # the inlined primitives that were already rebound when it was compiled
    CODE_CONSTANTS = 6
    PROLOGUE_WORDS = 2
    CALL_WORDS = 2
    CLOSURE_ENTRY = 1
    CLOSURE_SLOTS = 2
    POSITION_BITS = 38          # below the instruction's index, in each word of the position table
    MAX_REGISTERS = 32_000
    MAX_INSTRUCTIONS = 1 << 24

# A frame.
cdef enum:
    RETURN_ADDRESS = 0
    CALLEE = 1
    ARGUMENTS = 2


cdef inline int32_t wide(Instruction* instruction) noexcept nogil:
    return (<int32_t*>instruction)[1]

cdef inline void set_wide(Instruction* instruction, int64_t operand) noexcept nogil:
    (<int32_t*>instruction)[1] = operand

cdef inline Value constant_at(Instruction* instruction) noexcept nogil:
    return (<Value*>instruction)[-wide(instruction)]

cdef inline Site* site_of(Instruction* call) noexcept nogil:
    return <Site*>(call + 1)

cdef inline Prologue* prologue_of(Instruction* entry) noexcept nogil:
    return <Prologue*>entry - 1

cdef inline Instruction* entry_of(Value closure) noexcept nogil:
    return instruction_at(closure_cells(closure)[CLOSURE_ENTRY])

cdef inline Instruction* entry_before(Instruction* address) noexcept nogil:
    return address - (<Site*>address)[-1].distance

cdef inline Value code_at(Instruction* address) noexcept nogil:
    cdef Instruction* entry = entry_before(address)
    return object_at(<Value*>entry - prologue_of(entry).offset)

cdef inline Value* lambda_of(Value closure) noexcept nogil:
    return slots(slots(code_at(entry_of(closure)))[CODE_LAMBDA])

cdef Value name_of(Value procedure) noexcept nogil:
    """A symbol, or FALSE."""
    return lambda_of(procedure)[LAMBDA_NAME] if is_closure(procedure) else slots(procedure)[PRIMITIVE_NAME]

cdef Value source_of(Machine* vm, Value closure) noexcept nogil:
    return cons(vm, names.lambda_, strip_aliases(vm, lambda_of(current_version(vm, closure))[LAMBDA_SOURCE]))

cdef Place place_in(Instruction* entry, int64_t index) noexcept nogil:
    """Of the instruction with this index."""
    cdef Value* code = slots(code_at(entry))
    cdef Value* form = slots(code[CODE_LAMBDA])
    cdef Value* end = code + size_of(code) - 1
    cdef Value* low = end - end[0]
    cdef Value* first = low
    cdef Value* middle
    while low < end:
        middle = low + (end - low) // 2
        if middle[0] >> POSITION_BITS <= index:
            low = middle + 1
        else:
            end = middle
    return Place(code[CODE_ORIGIN], fixnum(low[-1] & (1LL << POSITION_BITS) - 1) if low > first else form[LAMBDA_POSITION],
                 form[LAMBDA_NAME])
