# The kinds of heap object, and the traits of each. Their numbers are not stored, and their order means nothing.

cdef enum Kind:
    PAIR
    CLOSURE
    PRIMITIVE
    BOX
    RECORD
    RECORD_TYPE
    TABLE
    ENTRY
    BRANCH
    BINDING
    EXPORT
    PAGE
    IDENTITY
    RATIO
    COMPLEX
    CONDITION
    VALUES
    PARKED
    TRAIL
    NOTE
    STRUCTURE
    LOGIC_VAR
    RELATION
    CLAUSE
    GOALS
    CHOICE
    BOUND
    PROOF
    MACRO
    SPECIAL
    ALIAS
    SCOPE
    VARIABLE
    QUOTE_FORM
    LOCATION_FORM
    IF_FORM
    OR_FORM
    ASSIGN_FORM
    DEFINE_FORM
    LAMBDA_FORM
    CALL_FORM
    BIND_FORM
    LOOP_FORM
    VECTOR
    FRAMES
    CODE
    RAW_PAGE
    FLOAT
    STRING
    BYTEVECTOR
    BIGNUM
    TEXT
    BYTES
    BYTE_ARRAY
    TUPLE
    LIST
    DICT
    SET
    FROZEN_SET
    RANGE
    SLICE
    ITERATOR
    CLASS
    INSTANCE
    ROPE
    FUNCTION
    SIGNATURE
    METHOD
    MODULE
    GENERATOR
    PAUSED_FRAME
    BLOCK_FORM
    EXIT_FORM
    TRY_FORM
    KIND_COUNT

cdef enum:
    MAX_KINDS = 128             # a header has 7 bits for it

cdef enum Trait:
    RAW = 1                     # some or all of its slots are not values: see `traced_size`
    FORM = 2                    # a node of a core form
    EVALUATED = 4               # as a core form, it is not a constant
    PROLOG_STATE = 8            # snapshots/prolog.pxi saves and loads it
    OF_PYTHON = 16              # only Python makes it

# What the collector needs. It is two bytes, so that a header's low byte is already its offset.
cdef struct KindLayout:
    uint8_t traits
    uint8_t item_bytes          # 0 unless it is long, with a length in slot 1 and then that many items

cdef KindLayout kinds[MAX_KINDS]
cdef uint8_t first_mutable_slots[MAX_KINDS]
cdef const char* kind_names[MAX_KINDS]


cdef inline bint has_trait(Kind kind, int traits) noexcept nogil:
    """Says whether the kind has any of the traits."""
    return kinds[<int>kind].traits & traits != 0

cdef inline int item_width(Kind kind) noexcept nogil:
    """Returns the bytes in each item of a long object, or 0 if the kind is not long."""
    return kinds[<int>kind].item_bytes

cdef inline bint is_long_kind(Kind kind) noexcept nogil:
    return item_width(kind) != 0

cdef inline int64_t first_mutable(Kind kind) noexcept nogil:
    """Returns the first slot that a program can assign, or 0. Hash tables and relations change by their own operations."""
    return first_mutable_slots[<int>kind]

cdef void declare_kind(Kind kind, int item_bytes, int first_slot, int traits, const char* name) noexcept:
    kinds[<int>kind] = KindLayout(traits, item_bytes)
    first_mutable_slots[<int>kind], kind_names[<int>kind] = first_slot, name

cdef int check_kinds() except -1:
    if <int>KIND_COUNT > <int>MAX_KINDS or any([kind_names[kind] == NULL for kind in range(<int>KIND_COUNT)]):
        raise ImportError("each kind of object needs a row in core/object/kinds.pxi, which has room for 128")
    return 0


# The kind, the bytes in an item, the first mutable slot, the traits, and what an error calls it.
declare_kind(PAIR,          0, 1,            0,                "a pair")
declare_kind(CLOSURE,       0, 0,            0,                "a closure")
declare_kind(PRIMITIVE,     0, 0,            0,                "a primitive")
declare_kind(BOX,           0, 1,            0,                "a box")
declare_kind(RECORD,        0, ITEMS,        0,                "a record")
declare_kind(RECORD_TYPE,   0, 0,            0,                "a record type")
declare_kind(TABLE,         0, 0,            0,                "a hash table")
declare_kind(ENTRY,         0, 0,            0,                "a hash table's entry")
declare_kind(BRANCH,        0, 0,            0,                "a trie's branch")
declare_kind(BINDING,       0, 0,            0,                "a global's binding")
declare_kind(EXPORT,        0, 0,            0,                "a handle's value")
declare_kind(PAGE,          0, 0,            0,                "a page of the overlay")
declare_kind(IDENTITY,      0, 0,            0,                "an object's identity")
declare_kind(RATIO,         0, 0,            0,                "a ratio")
declare_kind(COMPLEX,       0, 0,            0,                "a complex number")
declare_kind(CONDITION,     0, 0,            0,                "an error object")
declare_kind(VALUES,        0, 0,            0,                "multiple values")
declare_kind(PARKED,        0, 0,            0,                "a parked turn's registers")
declare_kind(TRAIL,         0, 0,            0,                "a step of the trail")
declare_kind(NOTE,          0, 0,            0,                "a working note")
declare_kind(STRUCTURE,     0, 2,            0,                "a compound term")
declare_kind(LOGIC_VAR,     0, 1,            0,                "a logic variable")
declare_kind(RELATION,      0, 0,            PROLOG_STATE,     "a predicate")
declare_kind(CLAUSE,        0, 0,            PROLOG_STATE,     "a clause")
declare_kind(GOALS,         0, 0,            PROLOG_STATE,     "a proof's remaining goals")
declare_kind(CHOICE,        0, 0,            PROLOG_STATE,     "a choice point")
declare_kind(BOUND,         0, 0,            PROLOG_STATE,     "a step of Prolog's trail")
declare_kind(PROOF,         0, 0,            PROLOG_STATE,     "a stopped proof")
declare_kind(MACRO,         0, 0,            0,                "a macro")
declare_kind(SPECIAL,       0, 0,            0,                "a special form")
declare_kind(ALIAS,         0, ALIAS_GLOBAL, 0,                "a renamed identifier")
declare_kind(SCOPE,         0, 0,            0,                "a scope")
declare_kind(VARIABLE,      0, 0,            EVALUATED,        "a local variable")
declare_kind(QUOTE_FORM,    0, 0,            FORM,             "a quotation")
declare_kind(LOCATION_FORM, 0, 0,            FORM | EVALUATED, "a variable's location")
declare_kind(IF_FORM,       0, 0,            FORM | EVALUATED, "a conditional")
declare_kind(OR_FORM,       0, 0,            FORM | EVALUATED, "a disjunction")
declare_kind(ASSIGN_FORM,   0, 0,            FORM | EVALUATED, "an assignment")
declare_kind(DEFINE_FORM,   0, 0,            FORM | EVALUATED, "a definition")
declare_kind(LAMBDA_FORM,   0, 0,            FORM | EVALUATED, "a lambda")
declare_kind(CALL_FORM,     8, 0,            FORM | EVALUATED, "a call")
declare_kind(BIND_FORM,     8, 0,            FORM | EVALUATED, "a series of bindings")
declare_kind(LOOP_FORM,     8, 0,            FORM | EVALUATED, "a loop")
declare_kind(VECTOR,        8, ITEMS,        0,                "a vector")
declare_kind(FRAMES,        8, 0,            0,                "frames of a continuation")
declare_kind(CODE,          8, 0,            RAW,              "compiled code")
declare_kind(RAW_PAGE,      0, 0,            RAW,              "a page of text or bytes")
declare_kind(FLOAT,         0, 0,            RAW,              "a float")
declare_kind(STRING,        4, ITEMS,        RAW,              "a string")
declare_kind(BYTEVECTOR,    1, ITEMS,        RAW,              "a bytevector")
declare_kind(BIGNUM,        1, 0,            RAW,              "a big integer")
declare_kind(TEXT,          1, 0,            RAW | OF_PYTHON,  "a text")
declare_kind(BYTES,         1, 0,            RAW | OF_PYTHON,  "bytes")
declare_kind(BYTE_ARRAY,    0, 1,            OF_PYTHON,        "a bytearray")
declare_kind(TUPLE,         8, 0,            OF_PYTHON,        "a tuple")
declare_kind(LIST,          0, 1,            OF_PYTHON,        "a list that grows")
declare_kind(DICT,          0, 1,            OF_PYTHON,        "a dict")
declare_kind(SET,           0, 1,            OF_PYTHON,        "a set")
declare_kind(FROZEN_SET,    0, 1,            OF_PYTHON,        "a frozen set")
declare_kind(RANGE,         0, 0,            OF_PYTHON,        "a range")
declare_kind(SLICE,         0, 0,            OF_PYTHON,        "a slice")
declare_kind(ITERATOR,      0, 2,            OF_PYTHON,        "an iterator")
declare_kind(CLASS,         0, 10,           OF_PYTHON,        "a class")
declare_kind(INSTANCE,      0, 1,            OF_PYTHON,        "an instance")
declare_kind(ROPE,          0, 0,            OF_PYTHON,        "a text in pieces")
declare_kind(FUNCTION,      0, 2,            OF_PYTHON,        "a function's attributes")
declare_kind(SIGNATURE,     0, 0,            OF_PYTHON,        "a signature")
declare_kind(METHOD,        0, 0,            OF_PYTHON,        "a bound method")
declare_kind(MODULE,        0, 0,            OF_PYTHON,        "a module")
declare_kind(GENERATOR,     0, 2,            OF_PYTHON,        "a generator")
declare_kind(PAUSED_FRAME,  0, 0,            OF_PYTHON,        "a generator's frame")
declare_kind(BLOCK_FORM,    0, 0,            FORM | EVALUATED, "a block")
declare_kind(EXIT_FORM,     0, 0,            FORM | EVALUATED, "an exit")
declare_kind(TRY_FORM,      0, 0,            FORM | EVALUATED, "a try")
check_kinds()
