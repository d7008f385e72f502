# The engine's instructions.
#
# Code is a vector. An instruction is a fixnum of an opcode and two fields, `a` and `b`, and its operands follow it:
# each is a register, a register that gets a new variable or its first value, or else a constant, which may be any
# ground term. A call's arguments are the callee's first registers and are never overwritten, so the next clause can be
# tried with no choice point. A call's operands are all registers, packed four to a word as offsets in bytes.
#
# A call, or an alternative, saves the variables that are still needed in a frame. It resumes at a *point*: their
# count, a link for snapshots, their registers and numbers, and then the code that follows.
#
# Goals that a binding wakes run at the next call or return. Where other instructions come first, the first of them is
# marked WAKES, and has a *wake point* at the end of the code, which leads back to it. Only an interrupted engine looks.

cdef enum:
    L_MATCH                     # a with an operand
    L_MATCH_SIMPLE              # L_MATCH, if that is an atom or a small integer
    L_MATCH_REGISTER            # L_MATCH, if that is a register
    L_MATCH_PAIR                # a with two operands
    L_MATCH_STRUCTURE           # a with a functor and b operands
    L_SPLIT_PAIR                # L_MATCH_PAIR, if both operands are new
    L_EXTEND_LIST               # L_MATCH_PAIR, if the first is a register and the second is new
    L_MOVE                      # to a from an operand
    L_MAKE_VAR                  # in a
    L_MAKE_PAIR
    L_MAKE_STRUCTURE
    L_ADD                       # to a from two operands
    L_SUBTRACT
    L_MULTIPLY
    L_FUNCTION                  # number b
    L_COMPARE                   # two operands, accepting the orders a, or else jumping by b, or failing if b is 0
    L_BUILTIN                   # number a with its operands, or else the same
    L_ARGUMENT                  # L_BUILTIN for arg/3, whose result needs no variable
    L_FUNCTOR                   # likewise for functor/3
    L_TEST                      # an operand, accepting the types a, or else as L_COMPARE
    L_CALL                      # a name and operands; its quarters are the arity, place in the cache and scope; then a point
    L_EXECUTE
    L_PROCEED
    L_TRY                       # the alternative's point is b further on
    L_JUMP
    L_NECK                      # makes the clause's choice point, if it has been put off
    L_NECK_CUT
    L_MARK
    L_CUT
    L_SOFT                      # phase b, with a box in a
    L_FAIL
    L_RESUME                    # after a wake point: b further on, with the cut barrier in register a - 1 if a is not 0
    L_WAKE                      # in no code: it stands for every instruction while the engine is interrupted
    # The rest are the engine's own states.
    L_START
    L_ENTER
    L_LOOK_UP
    L_SELECT
    L_TRY_MASKED
    L_SEARCH
    L_TRY_ROW
    L_RUN_CLAUSE
    L_RETURN
    L_BACKTRACK
    L_META
    L_YIELD
    L_INSPECT

cdef enum:
    CODE_CLAUSE = 0             # among the items of the code
    CODE_LAST_POINT = 1
    CODE_START = 2
    POINT_COUNT = 0
    POINT_NODE = 1
    POINT_EARLIER = 2
    POINT_VARIABLES = 3
    WAKES = 1 << 8              # just above the opcode


cdef inline Value instruction(int opcode, int64_t a, int64_t b) noexcept nogil:
    return fixnum(opcode) | a << 16 | b * (1LL << 32)

# Each field lies on a boundary in the word, so that the processor reads it in one step.
cdef inline bint is_little_endian() noexcept nogil:
    return little_endian(1) == 1

cdef inline int64_t quarter(Value* word, int index) noexcept nogil:
    return (<uint16_t*>word)[index if is_little_endian() else 3 - index]

cdef inline int64_t opcode_byte(Value* word) noexcept nogil:
    return (<uint8_t*>word)[0 if is_little_endian() else 7]

cdef inline int opcode_at(Value* word) noexcept nogil:
    return integer_of(opcode_byte(word))

cdef inline int64_t field_a(Value* word) noexcept nogil:
    """Returns that field of an instruction, or the register of an operand."""
    return quarter(word, 1)

cdef inline int64_t field_b(Value* word) noexcept nogil:
    return (<int32_t*>word)[1 if is_little_endian() else 0]

cdef inline void* handler_for(Machine* vm, Value* pc) noexcept nogil:
    return (<void**>(<char*>vm.prover.handlers + opcode_byte(pc) * (sizeof(void*) // fixnum(1))))[0]

cdef inline Value* after_point(Value* point) noexcept nogil:
    return point + POINT_VARIABLES + integer_of(point[POINT_COUNT])

cdef Value* wake_point_for(Machine* vm, Value code, Value* pc) noexcept nogil:
    """Returns the wake point of an instruction that is marked WAKES. The chain of points starts with them."""
    cdef Value* point = items(code) + integer_of(items(code)[CODE_LAST_POINT])
    while after_point(point) + field_b(after_point(point)) != pc:
        point = items(code) + integer_of(point[POINT_EARLIER])
        charge(vm, 1)
    return point
