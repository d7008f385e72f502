# Code objects, closures and frames: what the collector must know of the machine.
#
# An instruction is one word: an opcode, flags, a register `a`, and either `b` and `c` or one `wide`
# operand. A call takes a second word, its Site. Code is an ordinary heap object that never changes:
#
#   header, length, traced size, lambda form, origin, mask, constants, Prologue, instructions, handlers, positions, counts
#
# The word before every entry point and return address gives the distance back to the first
# instruction. That is how the collector and backtraces get from an address to its code.

cdef extern from *:
    """
    typedef struct { uint16_t op : 10, flags : 6, a; int16_t b, c; } strobe_instruction;
    """
    ctypedef struct Instruction "strobe_instruction":
        uint16_t op
        uint16_t flags
        uint16_t a
        int16_t b
        int16_t c

cdef struct Site:
    uint32_t global_id
    uint32_t distance

cdef struct Prologue:
    int16_t arity
    uint16_t frame_size
    uint32_t cost
    uint32_t offset             # of the first instruction in the object
    uint32_t distance           # always 0

# The instructions of a try, by their indexes. Inner ones come first.
cdef struct Handler:
    uint32_t start
    uint32_t entry              # the end of its body, and the start of its handler
    uint32_t end
    uint32_t register           # of its variable

# The last word of a code object.
cdef struct TableCounts:
    uint32_t positions
    uint32_t handlers

cdef enum:
    HANDLER_WORDS = 2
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
    return (<Value*>instruction)[wide(instruction)]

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

cdef inline TableCounts* counts_of(Value code) noexcept nogil:
    return <TableCounts*>(slots(code) + size_of(slots(code)) - 1)

cdef inline Handler* handlers_of(Value code) noexcept nogil:
    return <Handler*>(<Value*>counts_of(code) - counts_of(code).positions) - counts_of(code).handlers
