# How values are laid out. This is the only file that knows the tags and the header's bits.
#
# A value is one 64-bit word. Its low bits say what it is:
#
#     00  fixnum, 62 bits          001  pair               111  address inside a code object
#   0010  constant or character    011  closure            110  Python object
#   1010  symbol                   101  any other object
#
# Odd words point into the heap. An object is a header and slots, numbered from 1. The header is
#
#   serial or source position: 39 | size in words: 12 | flags: 5 | kind: 7 | 0
#
# and the collector replaces it with the odd word of the copy. "Long" kinds have size 0 in the
# header and a length in slot 1.

ctypedef int64_t Value
ctypedef uint32_t Char

cdef enum:
    FIXNUM_TAG_BITS = 3
    PAIR_TAG = 1
    CLOSURE_TAG = 3
    OBJECT_TAG = 5
    HOST_TAG = 6
    ADDRESS_TAG = 7
    SYMBOL_TAG = 10
    CHARACTER_TAG = 0x12
    # Constants of Prolog's engine, which no program sees.
    STAMP_TAG = 0x32            # in a variable that is not bound
    REGISTER_TAG = 0x42         # operands
    FRESH_REGISTER_TAG = 0x52
    FIRST_STAMP = STAMP_TAG

cdef enum:
    FALSE = 0x002
    TRUE = 0x102
    NIL = 0x202
    UNSPECIFIED = 0x302
    END_OF_FILE = 0x402
    UNBOUND = 0x502         # never seen by a guest; also "absent" and "not cached"
    NOT_IMPLEMENTED = 0x602
    ELLIPSIS = 0x702
    NONE = UNSPECIFIED
    ABSENT = NIL            # to Python, which never sees it: no value, and the end of an iteration
    CALL_AGAIN = 0x022      # from a primitive: it has rewritten its frame into another call
    CALL_HOST = 0x122       # from a primitive: the driver must take over

cdef enum:
    KIND_BITS = 0xFF        # with the 0 below them
    COMMITTED = 1 << 8      # in a segment, so its slots never change
    OVERLAID = 1 << 9       # committed, and some environment has written to it
    MATURE = 1 << 10        # made in this turn, and has survived a collection
    POSITIONED = 1 << 11    # the header's top bits are a source position, not a serial
    TRANSCRIBED = 1 << 12   # built by a macro, so it may hold aliases
    SIZE_SHIFT = 13
    SERIAL_SHIFT = 25
    MAX_SLOTS = 4000


cdef inline bint is_fixnum(Value value) noexcept nogil:
    return value & 3 == 0

cdef inline bint are_fixnums(Value left, Value right) noexcept nogil:
    return (left | right) & 3 == 0

cdef inline Value fixnum(int64_t number) noexcept nogil:
    return <Value>(<uint64_t>number << 2)

cdef inline int64_t integer_of(Value value) noexcept nogil:
    return value >> 2

cdef inline bint fits_fixnum(int64_t number) noexcept nogil:
    return integer_of(fixnum(number)) == number

cdef inline Value boolean(bint truth) noexcept nogil:
    return TRUE if truth else FALSE

cdef inline bint is_character(Value value) noexcept nogil:
    return value & 0xFF == CHARACTER_TAG

cdef inline Value character(Char code) noexcept nogil:
    return <Value>code << 8 | CHARACTER_TAG

cdef inline Char code_point(Value value) noexcept nogil:
    return <Char>(value >> 8)

cdef inline bint is_stamp(Value value) noexcept nogil:
    return value & 0xFF == STAMP_TAG

cdef inline Value stamp_of(int64_t age) noexcept nogil:
    return age << 8 | STAMP_TAG

cdef inline int64_t age_of(Value stamp) noexcept nogil:
    return stamp >> 8

cdef inline Value next_stamp(Value stamp) noexcept nogil:
    return stamp + (1 << 8)

cdef inline Value register_operand(int64_t number) noexcept nogil:
    return number << 16 | REGISTER_TAG

cdef inline Value fresh_operand(int64_t number) noexcept nogil:
    return number << 16 | FRESH_REGISTER_TAG

cdef inline bint is_register_operand(Value word) noexcept nogil:
    return word & 0xFF == REGISTER_TAG

cdef inline bint is_fresh_operand(Value word) noexcept nogil:
    return word & 0xFF == FRESH_REGISTER_TAG

cdef inline bint is_signal(Value value) noexcept nogil:
    return value & 0xFF == CALL_AGAIN

cdef inline bint is_immediate(Value value) noexcept nogil:
    return is_fixnum(value) or value & 15 == 2

cdef inline bint is_symbol(Value value) noexcept nogil:
    return value & 15 == SYMBOL_TAG

cdef inline Symbol* symbol_of(Value value) noexcept nogil:
    return <Symbol*>(value - SYMBOL_TAG)

cdef inline Value symbol_value(Symbol* symbol) noexcept nogil:
    return <Value>symbol + SYMBOL_TAG

cdef inline bint is_host(Value value) noexcept nogil:
    return value & 7 == HOST_TAG

cdef inline PyObject* host_of(Value value) noexcept nogil:
    return <PyObject*>(value - HOST_TAG)

cdef inline Value host_value(PyObject* host) noexcept nogil:
    return <Value>host + HOST_TAG

cdef inline bint is_address(Value value) noexcept nogil:
    return value & 7 == ADDRESS_TAG

cdef inline Value address_value(Instruction* instruction) noexcept nogil:
    return <Value>instruction + ADDRESS_TAG

cdef inline Instruction* instruction_at(Value address) noexcept nogil:
    return <Instruction*>(address - ADDRESS_TAG)


cdef inline bint is_pointer(Value value) noexcept nogil:
    return value & 1

cdef inline bint is_pair(Value value) noexcept nogil:
    return (value - PAIR_TAG) & 7 == 0

cdef inline bint is_closure(Value value) noexcept nogil:
    return (value - CLOSURE_TAG) & 7 == 0

cdef inline bint is_object(Value value) noexcept nogil:
    return (value - OBJECT_TAG) & 7 == 0

# The words of any heap value. The three after it fold the tag into the address instead.
cdef inline Value* cells(Value value) noexcept nogil:
    return <Value*>(value & ~7)

cdef inline Value* pair_cells(Value value) noexcept nogil:
    return <Value*>(value - PAIR_TAG)

cdef inline Value* closure_cells(Value value) noexcept nogil:
    return <Value*>(value - CLOSURE_TAG)

cdef inline Value* slots(Value value) noexcept nogil:
    return <Value*>(value - OBJECT_TAG)

cdef inline Value pair_at(Value* cell) noexcept nogil:
    return <Value>cell + PAIR_TAG

cdef inline Value closure_at(Value* cell) noexcept nogil:
    return <Value>cell + CLOSURE_TAG

cdef inline Value object_at(Value* cell) noexcept nogil:
    return <Value>cell + OBJECT_TAG

cdef inline Value value_at(Value* cell) noexcept nogil:
    cdef Kind kind = header_kind(cell[0])
    return pair_at(cell) if kind == PAIR else closure_at(cell) if kind == CLOSURE else object_at(cell)

cdef inline Value moved(Value value, Value* old, Value* new) noexcept nogil:
    return value + (<Value>new - <Value>old)


cdef inline Value make_header(Kind kind, int64_t words) noexcept nogil:
    return <Value>kind << 1 | words << SIZE_SHIFT

cdef inline Kind header_kind(Value header) noexcept nogil:
    return <Kind>((header & KIND_BITS) >> 1)

cdef inline Kind kind_of(Value value) noexcept nogil:
    return header_kind(cells(value)[0])

cdef inline bint has_kind(Value value, Kind kind) noexcept nogil:
    """Says whether the value is an object of that kind. PAIR and CLOSURE have tags, and tests, of their own."""
    # Without the hint, the compiler takes a test for equality to fail, and puts the rest behind a taken branch.
    return likely(is_object(value)) and slots(value)[0] & KIND_BITS == <Value>kind << 1

cdef inline bint is_plain(Value value, Kind kind, int flags) noexcept nogil:
    """Says whether the value has this kind and none of these flags, in one test of its header."""
    return likely(is_object(value)) and slots(value)[0] & (KIND_BITS | flags) == <Value>kind << 1

cdef inline bint has_shape(Value value, Kind kind, int64_t words) noexcept nogil:
    """Says whether an object that is not long has that kind and size."""
    return slots(value)[0] & (KIND_BITS | 0xFFF << SIZE_SHIFT) == make_header(kind, words)

cdef inline bint has_flag(Value value, int flags) noexcept nogil:
    return cells(value)[0] & flags != 0

cdef inline int64_t header_serial(Value header) noexcept nogil:
    return 0 if header & POSITIONED else <uint64_t>header >> SERIAL_SHIFT

cdef inline Value with_serial(Value header, int64_t serial) noexcept nogil:
    return header & ((1 << SERIAL_SHIFT) - 1 - POSITIONED) | <Value>(<uint64_t>serial << SERIAL_SHIFT)

cdef inline int64_t position_of(Value value) noexcept nogil:
    """Returns where in its text the reader found the pair, from 1, or else 0. Commit gives these bits to the serial."""
    cdef Value header = cells(value)[0]
    return <uint64_t>header >> SERIAL_SHIFT if header & POSITIONED else 0

cdef inline bint is_unmarked(Value value) noexcept nogil:
    """Says whether the object has neither a serial nor a position."""
    return cells(value)[0] >> SERIAL_SHIFT == 0

cdef inline void set_position(Value value, int64_t position) noexcept nogil:
    cells(value)[0] = with_serial(cells(value)[0], position) | POSITIONED


cdef inline int64_t long_size(Kind kind, int64_t length) noexcept nogil:
    """Returns the words that a long object with so many items takes, header included."""
    return ITEMS + (length * item_width(kind) + 7 >> 3)

cdef inline int64_t short_size(Value* cell) noexcept nogil:
    """Returns the words of an object that is not long, header included."""
    return cell[0] >> SIZE_SHIFT & 0xFFF

cdef inline int64_t size_of(Value* cell) noexcept nogil:
    """Returns the object's words, header included."""
    cdef int64_t words = short_size(cell)
    return words if likely(words) else long_size(header_kind(cell[0]), integer_of(cell[LENGTH]))

cdef inline bint is_raw(Value header) noexcept nogil:
    return has_trait(header_kind(header), RAW)

cdef inline int64_t traced_size(Value* cell, int64_t words) noexcept nogil:
    """Returns the end of the object's values: slots from 1 up to, but not including, this one hold them."""
    if likely(not is_raw(cell[0])):
        return words
    if header_kind(cell[0]) == CODE:
        return integer_of(cell[CODE_TRACED])
    return PAGE_DATA if header_kind(cell[0]) == RAW_PAGE else 1

cdef inline int64_t length_of(Value value) noexcept nogil:
    return integer_of(slots(value)[LENGTH])

cdef inline Value* items(Value value) noexcept nogil:
    return slots(value) + ITEMS

cdef inline bint is_index_of(Value index, Value sequence) noexcept nogil:
    return is_fixnum(index) and <uint64_t>index < <uint64_t>slots(sequence)[LENGTH]

cdef inline void copy_words(Value* target, Value* source, int64_t count) noexcept nogil:
    cdef int64_t index
    if count > 12:
        memmove(target, source, count * sizeof(Value))
    else:
        for index in range(count):
            target[index] = source[index]


cdef inline bint is_float(Value value) noexcept nogil:
    return has_kind(value, FLOAT)

cdef inline double float_of(Value value) noexcept nogil:
    return (<double*>slots(value))[1]

cdef inline bint is_exact_integer(Value value) noexcept nogil:
    return is_fixnum(value) or has_kind(value, BIGNUM)

cdef inline bint is_real(Value value) noexcept nogil:
    return is_exact_integer(value) or is_float(value) or has_kind(value, RATIO)

cdef inline bint is_number(Value value) noexcept nogil:
    return is_real(value) or has_kind(value, COMPLEX)

cdef inline bint is_procedure(Value value) noexcept nogil:
    return is_closure(value) or has_kind(value, PRIMITIVE)

cdef inline bint is_keyword(Value meaning) noexcept nogil:
    return has_kind(meaning, SPECIAL) or has_kind(meaning, MACRO)

cdef inline Value bare_name(Value identifier) noexcept nogil:
    while has_kind(identifier, ALIAS):
        identifier = slots(identifier)[ALIAS_NAME]
    return identifier
