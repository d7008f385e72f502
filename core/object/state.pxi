# The structures that the other files share: above all the Machine, which is everything that a
# running turn needs. Machines are pooled; an idle environment owns none.

cdef struct Symbol:
    int64_t references
    uint64_t hash
    Symbol* next                # in its bucket
    Symbol* twin                # the standard library's own name for it, which guests cannot rebind
    int64_t length
    uint32_t global_id          # 0 until it is first used as a global
    uint32_t last_seal          # so that a segment is charged for it once
    uint8_t inline_index        # into `inlined`; 0 for most
    bint immortal
    bint is_twin
    Char name[1]

cdef struct Buffer:
    Value* data
    int64_t count
    int64_t capacity

cdef struct Text:
    Char* data
    int64_t count
    int64_t capacity

cdef struct WordMap:
    Value* data                 # key, value, key, value; the key 0 marks a free place
    int64_t count
    int64_t capacity

cdef struct Chunk:
    Chunk* next
    Chunk* unscanned            # these two are for one that holds a large object
    int64_t marked_words        # 0 until a collection reaches it
    int64_t capacity
    Value cells[1]

cdef struct CachedGlobal:
    Value value                 # UNBOUND when not cached
    Value binding               # this turn's own binding, which may be written in place, or 0
    # If the value is a closure, its first call fills these in. Until then the arity is NOT_CALLED, which matches no call.
    Instruction* entry
    int16_t arity
    uint16_t frame_size
    uint32_t cost

cdef struct CachedPage:
    Value* original
    int64_t epoch
    Value* data                 # the overlay's copy, or `original` if it has none
    Value page                  # that copy, if this turn may write it in place, or 0

# How an instruction may use an attribute without more ado.
cdef enum:
    AS_METHOD = 1               # the member, if the instance has none of its own
    AS_CONSTANT = 2
    READS_DICT = 4              # the instance's own
    WRITES_DICT = 8
    AS_PROPERTY = 16            # in a class that has no `__getattr__` to fall back on

# What a class says of a name: see runtime/instances.pxi.
cdef struct CachedAttribute:
    Value owner
    Value name
    Value found                 # in the class or its bases, or ABSENT
    uint16_t read_slot          # where an instance holds it; beyond any instance if a read or a write takes more than that
    uint16_t write_slot
    uint16_t slot               # the same, whatever a read or a write takes
    uint8_t digit               # for a field that is not fixed, its number from 1
    uint8_t use

cdef struct Trailed:
    Value target
    Value key
    int64_t epoch

cdef enum:
    LAYERS = 3
    ROOT_VALUES = LAYERS + 4
    REGISTER_VALUES = 12
    SYMBOL_CACHE = 1024
    PAGE_CACHE = 1024
    TRAIL_CACHE = 256
    ATTRIBUTE_CACHE = 4096
    IN_PYTHON = 62              # a bit of `redefined`, in an environment whose guest language is Python
    RELATION_CACHE = 512
    SELECTION_CACHE = 1024
    LOGIC_HANDLERS = 34
    BANK_REGISTERS = 8064

# An environment's state. With the segments that these point into, it is a complete, immutable version.
cdef struct Roots:
    Value layers[LAYERS]        # global bindings; higher layers shadow lower ones
    Value overlay
    Value exports               # values that Python holds handles on
    Value identities            # the numbers that programs have been given for objects
    Value parked                # the registers of turns that wait for a host function, or NIL
    uint64_t redefined          # a bit for each inlined primitive that has been rebound
    int64_t turn
    int64_t serial

# The machine's own roots.
cdef struct Registers:
    Value value                 # what is being returned or raised
    Value site                  # the return address of the latest call that left the fast path
    Value below                 # the continuation beneath the stack: a FRAMES object, or NIL
    Value below_top
    Value winds
    Value handlers
    Value parameters
    Value answer                # a procedure that takes the turn's value instead of its ending, or FALSE
    Value trail                 # FALSE unless a search is under way
    Value barrier               # which call back from Python this is, or 0; continuations do not cross them
    Value origin                # of the current top-level form: (file . text), FALSE, or TRUE in the library
    Value flat_copies           # a tuple of the ropes that were last read whole, each before its copy; or FALSE

# These two are for languages/prolog/selection.pxi.
cdef struct CachedRelation:
    Value signature
    int64_t last_epoch          # of the overlay's cache, in which it holds
    Value relation
    Value code                  # of its only clause, or 0
    Value pair_code             # of the only clause that can match a pair in the column, or 0
    Value clauses
    int64_t version             # no other entry, nor this one before its relation changed, has had the same
    uint16_t arity
    uint16_t column             # the best one to select by, from 1, or 0
    uint16_t rows               # a mask of them all
    uint16_t pair_rows          # of those for a pair in the column, if no other column tells them apart, or 0

cdef struct Selection:
    int64_t version             # of the relation's entry, plus the column
    uint32_t key
    uint32_t rows               # a mask of those that may match the key
    Value code                  # if that is one clause with code, or else 0
    uint64_t columns            # those that can tell these rows apart, as in RELATION_COLUMNS

# Prolog's engine, while it runs. None of it is a root: it stops, into a PROOF, before each collection.
cdef struct Prover:
    Value goals
    Value choice
    Value trail
    Value goal
    Value own_variable          # the one that '$query_variable' gives
    Value clock
    Value threshold
    Value ball                  # on its way to a catcher, or UNBOUND
    Value cleanups              # those that cuts have made due since the last pause, latest first
    bint watches_cuts           # once a goal with a cleanup has left choices
    bint watches_clock          # once a goal has been given a time limit
    int64_t fuel_at_clock       # what was left when the clock was last read for that
    bint assigns                # whether the query may change terms
    Value woken                 # the goals that bindings have woken and that have yet to start, latest first
    bint keeps_barrier          # since woken goals ran, the clause's cut barrier is in its register
    void* handlers[LOGIC_HANDLERS]
    int64_t resumption
    Builtin* builtin            # the one that is running, for errors
    bint copied_ground
    Value batched               # the relation whose rows from `batch_start` on are not yet in their buckets, or 0
    int64_t batch_start
    Value code                  # of the running clause
    Value* start                # of the instructions that have run in it and are not yet charged for
    int64_t last_version
    CachedRelation relations[RELATION_CACHE]
    Selection selections[SELECTION_CACHE]
    Value banks[2][BANK_REGISTERS]

cdef enum Status:
    RUNNING
    FINISHED
    HOST_CALL
    MEMORY_PRESSURE
    SLICE_ENDED
    RAISED
    # Guests cannot catch the rest.
    OUT_OF_FUEL
    OUT_OF_TIME
    OUT_OF_MEMORY
    PAST_LIMIT
    PYTHON_ERROR

cdef enum:
    AT_INSTRUCTION = -1
    NOT_CALLED = -1
    MAX_OPCODES = 1024

cdef struct Machine:
    # What the dispatch loop touches comes first.
    int64_t fuel                # left in this slice
    int64_t alarm               # the machine polls when fuel is below it
    Value* free
    Value* limit
    Value* entry_limit          # `stack_limit`, or NULL to send every call the slow way
    CachedGlobal* globals
    CachedAttribute* attributes
    # Guesses at where a generator goes on, and where it yields to: see vm/transfers.pxi.
    Instruction* last_yield
    Instruction* last_wait
    # Where the machine has stopped: at a call of frame[1] with argc arguments, or at pc.
    Value* frame
    int64_t argc
    Instruction* pc
    Value callee                # the primitive that is running; not a root
    Registers registers
    Roots roots
    void* dispatch[MAX_OPCODES]
    uint64_t dispatch_redefined
    int dispatch_count          # the opcodes that were in use when `dispatch` was filled

    Value* stack
    Value* stack_limit
    int64_t stack_capacity

    int64_t fuel_reserve
    bint yields                 # stop after each slice, for the sake of an event loop
    bint slice_ended
    bint is_long                # it is about to start a later slice, for which it lets go of the GIL
    bint suspended
    bint stressed
    bint uninterruptible        # what a signal's handler raises is kept for the turn's end, and the work goes on
    bint ending                 # this is the turn's last seal
    double deadline             # 0 for none
    void* thread_state          # set while the GIL is released
    jmp_buf* escape             # NULL while Python objects are live on the C stack
    Status deferred             # a limit reached while there was no escape
    const char* limit_passed
    void* turn
    uint64_t entropy[4]         # the state of the generator behind unseeded random numbers
    bint has_entropy            # whether this turn has seeded it

    Chunk* young
    int64_t young_retired       # words in young chunks other than the first of the list
    int64_t nursery_words
    int64_t chunk_words         # the least that a new chunk holds
    int64_t peak_words          # the most that the turn has held at a collection, garbage included
    Chunk* mature
    Value* mature_free
    int64_t mature_words
    int64_t next_major
    Chunk* large
    int64_t large_words         # which the young and the mature words include
    Chunk* spare
    int64_t spare_words
    Buffer remembered
    WordMap held                # symbols and Python objects that only this turn keeps alive
    int64_t held_words
    int64_t memory_words        # the limit
    int64_t committed_words     # what the environment is charged for its segments

    int layer
    int64_t globals_capacity
    Buffer cached_ids
    uint8_t entry_hints[256]    # by a name's address, where it last was in an instance's dict
    Buffer cached_lines         # of `attributes`
    Buffer library_roots        # values in the core's own variables, while the library that they belong to loads
    int64_t page_epoch
    int64_t trail_epoch
    Value* since_choice         # what the nursery holds from here on is newer than the latest choice
    int64_t form_position
    Value evaluator             # while expanding: the replaced `evaluate`, or FALSE; not a root
    Value included              # while expanding: what `ask_for_file` has found out, as an association list; not a root
    Value unread                # while expanding: its (procedure . question) that has no answer yet, or FALSE; not a root
    int depth

    Buffer work
    Buffer code
    Buffer constants
    Buffer positions
    Text text
    WordMap seen
    void* regex_space           # NULL until it first runs a regular expression: see runtime/regex/cache.pxi
    bint used_regexes           # since it was borrowed
    Symbol* symbols[SYMBOL_CACHE]
    CachedPage pages[PAGE_CACHE]
    CachedPage flattened        # a whole text, with its overlay
    Trailed trailed[TRAIL_CACHE]
    Prover prover

ctypedef Value (*PrimitiveFunction)(Machine* vm, Value* args, int64_t count) noexcept nogil

cdef struct Primitive:
    PrimitiveFunction function
    int64_t least
    int64_t most
    int variant                 # lets one function serve several names

ctypedef bint (*BuiltinFunction)(Machine* vm, Value* args) noexcept nogil

# One of Prolog's built-in predicates.
cdef struct Builtin:
    BuiltinFunction function    # NULL if it is a state of the engine, which is then the variant
    Value name
    int arity
    int flags
    int variant
