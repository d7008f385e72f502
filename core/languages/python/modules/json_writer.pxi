# Writes plain data as JSON, for the module `json`. Where a value needs guest code or is an error, it leaves a *gap* for the
# module to fill: the place in the text, the value and its level of indentation, which wait in `vm.work`.

cdef enum:
    JSON_WRITER_DEPTH = 100

cdef struct JsonWriter:
    Value indent                # a text, or None
    Value item_separator
    Value key_separator
    bint sorts_keys
    bint is_ascii
    bint allows_nan
    int64_t level               # of indentation, at which it began
    int depth
    Value enclosing[JSON_WRITER_DEPTH]


cdef bint put_json_word(Machine* vm, JsonWriter* writer, Value value) noexcept nogil:
    """Appends a number, a truth or None. Returns False for anything else."""
    if is_exact_integer(value):
        put_int(vm, value, 10)
    elif is_float(value) and isfinite(float_of(value)):
        put_float_repr(vm, float_of(value))
    elif is_float(value) and writer.allows_nan:
        put_ascii(vm, "Infinity" if float_of(value) > 0 else "-Infinity" if float_of(value) < 0 else "NaN")
    elif value == NONE or value == TRUE or value == FALSE:
        put_ascii(vm, "null" if value == NONE else "true" if value == TRUE else "false")
    else:
        return False
    return True

cdef inline void put_json_separator(Machine* vm, Value separator) noexcept nogil:
    if text_length(separator) == 2:
        put_char(vm, char_at(separator, 0))
        put_char(vm, char_at(separator, 1))
    else:
        put_text(vm, separator)

cdef inline void put_json_break(Machine* vm, JsonWriter* writer, bint separates, int depth) noexcept nogil:
    cdef int64_t level = writer.level + depth
    if separates:
        put_json_separator(vm, writer.item_separator)
    if writer.indent != NONE:
        put_char(vm, c'\n')
        charge(vm, level)
        while level:
            put_json_separator(vm, writer.indent)
            level -= 1

cdef void put_json_array(Machine* vm, JsonWriter* writer, Value sequence) noexcept nogil:
    cdef int64_t index, count = sequence_size(vm, sequence)
    put_char(vm, c'[')
    for index in range(count):
        put_json_break(vm, writer, index > 0, writer.depth)
        put_json(vm, writer, sequence_item(vm, sequence, index))
    if count:
        put_json_break(vm, writer, False, writer.depth - 1)
    put_char(vm, c']')

cdef int by_text_key(const void* left, const void* right) noexcept nogil:
    cdef Value first = (<const Value*>left)[DICT_KEY], second = (<const Value*>right)[DICT_KEY]
    cdef int64_t index
    for index in range(min(text_length(first), text_length(second))):
        if char_at(first, index) != char_at(second, index):
            return order_of(char_at(first, index), char_at(second, index)) - SAME
    return order_of(text_length(first), text_length(second)) - SAME

cdef Value* sorted_json_entries(Machine* vm, Value* entries, int64_t* count) noexcept nogil:
    """Returns a sorted copy of a dict's entries without the removed ones, or NULL if some key is not text."""
    cdef Value* copy = items(new_store(vm, DICT_ENTRY_WORDS * count[0]))
    cdef int64_t index, kept = 0, size = 0
    cdef Value key
    memset(copy, 0, DICT_ENTRY_WORDS * count[0] * sizeof(Value))
    for index in range(count[0]):
        key = entries[DICT_ENTRY_WORDS * index + DICT_KEY]
        if is_text(key):
            copy_words(copy + DICT_ENTRY_WORDS * kept, entries + DICT_ENTRY_WORDS * index, DICT_ENTRY_WORDS)
            kept, size = kept + 1, size + text_length(key)
        elif key != ABSENT:
            return NULL
    charge_estimate(vm, (5 * kept + (size >> 3)) * log2(kept + 1))
    qsort(copy, kept, DICT_ENTRY_WORDS * sizeof(Value), by_text_key)
    count[0] = kept
    return copy

cdef bint put_json_object(Machine* vm, JsonWriter* writer, Value table) noexcept nogil:
    """Returns False, perhaps half way, if it cannot write or sort the keys."""
    cdef int64_t index, count = dict_used(vm, table), written = 0
    cdef Value* entries = <Value*>raw_bytes(vm, dict_entries(vm, table), 0, count * DICT_ENTRY_WORDS * sizeof(Value))
    cdef Value key
    charge(vm, count)
    if writer.sorts_keys and count > 1:
        entries = sorted_json_entries(vm, entries, &count)
        if entries == NULL:
            return False
    put_char(vm, c'{')
    for index in range(count):
        key = payload_of(vm, entries[DICT_ENTRY_WORDS * index + DICT_KEY])
        if key == ABSENT:
            continue
        put_json_break(vm, writer, written > 0, writer.depth)
        if is_text(key):
            put_json_string(vm, text_span(key), writer.is_ascii)
        else:
            put_char(vm, c'"')
            if not put_json_word(vm, writer, key):
                return False
            put_char(vm, c'"')
        put_json_separator(vm, writer.key_separator)
        put_json(vm, writer, entries[DICT_ENTRY_WORDS * index + DICT_VALUE])
        written += 1
    if written:
        put_json_break(vm, writer, False, writer.depth - 1)
    put_char(vm, c'}')
    return True

cdef bint put_json_container(Machine* vm, JsonWriter* writer, Value container) noexcept nogil:
    cdef bint done = True
    cdef int index
    charge(vm, writer.depth >> 3)
    for index in range(writer.depth):
        if writer.enclosing[index] == container:
            raise_as(vm, VALUE_ERROR, "Circular reference detected")
    if writer.depth == JSON_WRITER_DEPTH:
        return False
    writer.enclosing[writer.depth] = container
    writer.depth += 1
    if kind_of(container) == DICT:
        done = put_json_object(vm, writer, container)
    else:
        put_json_array(vm, writer, container)
    writer.depth -= 1
    return done

cdef void put_json(Machine* vm, JsonWriter* writer, Value value) noexcept nogil:
    cdef Value plain = payload_of(vm, value)
    cdef int64_t start = vm.text.count, gaps = vm.work.count
    # An instance of a subclass of these may have its own `items` or `__iter__`.
    cdef bint is_container = has_kind(value, DICT) or has_kind(value, LIST) or has_kind(value, TUPLE)
    charge(vm, 4)
    if is_text(plain):
        put_json_string(vm, text_span(plain), writer.is_ascii)
    elif not (put_json_container(vm, writer, value) if is_container else put_json_word(vm, writer, plain)):
        vm.text.count, vm.work.count = start, gaps
        push(vm, &vm.work, fixnum(start))
        push(vm, &vm.work, value)
        push(vm, &vm.work, fixnum(writer.level + writer.depth))

cdef Value json_write(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Gives the JSON of a value or, if that has gaps, a list of it and then of three items for each. The style is the indent,
    the two separators, sort_keys, ensure_ascii and allow_nan.
    """
    cdef JsonWriter writer
    cdef int64_t base = vm.work.count
    if not is_fixnum(args[1]) or args[1] >> 32 or not has_kind(args[2], TUPLE) or length_of(args[2]) != 6:
        raise_as(vm, TYPE_ERROR, "expected a level and a style")
    cdef Value* style = items(args[2])
    writer.level, writer.depth = integer_of(args[1]), 0
    writer.indent = NONE if style[0] == NONE else plain_text(vm, style[0])
    writer.item_separator, writer.key_separator = plain_text(vm, style[1]), plain_text(vm, style[2])
    writer.sorts_keys, writer.is_ascii, writer.allows_nan = style[3] == TRUE, style[4] == TRUE, style[5] == TRUE
    vm.text.count = 0
    push(vm, &vm.work, NONE)
    put_json(vm, &writer, args[0])
    cdef Value made = finish_text(vm)
    if vm.work.count > base + 1:
        vm.work.data[base] = made
        made = list_holding(vm, vm.work.data + base, vm.work.count - base)
    vm.work.count = base
    return made


cdef void install_json(Machine* vm) noexcept nogil:
    native_function(vm, "_json_read(text, index, strict, raw, /)", json_read, 0)
    native_function(vm, "_json_write(value, level, style, /)", json_write, 0)
