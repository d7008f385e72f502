# The format of a snapshot's body, which docs/snapshots.md describes. The numbers here are stored: never change one.
#
# A body is a series of entries, numbered from 0: a tag, a count, and that many fields or bytes. A field is a
# small integer, a constant, a character, or the number of an entry here, in the base's own snapshot or in an earlier delta.

cdef enum:
    # Bytes follow.
    SAVED_BYTEVECTOR = 0
    SAVED_INTEGER = 1
    SAVED_FLOAT = 2
    SAVED_ENVIRONMENT = 3
    SAVED_SIMILAR = 4
    # Code points follow.
    SAVED_STRING = 5
    SAVED_SYMBOL = 6
    SAVED_LIBRARY_SYMBOL = 7
    SAVED_STANDARD = 8
    SAVED_GRANT = 9
    # Fields follow.
    SAVED_PAIR = 10
    SAVED_MACRO_PAIR = 11
    SAVED_VECTOR = 12
    SAVED_MACRO_VECTOR = 13
    SAVED_RATIO = 14
    SAVED_COMPLEX = 15
    SAVED_BOX = 16
    SAVED_VALUES = 17
    SAVED_CONDITION = 18
    SAVED_RECORD = 19
    SAVED_RECORD_TYPE = 20
    SAVED_TABLE = 21
    SAVED_MACRO = 22
    SAVED_ALIAS = 23
    SAVED_SCOPE = 24
    SAVED_VARIABLE = 25
    SAVED_QUOTE = 26
    SAVED_LOCATION = 27
    SAVED_IF = 28
    SAVED_OR = 29
    SAVED_ASSIGN = 30
    SAVED_DEFINE = 31
    SAVED_LAMBDA = 32
    SAVED_CALL = 33
    SAVED_BIND = 34
    SAVED_LOOP = 35
    SAVED_CLOSURE = 36
    SAVED_CONTINUATION = 37
    SAVED_PARAMETER = 38
    SAVED_CLAUSES = 39
    SAVED_REIFIER = 40
    SAVED_CONSTRUCTOR = 41
    SAVED_PREDICATE = 42
    SAVED_ACCESSOR = 43
    SAVED_MODIFIER = 44
    SAVED_STRUCTURE = 45
    SAVED_LOGIC_VAR = 46
    SAVED_RELATION = 47
    SAVED_CLAUSE = 48
    SAVED_GOALS = 49
    SAVED_CHOICE = 50
    SAVED_BOUND = 51
    SAVED_PROOF = 52
    # No field of an object refers to these.
    SAVED_FRAME = 53
    SAVED_BINDING = 54
    SAVED_CHANGE = 55
    SAVED_TABLE_CHANGE = 56
    SAVED_RELATION_CHANGE = 57
    # These begin the supplement.
    SAVED_HASHES = 58
    SAVED_IDENTITIES = 59
    # The rest are Python's. Bytes follow.
    SAVED_BYTES = 60
    SAVED_SHARED = 61
    # Code points follow.
    SAVED_TEXT = 62
    SAVED_LIBRARY_TEXT = 63
    # Fields follow.
    SAVED_TUPLE = 64
    SAVED_LIST = 65
    SAVED_BYTE_ARRAY = 66
    SAVED_DICT = 67
    SAVED_SET = 68
    SAVED_FROZEN_SET = 69
    SAVED_RANGE = 70
    SAVED_SLICE = 71
    SAVED_ITERATOR = 72
    SAVED_CLASS = 73
    SAVED_INSTANCE = 74
    SAVED_FUNCTION = 75
    SAVED_SIGNATURE = 76
    SAVED_METHOD = 77
    SAVED_GENERATOR = 78
    SAVED_PAUSED_FRAME = 79
    SAVED_BLOCK = 80
    SAVED_EXIT = 81
    SAVED_TRY = 82
    # The stores of containers: see stores.pxi.
    SAVED_STORE = 83
    SAVED_DICT_ENTRIES = 84
    SAVED_LOOKUP = 85
    SAVED_RESIZED = 86
    # Fields follow.
    SAVED_ROPE = 87
    SAVED_TAGS = 88

# The low two bits of a field.
cdef enum:
    SMALL_INTEGER_FIELD = 0
    ENTRY_FIELD = 1
    BASE_FIELD = 2
    CONSTANT_FIELD = 3
    FIRST_CHARACTER = 8

cdef Value saved_constants[FIRST_CHARACTER]
saved_constants[:] = [FALSE, TRUE, NIL, UNSPECIFIED, END_OF_FILE, UNBOUND, NOT_IMPLEMENTED, ELLIPSIS]

# What each tag makes, and its fields: those that it must have, then a group that repeats. One letter a field:
#
#   v value     u value or unbound    n small integer    p position        i exact integer    r real     b boolean
#   y symbol    Y symbol or #f        d identifier       s scope           t record type      T table    c closure
#   x variable  X variable or #f      m variable, macro  g variable, symbol  f form           l lambda   C call
#   F frame or ()                     k call, loop or variable                 w value that is no part of a description
#   R relation  K clause              G goals, H choice point, B binding on the trail; each or ()
cdef struct Layout:
    Kind kind
    const char* fixed
    const char* repeated
    bint is_literal             # whether the fields are the object's slots, or items, in order
    Primitive* info

cdef Layout layouts[SAVED_TAGS]
cdef int tag_of_kind[MAX_KINDS]


cdef inline bint holds_bytes(int tag) noexcept nogil:
    return tag < SAVED_STRING or SAVED_BYTES <= tag < SAVED_TEXT

cdef inline bint holds_fields(int tag) noexcept nogil:
    return SAVED_PAIR <= tag < SAVED_BYTES or tag >= SAVED_TUPLE

cdef inline bint is_store_tag(int tag) noexcept nogil:
    return SAVED_STORE <= tag <= SAVED_RESIZED

cdef inline bint is_object_tag(int tag) noexcept nogil:
    """Says whether the entry makes an object, and is not a frame or a root."""
    return tag < SAVED_FRAME or tag >= SAVED_BYTES


cdef void lay_out(int tag, Kind kind, const char* fixed, const char* repeated, bint is_literal) noexcept:
    layouts[tag] = Layout(kind, fixed, repeated, is_literal, NULL)
    if not tag_of_kind[<int>kind]:
        tag_of_kind[<int>kind] = tag

cdef void lay_out_primitive(int tag, Primitive* info, const char* fixed, const char* repeated) noexcept:
    layouts[tag] = Layout(PRIMITIVE, fixed, repeated, False, info)

cdef void describe_format() noexcept:
    lay_out(SAVED_PAIR, PAIR, "vv", "", True)
    lay_out(SAVED_MACRO_PAIR, PAIR, "vv", "", True)
    lay_out(SAVED_VECTOR, VECTOR, "", "v", True)
    lay_out(SAVED_MACRO_VECTOR, VECTOR, "", "v", True)
    lay_out(SAVED_RATIO, RATIO, "ii", "", True)
    lay_out(SAVED_COMPLEX, COMPLEX, "rr", "", True)
    lay_out(SAVED_BOX, BOX, "u", "", True)
    lay_out(SAVED_VALUES, VALUES, "v", "", True)
    lay_out(SAVED_CONDITION, CONDITION, "nvvbvpY", "", True)    # kind, message, irritants, #f, place
    lay_out(SAVED_RECORD, RECORD, "t", "v", True)
    lay_out(SAVED_RECORD_TYPE, RECORD_TYPE, "yn", "y", False)   # name, number, fields
    lay_out(SAVED_TABLE, TABLE, "bv", "vv", False)              # by eqv?, library's state or #t if a macro's, entries
    lay_out(SAVED_MACRO, MACRO, "vvvs", "", True)
    lay_out(SAVED_ALIAS, ALIAS, "dsY", "", True)
    lay_out(SAVED_SCOPE, SCOPE, "s", "dm", False)
    lay_out(SAVED_VARIABLE, VARIABLE, "Yn", "", False)          # name, flags
    lay_out(SAVED_QUOTE, QUOTE_FORM, "v", "", True)
    lay_out(SAVED_LOCATION, LOCATION_FORM, "x", "", True)
    lay_out(SAVED_IF, IF_FORM, "fff", "", True)
    lay_out(SAVED_OR, OR_FORM, "ff", "", True)
    lay_out(SAVED_ASSIGN, ASSIGN_FORM, "gfp", "", True)
    lay_out(SAVED_DEFINE, DEFINE_FORM, "yf", "", True)
    lay_out(SAVED_LAMBDA, LAMBDA_FORM, "YbfvsXvp", "x", False)  # name, rest?, body, source, scope, itself, place
    lay_out(SAVED_CALL, CALL_FORM, "pf", "f", True)
    lay_out(SAVED_BIND, BIND_FORM, "Xff", "f", True)
    lay_out(SAVED_LOOP, LOOP_FORM, "xl", "f", True)
    lay_out(SAVED_CLOSURE, CLOSURE, "l", "xv", False)
    lay_out(SAVED_STRUCTURE, STRUCTURE, "yv", "v", True)
    lay_out(SAVED_LOGIC_VAR, LOGIC_VAR, "u", "vu", True)        # then its attributes, domain and watchers
    lay_out(SAVED_RELATION, RELATION, "ynn", "v", False)        # name, arity, flags, clauses and ground facts
    lay_out(SAVED_CLAUSE, CLAUSE, "vvn", "", False)             # head, body, flags
    lay_out(SAVED_GOALS, GOALS, "GKn", "nv", False)             # next, clause, node; variable's number and value
    lay_out(SAVED_CHOICE, CHOICE, "HBnG", "v", False)           # then purpose, relation, width, arguments, clauses
    lay_out(SAVED_BOUND, BOUND, "Bv", "nv", False)              # earlier, variable or term; slot and old value
    lay_out(SAVED_PROOF, PROOF, "GHBvvnn", "", False)           # then goal, own variable, age, resumption
    lay_out(SAVED_FRAME, FRAMES, "FcC", "knv", False)           # below, closure, call; form, part, value
    lay_out(SAVED_BINDING, BINDING, "yun", "un", False)         # name; value and turn, newest first
    lay_out(SAVED_CHANGE, PAGE, "v", "nu", False)               # object; index and value
    lay_out(SAVED_TABLE_CHANGE, PAGE, "T", "vu", False)         # keys, each with a value or unbound
    lay_out(SAVED_RELATION_CHANGE, PAGE, "Rn", "nv", False)     # flags; place and clause
    lay_out(SAVED_HASHES, PAGE, "n", "nnn", False)              # the last serial; a table's entry, a key's field, its hash
    lay_out(SAVED_IDENTITIES, PAGE, "n", "vn", False)           # the last given; object and identity, or 0 for none
    lay_out_primitive(SAVED_CONTINUATION, &continuation_info, "Fvvvb", "")  # winds, handlers, parameters, dead?
    lay_out_primitive(SAVED_PARAMETER, &parameter_info, "Yvv", "")
    lay_out_primitive(SAVED_CLAUSES, &clauses_info, "Y", "c")
    lay_out_primitive(SAVED_REIFIER, &reifier_info, "Yv", "")
    lay_out_primitive(SAVED_CONSTRUCTOR, &constructor_info, "Yt", "n")
    lay_out_primitive(SAVED_PREDICATE, &predicate_info, "Yt", "")
    lay_out_primitive(SAVED_ACCESSOR, &accessor_info, "Ytn", "")
    lay_out_primitive(SAVED_MODIFIER, &modifier_info, "Ytn", "")
    lay_out(SAVED_TUPLE, TUPLE, "", "v", True)
    lay_out(SAVED_LIST, LIST, "nv", "", True)                   # size, store
    lay_out(SAVED_BYTE_ARRAY, BYTE_ARRAY, "nv", "", True)
    lay_out(SAVED_DICT, DICT, "nnvv", "", True)                 # count, entries in use, entries, index or #f
    lay_out(SAVED_SET, SET, "nnvvv", "", True)                  # count, cells ever used, keys, hashes, note
    lay_out(SAVED_FROZEN_SET, FROZEN_SET, "nnvvv", "", True)
    lay_out(SAVED_RANGE, RANGE, "iii", "", True)
    lay_out(SAVED_SLICE, SLICE, "vvv", "", True)
    lay_out(SAVED_ITERATOR, ITERATOR, "nvvv", "", True)         # known class, source, extra, position
    lay_out(SAVED_CLASS, CLASS, "vvvvvnnnnvvw", "", True)       # as runtime/instances.pxi has them, like the next five
    lay_out(SAVED_INSTANCE, INSTANCE, "vv", "v", True)
    lay_out(SAVED_FUNCTION, FUNCTION, "vvvvv", "", True)
    lay_out(SAVED_SIGNATURE, SIGNATURE, "vnnnvvvvww", "", True)
    lay_out(SAVED_METHOD, METHOD, "vv", "", True)
    lay_out(SAVED_GENERATOR, GENERATOR, "vvv", "", True)
    lay_out(SAVED_PAUSED_FRAME, PAUSED_FRAME, "F", "", False)
    lay_out(SAVED_BLOCK, BLOCK_FORM, "xf", "", True)
    lay_out(SAVED_EXIT, EXIT_FORM, "Xf", "", True)
    lay_out(SAVED_TRY, TRY_FORM, "xff", "", True)
    lay_out(SAVED_STORE, VECTOR, "n", "v", False)               # length; the first items
    lay_out(SAVED_DICT_ENTRIES, VECTOR, "n", "vvv", False)      # length; hash or #t, key, value
    lay_out(SAVED_LOOKUP, BYTEVECTOR, "nv", "nn", False)        # length, dict or set; index and value of a cell
    lay_out(SAVED_RESIZED, VECTOR, "nv", "nv", False)           # length, earlier store; index and value
    lay_out(SAVED_ROPE, ROPE, "vv", "", False)                  # prefix, tail


# The objects of a base, by the numbers of their entries.
cdef struct Base:
    Value* objects
    int64_t count
    WordMap numbers             # from an object, or a host function's serial, to 1 + its number

# The numbers of the entries in a chain of deltas: see numbering.pxi.
cdef struct ChainIndex:
    WordMap places              # from a symbol or Python object to 1 + its number, and from a block to its end
    Buffer blocks               # 1 + the number for each serial, in 32 bits, or 0

# What a body is written for.
cdef enum Purpose:
    SAVING
    DESCRIBING                  # to compare two values, and never to load: it leaves out where code came from
    REBASING                    # `Base.numbers` takes the objects of the previous base to the entries of another

# The work areas of one save or load. A Python object owns them, so a non-local exit leaks nothing.
cdef struct Archive:
    Machine* vm
    Base* base
    Buffer objects              # by number
    Buffer details              # saving: a frame's place in its FRAMES, or 0. Loading: tag, then fields
    WordMap numbers
    WordMap notes
    uint8_t* data
    int64_t size
    int64_t at
    int64_t written
    int64_t content_size        # the bytes and the entries that come before the supplement
    int64_t content_count
    # For saving.
    Purpose purpose
    Roots* previous             # the version that it is a difference from
    Roots* next                 # for a rebase, the base that will load it
    ChainIndex* chain            # NULL unless it is a delta
    Buffer only_theirs          # the start and end of each segment that only the previous version has
    Buffer only_ours
    Buffer pages                # of the overlays, where they may differ
    WordMap moved               # from a serial to the object in `only_theirs`
    Buffer changed              # the inherited objects that have changed
    Buffer hashes               # the fields of SAVED_HASHES
    WordMap owners              # from a store to its container
    WordMap outgrown            # from a store to the one that its container has in the previous version
    WordMap replaced            # for a rebase: from a revised class, or a member of one, to 1 + the number of its successor
    bint ignores_layout         # for a description: a container is just what it holds
    int64_t rope_characters     # for a description: in all the ropes that it has come to
    bint has_custom_table
    Value binding               # the name that is being saved, for errors
    # For loading.
    Buffer starts               # for each earlier body of the chain, the number of its first entry; or a description's roots
    bint has_identities
    bint has_python             # whether Python's library is known to have been loaded
    int64_t spare_parts         # how many more parts the clauses may repeat
    int64_t room                # the words that stores may still take without a field for each
