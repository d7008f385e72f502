# Saving: a breadth-first walk from each binding. What the base has, and what the standard library names, is
# referred to and not written. Nothing here depends on addresses or serials, so equal states give equal bytes.

cdef enum:
    BY_VALUE = -1               # a detail: a library procedure, written out for a frame that is inside it
    LONGEST_NUMBER = 10         # bytes


cdef inline void reserve_bytes(Archive* archive, int64_t more) noexcept nogil:
    if archive.at + more > archive.size:
        archive.size = 2 * (archive.at + more) + 512
        archive.data = <uint8_t*>resize(archive.vm, archive.data, archive.size)

cdef inline uint8_t* encode_number(uint8_t* at, uint64_t number) noexcept nogil:
    """Returns where it ends."""
    while number >= 128:
        at[0], at, number = number & 127 | 128, at + 1, number >> 7
    at[0] = number
    return at + 1

cdef inline void write_number(Archive* archive, uint64_t number) noexcept nogil:
    reserve_bytes(archive, LONGEST_NUMBER)
    archive.at = encode_number(archive.data + archive.at, number) - archive.data

cdef void write_bytes(Archive* archive, int tag, const void* data, int64_t count) noexcept nogil:
    write_number(archive, tag)
    write_number(archive, count)
    reserve_bytes(archive, count)
    memcpy(archive.data + archive.at, data, count)
    archive.at += count

cdef void write_text(Archive* archive, int tag, const Char* codes, int64_t count) noexcept nogil:
    cdef int64_t index
    write_number(archive, tag)
    write_number(archive, count)
    for index in range(count):
        write_number(archive, codes[index])

cdef inline void write_name(Archive* archive, int tag, Value name) noexcept nogil:
    write_text(archive, tag, symbol_of(name).name, symbol_of(name).length)


cdef uint64_t entry_field(Archive* archive, Value key, Value value, int64_t detail) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t number = map_get(&archive.numbers, key)
    if not number:
        push(vm, &archive.objects, value)
        push(vm, &archive.details, detail)
        number = archive.objects.count
        map_put(vm, &archive.numbers, key, number)
    return number - 1 << 2 | ENTRY_FIELD

cdef uint64_t field_for(Archive* archive, Value value) noexcept nogil:
    cdef int64_t number = integer_of(value)
    charge(archive.vm, 1)
    value = UNBOUND if is_stamp(value) else value
    if is_fixnum(value):
        return <uint64_t>(number << 1 ^ number >> 63) << 2 | SMALL_INTEGER_FIELD
    if is_character(value):
        return <uint64_t>(FIRST_CHARACTER + code_point(value)) << 2 | CONSTANT_FIELD
    for number in range(<int64_t>FIRST_CHARACTER if is_immediate(value) else 0):
        if saved_constants[number] == value:
            return number << 2 | CONSTANT_FIELD
    number = known_number(archive, value)
    return number - 1 << 2 | BASE_FIELD if number else entry_field(archive, value, value, 0)

cdef inline void add_field(Archive* archive, Value value) noexcept nogil:
    push(archive.vm, &archive.vm.work, field_for(archive, value))

cdef inline void add_source(Archive* archive, Value value) noexcept nogil:
    """Adds a field that tells where something was written, and not what it is."""
    add_field(archive, FALSE if archive.purpose == DESCRIBING else value)

cdef void add_fields(Archive* archive, Value rest) noexcept nogil:
    while rest != NIL:
        add_field(archive, car(archive.vm, rest))
        rest = cdr(archive.vm, rest)

cdef void add_pairs(Archive* archive, Value rest) noexcept nogil:
    while rest != NIL:
        add_field(archive, car(archive.vm, car(archive.vm, rest)))
        add_field(archive, cdr(archive.vm, car(archive.vm, rest)))
        rest = cdr(archive.vm, rest)

cdef void write_fields(Archive* archive, int tag, int64_t first) noexcept nogil:
    """Takes them from `vm.work`."""
    cdef Buffer* work = &archive.vm.work
    cdef int64_t index
    reserve_bytes(archive, LONGEST_NUMBER * (work.count - first + 2))
    cdef uint8_t* at = encode_number(encode_number(archive.data + archive.at, tag), work.count - first)
    for index in range(first, work.count):
        at = encode_number(at, work.data[index])
    archive.at, work.count = at - archive.data, first


cdef void add_lambda(Archive* archive, Value* form) noexcept nogil:
    # The library's source and scopes are of no use to a program.
    cdef bint in_library = top_level_of(form[LAMBDA_SCOPE]) == TRUE
    add_field(archive, form[LAMBDA_NAME])
    add_field(archive, boolean(form[LAMBDA_ARITY] < 0))
    add_field(archive, form[LAMBDA_BODY])
    add_source(archive, FALSE if in_library else form[LAMBDA_SOURCE])
    add_source(archive, TRUE if in_library else form[LAMBDA_SCOPE])
    add_field(archive, form[LAMBDA_ITSELF])
    add_source(archive, FALSE if form[LAMBDA_CODE] == FALSE else slots(code_at(entry_of(form[LAMBDA_CODE])))[CODE_ORIGIN])
    add_source(archive, form[LAMBDA_POSITION])
    add_fields(archive, form[LAMBDA_PARAMETERS])

cdef void add_closure(Archive* archive, Value closure) noexcept nogil:
    cdef Value rest = lambda_of(closure)[LAMBDA_CAPTURED]
    cdef int64_t slot
    add_field(archive, object_at(lambda_of(closure)))
    for slot in range(CLOSURE_SLOTS, size_of(closure_cells(closure))):
        add_field(archive, car(archive.vm, rest))
        add_field(archive, closure_cells(closure)[slot])
        rest = cdr(archive.vm, rest)
    if archive.purpose == DESCRIBING:
        add_field(archive, library_entry(archive.vm, names.amendments, closure))

cdef int add_primitive(Archive* archive, Value primitive) noexcept nogil:
    """Returns its tag."""
    cdef Value* data = data_of(primitive)
    cdef int64_t index
    cdef int tag = SAVED_CONTINUATION
    while tag < SAVED_STRUCTURE and layouts[tag].info != primitive_of(primitive):
        tag += 1
    if tag == SAVED_STRUCTURE:
        cannot_save(archive, primitive)
    if tag == SAVED_CONTINUATION:
        add_frame_field(archive, data[0], integer_of(data[1]))
        for index in range(SAVED_WINDS, SAVED_REGISTERS):
            add_field(archive, data[index])
        add_field(archive, boolean(data[SAVED_BARRIER] != 0))
        return tag
    add_field(archive, name_of(primitive))
    if tag == SAVED_CLAUSES:
        add_fields(archive, data[0])
        return tag
    add_field(archive, data[0])
    if tag == SAVED_PARAMETER:
        add_field(archive, data[PARAMETER_CONVERTER])
    elif tag == SAVED_ACCESSOR or tag == SAVED_MODIFIER:
        add_field(archive, data[OWN_SLOT] - fixnum(RECORD_FIELDS))
    for index in range(length_of(data[OWN_SLOT]) if tag == SAVED_CONSTRUCTOR else 0):
        add_field(archive, items(data[OWN_SLOT])[index] - fixnum(RECORD_FIELDS))
    return tag

cdef void add_slots(Archive* archive, Value value, const char* letters) noexcept nogil:
    cdef Kind kind = kind_of(value)
    cdef int64_t slot, end = size_of(cells(value))
    for slot in range(ITEMS if is_long_kind(kind) else 1, end):
        if kind == CONDITION and slot == CONDITION_CAUSE:
            add_field(archive, FALSE)
        elif letters[0] in b"pw" or kind == CONDITION and slot == CONDITION_PLACE:
            add_source(archive, load(archive.vm, cells(value), slot))
        else:
            add_field(archive, load(archive.vm, cells(value), slot))
        letters += letters[0] != 0
    # Another base's version of the record's type may have further fields.
    slot = number_in_base(archive.base, cells(value)[RECORD_OF]) if kind == RECORD and archive.purpose == REBASING else 0
    for _ in range(end, RECORD_FIELDS + field_count(archive.base.objects[slot - 1]) if slot else 0):
        add_field(archive, FALSE)

cdef int add_object(Archive* archive, Value value) noexcept nogil:
    """Returns its tag."""
    cdef Machine* vm = archive.vm
    cdef Value* cell = cells(value)
    cdef Kind kind = kind_of(value)
    cdef int tag = tag_of_kind[<int>kind]
    if kind == PRIMITIVE:
        return add_primitive(archive, value)
    if tag >= SAVED_TUPLE:
        return add_python_object(archive, value, tag)
    if layouts[tag].is_literal:
        add_slots(archive, value, layouts[tag].fixed)
    elif has_trait(kind, PROLOG_STATE):
        add_logic_object(archive, value)
    elif kind == CLOSURE:
        add_closure(archive, value)
    elif kind == LAMBDA_FORM:
        add_lambda(archive, cell)
    elif kind == VARIABLE:
        add_field(archive, cell[VARIABLE_NAME])
        add_field(archive, cell[VARIABLE_FLAGS])
    elif kind == SCOPE:
        add_field(archive, cell[SCOPE_PARENT])
        add_pairs(archive, cell[SCOPE_BINDINGS])
    elif kind == TABLE:
        add_table(archive, value)
        return tag
    elif kind == RECORD_TYPE:
        add_field(archive, cell[TYPE_NAME])
        add_source(archive, cell[TYPE_NUMBER])
        add_fields(archive, vector_to_list(vm, cell[TYPE_FIELDS]))
    else:
        cannot_save(archive, value)
    return tag + is_transcribed(value)

cdef inline bint is_unsavable(Value value) noexcept nogil:
    if is_host(value):
        return not is_subenvironment(value) and not is_similar_value(value)
    return is_instance(value, &host_info) and data_of(value)[IS_GRANTED] != TRUE

cdef void cannot_save(Archive* archive, Value value) noexcept nogil:
    cdef Symbol* name = symbol_of(archive.binding)
    start_message(archive.vm, FALSE, "cannot save ")
    if spells(name.name, name.length, "%suspension") or spells(name.name, name.length, "%questions"):
        put_ascii(archive.vm, "the suspended computation")
    elif spells(name.name, name.length, "%choices") or spells(name.name, name.length, "%exhausted"):
        put_ascii(archive.vm, "the pending choices")
    else:
        put_value(archive.vm, archive.binding, DISPLAY)
    put_ascii(archive.vm, ": it holds a Python function that was not granted by name:" if is_procedure(value)
              else ": it holds a Python object:")
    raise_message(archive.vm, PLAIN_ERROR, list1(archive.vm, value))

cdef void write_object(Archive* archive, Value value, int64_t detail) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t index, first = vm.work.count
    cdef uint8_t bits[8]
    if has_kind(value, STRING) or has_kind(value, BYTEVECTOR):
        charge(vm, length_of(value))
    if detail > 0:
        add_saved_frame(archive, value, detail)
        write_fields(archive, SAVED_FRAME, first)
    elif archive.purpose == REBASING and is_hidden(value):
        write_hidden_name(archive, value)
    elif is_symbol(value):
        write_name(archive, SAVED_LIBRARY_SYMBOL if symbol_of(value).is_twin else SAVED_SYMBOL, value)
    elif detail != BY_VALUE and map_get(&standard_names, value):
        write_name(archive, SAVED_STANDARD, map_get(&standard_names, value))
    elif is_pair(value):    # the commonest, which need pass none of the tests below
        write_fields(archive, add_object(archive, value), first)
    elif detail != BY_VALUE and shared_name(value) != NULL:
        write_bytes(archive, SAVED_SHARED, shared_name(value), strlen(shared_name(value)))
    elif is_text(value) or has_kind(value, BYTES):
        write_python_text(archive, value)
    elif is_rope(value) and archive.purpose == DESCRIBING:
        describe_rope(archive, value)
    elif map_get(&archive.owners, value):
        write_store(archive, value)
    elif is_unsavable(value) and archive.purpose == DESCRIBING:
        value = value if is_host(value) else data_of(value)[HOST_FUNCTION]
        write_bytes(archive, SAVED_INTEGER, &value, sizeof(Value))
    elif is_unsavable(value):
        cannot_save(archive, value)
    elif is_host(value):
        in_python(vm, save_in_python, &value, SAVED_SIMILAR if is_similar_value(value) else SAVED_ENVIRONMENT)
    elif is_instance(value, &host_info) or is_instance(value, &missing_grant_info):
        write_name(archive, SAVED_GRANT, name_of(value))
        in_python(vm, save_in_python, &value, SAVED_GRANT)
    elif has_kind(value, STRING):
        write_text(archive, SAVED_STRING, chars_of(vm, value), length_of(value))
    elif has_kind(value, BYTEVECTOR) or has_kind(value, BIGNUM):
        write_bytes(archive, SAVED_INTEGER if has_kind(value, BIGNUM) else SAVED_BYTEVECTOR,
                    raw_bytes(vm, value, 0, length_of(value)), length_of(value))
    elif is_float(value):
        for index in range(8):
            bits[index] = slots(value)[1] >> 8 * index & 0xFF
        write_bytes(archive, SAVED_FLOAT, bits, 8)
    else:
        write_fields(archive, add_object(archive, value), first)


cdef inline int64_t start_root(Archive* archive, Value name) noexcept nogil:
    """Numbers an entry that nothing refers to. Returns where its fields will start."""
    archive.binding = name
    push(archive.vm, &archive.objects, 0)
    push(archive.vm, &archive.details, 0)
    return archive.vm.work.count

cdef void finish_root(Archive* archive, int tag, int64_t first) noexcept nogil:
    """Writes it, and all that it is the first to reach."""
    write_fields(archive, tag, first)
    archive.written += 1
    while archive.written < archive.objects.count:
        write_object(archive, archive.objects.data[archive.written], archive.details.data[archive.written])
        if archive.details.data[archive.written] > 0:
            archive.objects.data[archive.written] = 0   # no base offers a frame
        archive.written += 1


cdef void sort_names(Machine* vm, int64_t first) noexcept nogil:
    """Turns the bindings on `vm.work` into their names, in order."""
    cdef int64_t index
    for index in range(first, vm.work.count):
        vm.work.data[index] = slots(vm.work.data[index])[BINDING_NAME]
    if vm.work.count > first:
        qsort(vm.work.data + first, vm.work.count - first, sizeof(Value), by_name)

cdef void name_standard_objects(Machine* vm, Value bindings) noexcept nogil:
    cdef int64_t index
    cdef Value name, value, known
    push_leaves(vm, bindings)
    sort_names(vm, 0)
    for index in range(vm.work.count):
        name = vm.work.data[index]
        value = standard_value(symbol_of(name).global_id)
        known = map_get(&standard_names, value)
        if is_pointer(value) and not is_number(value) and (not known or symbol_of(known).name[0] == c'%'):
            map_put(vm, &standard_names, value, name)
            if not known and (has_kind(value, TABLE) or first_mutable(kind_of(value))):
                push(vm, &standard_state, value)
    vm.work.count = 0
