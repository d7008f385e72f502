# Loading. It trusts nothing: whatever the bytes, it raises an error or builds a heap that the machine can run.
#
# It goes over the entries several times: to make an empty object for each, to read and check their fields, to fill
# the objects, to compile, and to build what needs code or hashes. Nothing collects in between.

cdef Primitive missing_grant_info = Primitive(refuse_ungranted, 0, 1LL << 60, 0)

cdef Value refuse_ungranted(Machine* vm, Value* _, int64_t count) noexcept nogil:
    """Stands in for a host function that a restore did not grant. It raises an error, unless the name is granted by now."""
    cdef Value name = name_of(vm.callee), granted = global_value(vm, name)
    if is_instance(granted, &host_info) and data_of(granted)[IS_GRANTED] == TRUE and name_of(granted) == name:
        return call_instead(vm, granted, count)
    return fail_with(vm, "this host function was not granted again when the environment was restored", NIL)


cdef Value invalid(Archive* archive, const char* problem) noexcept nogil:
    start_message(archive.vm, FALSE, "the snapshot is invalid: ")
    put_ascii(archive.vm, problem)
    return raise_message(archive.vm, PLAIN_ERROR, NIL)

cdef inline void insist(Archive* archive, bint condition, const char* problem) noexcept nogil:
    if unlikely(not condition):
        invalid(archive, problem)

cdef uint64_t read_number(Archive* archive) noexcept nogil:
    cdef uint64_t number = 0
    cdef int shift = 0
    while True:
        insist(archive, archive.at < archive.size and shift < 64, "a number is cut short")
        number |= <uint64_t>(archive.data[archive.at] & 127) << shift
        archive.at, shift = archive.at + 1, shift + 7
        if archive.data[archive.at - 1] < 128:
            return number

cdef inline int tag_of_entry(Archive* archive, int64_t number) noexcept nogil:
    return archive.details.data[2 * number]

cdef inline Value fields_of_entry(Archive* archive, int64_t number) noexcept nogil:
    return archive.details.data[2 * number + 1]


cdef Value load_bytes(Archive* archive, int tag, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value made = make_long(vm, BYTEVECTOR, count), bits = 0
    cdef int index
    memcpy(items(made), archive.data + archive.at, count)
    archive.at += count
    if tag == SAVED_FLOAT:
        insist(archive, count == 8, "a float is not 8 bytes")
        for index in range(8):
            bits |= <uint64_t>(<uint8_t*>items(made))[index] << 8 * index
        return make1(vm, FLOAT, bits)
    if tag == SAVED_BYTES:
        return bytes_from_data(vm, <uint8_t*>items(made), count)
    return made if tag == SAVED_BYTEVECTOR else in_python(vm, load_in_python, &made, tag)

cdef Value load_text(Archive* archive, int tag, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value name
    cdef uint64_t code
    vm.text.count = 0
    reserve_text(vm, count)
    for _ in range(count):
        code = read_number(archive)
        insist(archive, code <= 0x10FFFF, "a character is out of range")
        put_char(vm, code)
    if tag == SAVED_STRING:
        return text_as_string(vm)
    if tag >= SAVED_TEXT:
        return loaded_text(vm, tag)
    name = intern(vm, vm.text.data, count)
    if tag == SAVED_GRANT:
        return in_python(vm, load_in_python, &name, tag)
    if tag == SAVED_SYMBOL:
        return name
    if is_module_global(name):
        in_python(vm, load_in_python, &name, SAVED_LIBRARY_SYMBOL)
    if twin_of(vm, name) == name or tag == SAVED_STANDARD and standard_value(symbol_of(name).twin.global_id) == UNBOUND:
        start_message(vm, FALSE, "the snapshot needs a name that this version's library lacks:")
        raise_message(vm, PLAIN_ERROR, list1(vm, name))
    return standard_value(symbol_of(name).twin.global_id) if tag == SAVED_STANDARD else twin_of(vm, name)

cdef Value empty_object(Archive* archive, int tag, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Layout* layout = layouts + tag
    cdef int64_t extra = count - strlen(layout.fixed), period = strlen(layout.repeated)
    cdef Value made
    insist(archive, extra == 0 or extra > 0 and period and extra % period == 0, "an entry has the wrong number of fields")
    if not is_object_tag(tag):
        return make1(vm, NOTE, NIL)
    if is_store_tag(tag):
        return FALSE    # until its length has been read
    if tag == SAVED_TUPLE:
        return new_tuple(vm, count)
    if layout.kind == PRIMITIVE:
        return make_primitive(vm, layout.info, FALSE, SAVED_BARRIER + 1 if tag == SAVED_CONTINUATION else 2)
    if has_trait(layout.kind, PROLOG_STATE):
        return empty_logic_object(archive, layout.kind, count)
    if layout.kind == TABLE:
        return make_table(vm, False)
    if is_long_kind(layout.kind):
        made = make_long(vm, layout.kind, count)
    else:
        count = (CLOSURE_ENTRY + extra // 2 if tag == SAVED_CLOSURE else LAMBDA_CODE if tag == SAVED_LAMBDA
                 else VARIABLE_REGISTER if tag == SAVED_VARIABLE else TYPE_NUMBER if tag == SAVED_RECORD_TYPE
                 else SCOPE_BINDINGS if tag == SAVED_SCOPE else ROPE_HASH if tag == SAVED_ROPE else count)
        insist(archive, count <= MAX_SLOTS + (tag != SAVED_STRUCTURE), "an object is too large")
        insist(archive, tag != SAVED_LOGIC_VAR or count in (1, ATTRIBUTED_SLOTS), "a variable is malformed")
        made = value_at(new_object(vm, layout.kind, count))
    return transcribed(made) if tag == SAVED_MACRO_PAIR or tag == SAVED_MACRO_VECTOR else made

cdef inline Value only_closure(Value form, Value otherwise) noexcept nogil:
    """Returns the one closure that a compiled lambda with no free variables evaluates to, or else `otherwise`."""
    return slots(form)[LAMBDA_CODE] if is_compiled(form) and slots(form)[LAMBDA_CAPTURED] == NIL else otherwise

cdef void read_entry(Archive* archive) noexcept nogil:
    """
    Reads an entry and makes its empty object. Its fields stay as they are stored, since they may refer to later entries.
    """
    cdef Machine* vm = archive.vm
    cdef int64_t start = archive.at
    cdef uint64_t tag = read_number(archive)
    cdef uint64_t index, count = read_number(archive)
    cdef Value made, fields = FALSE
    insist(archive, tag < SAVED_TAGS, "an entry has an unknown tag")
    insist(archive, count <= <uint64_t>(archive.size - archive.at), "an entry is cut short")
    if SAVED_HASHES <= tag <= SAVED_IDENTITIES and start < archive.content_size:
        archive.content_size, archive.content_count = start, archive.objects.count
    archive.has_identities |= tag == SAVED_IDENTITIES
    if tag >= SAVED_BYTES:
        need_python_library(archive)
    if not holds_fields(tag):
        made = load_bytes(archive, tag, count) if holds_bytes(tag) else load_text(archive, tag, count)
    else:
        made, fields = empty_object(archive, tag, count), make_long(vm, VECTOR, count)
        for index in range(count):
            items(fields)[index] = read_number(archive)
        if tag == SAVED_CLOSURE and count == 1 and items(fields)[0] & 3 == BASE_FIELD:
            made = only_closure(field_value(archive, items(fields)[0], c'l'), made)
        elif is_store_tag(tag):
            made = empty_store_for(archive, tag, items(fields))
    push(vm, &archive.objects, made)
    push(vm, &archive.details, tag)
    push(vm, &archive.details, fields)

cdef Value inherited_object(Archive* archive, int64_t number) noexcept nogil:
    """Returns the object of an entry in the base or in an earlier body of the chain, or 0 if there is none."""
    cdef int64_t middle, low = 0, high = archive.starts.count
    if number < archive.base.count:
        return archive.base.objects[number]
    number -= archive.base.count
    if high == 0:
        return 0
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if archive.starts.data[middle] <= number else (low, middle)
    cdef Value objects = loaded_objects(archive.vm, low)
    number -= archive.starts.data[low]
    return items(objects)[number] if number < length_of(objects) else 0

cdef Value field_value(Archive* archive, uint64_t field, char kind) noexcept nogil:
    cdef uint64_t number = field >> 2
    cdef Value value = 0
    if field & 3 == SMALL_INTEGER_FIELD:
        value = fixnum(number >> 1 ^ -(number & 1))
    elif field & 3 == CONSTANT_FIELD:
        insist(archive, number <= FIRST_CHARACTER + 0x10FFFF, "a constant is unknown")
        value = saved_constants[number] if number < FIRST_CHARACTER else character(number - FIRST_CHARACTER)
    else:
        if field & 3 == BASE_FIELD:
            value = inherited_object(archive, number)
        elif field & 3 == ENTRY_FIELD and number < <uint64_t>archive.objects.count:
            if is_object_tag(tag_of_entry(archive, number)) or tag_of_entry(archive, number) == SAVED_FRAME:
                value = archive.objects.data[number]
        insist(archive, value != 0, "a field refers to no entry")
    insist(archive, fits_field(value, kind), "a field holds the wrong kind of value")
    return value

cdef void resolve_fields(Archive* archive, Layout* layout, Value fields) noexcept nogil:
    cdef const char* kinds = layout.fixed
    cdef int64_t index
    charge(archive.vm, length_of(fields))
    for index in range(length_of(fields)):
        kinds = kinds if kinds[0] else layout.repeated
        items(fields)[index], kinds = field_value(archive, items(fields)[index], kinds[0]), kinds + 1


cdef Value pairs_from(Machine* vm, Value* fields, int64_t count) noexcept nogil:
    cdef Value made = NIL
    while count:
        count -= 2
        made = cons(vm, cons(vm, fields[count], fields[count + 1]), made)
    return made

cdef void fill_primitive(Machine* vm, int tag, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef Value* data = data_of(made)
    cdef int64_t index
    if tag == SAVED_CONTINUATION:
        copy_words(data + SAVED_WINDS, fields + 1, SAVED_REGISTERS - SAVED_WINDS)
        data[SAVED_BARRIER] = -ONE if fields[count - 1] == TRUE else 0
        return
    slots(made)[PRIMITIVE_NAME], data[1] = fields[0], fields[2] if tag == SAVED_PARAMETER else FALSE
    data[0] = list_of(vm, fields + 1, count - 1, NIL) if tag == SAVED_CLAUSES else fields[1]
    for index in range(2, count if tag >= SAVED_CONSTRUCTOR else 0):
        data[OWN_SLOT] = fields[index] = fields[index] + fixnum(RECORD_FIELDS)
    if tag == SAVED_CONSTRUCTOR:
        data[OWN_SLOT] = long_from_list(vm, VECTOR, list_of(vm, fields + 2, count - 2, NIL))

cdef void fill_object(Machine* vm, int tag, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef Value* cell = cells(made)
    if layouts[tag].is_literal:
        copy_words(cell + size_of(cell) - count, fields, count)
        if tag == SAVED_LOGIC_VAR:
            restore_stamps(made)
    elif layouts[tag].kind == PRIMITIVE:
        fill_primitive(vm, tag, made, fields, count)
    elif tag == SAVED_RECORD_TYPE:
        cell[TYPE_NAME], cell[TYPE_NUMBER] = fields[0], fields[1]
        cell[TYPE_FIELDS] = long_from_list(vm, VECTOR, list_of(vm, fields + 2, count - 2, NIL))
    elif tag == SAVED_TABLE:
        cell[TABLE_BY_IDENTITY], cell[TABLE_CUSTOM] = fields[0], FALSE if fields[1] == TRUE else fields[1]
        if fields[1] == TRUE:
            transcribed(made)
    elif tag == SAVED_BINDING:
        note_rebinding(vm, fields[0])   # before compiling, since inlined calls have a limit that others have not
    elif tag == SAVED_SCOPE:
        cell[SCOPE_PARENT], cell[SCOPE_BINDINGS] = fields[0], pairs_from(vm, fields + 1, count - 1)
    elif tag == SAVED_VARIABLE:
        cell[VARIABLE_NAME], cell[VARIABLE_FLAGS] = fields[0], fields[1] & ~fixnum(UNREADY)
        cell[VARIABLE_USES], cell[VARIABLE_OWNER], cell[VARIABLE_REGISTER] = 0, TRUE, 0
    elif tag == SAVED_LAMBDA:
        cell[LAMBDA_NAME], cell[LAMBDA_ARITY] = fields[0], fixnum(~(count - 9) if fields[1] == TRUE else count - 8)
        cell[LAMBDA_BODY], cell[LAMBDA_SOURCE], cell[LAMBDA_SCOPE] = fields[2], fields[3], fields[4]
        cell[LAMBDA_ITSELF], cell[LAMBDA_PARAMETERS] = fields[5], list_of(vm, fields + 8, count - 8, NIL)
        cell[LAMBDA_POSITION], cell[LAMBDA_CAPTURED], cell[LAMBDA_CODE] = fields[7], NIL, FALSE

cdef void fill_closure(Archive* archive, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef Value closure = slots(fields[0])[LAMBDA_CODE]
    insist(archive, closure != FALSE, "a closure is made of a loop")
    closure = close_over(archive.vm, closure, pairs_from(archive.vm, fields + 1, count - 1))
    insist(archive, size_of(cells(closure)) <= size_of(cells(made)), "a closure lacks a variable")
    copy_words(cells(made) + 1, cells(closure) + 1, size_of(cells(closure)) - 1)
    cells(made)[0] = make_header(CLOSURE, size_of(cells(closure)))

cdef void apply_change(Archive* archive, Value owner, int64_t index, Value value) noexcept nogil:
    cdef int64_t first = first_mutable(kind_of(owner)) if is_pointer(owner) else 0
    insist(archive, first and index >= 0, "a change is to something that cannot change")
    value = FIRST_STAMP if value == UNBOUND and has_kind(owner, LOGIC_VAR) else value
    insist(archive, value != UNBOUND or has_kind(owner, BOX), "a change has no value")
    if is_raw(cells(owner)[0]):
        insist(archive, index < length_of(owner), "a change is out of range")
        assign_item(archive.vm, owner, index, value)
    else:
        insist(archive, first + index < size_of(cells(owner)), "a change is out of range")
        insist(archive, not has_kind(owner, ALIAS) or fits_field(value, c'Y'), "a change holds the wrong kind of value")
        store(archive.vm, cells(owner), first + index, value)

cdef void restore_binding(Archive* archive, Value* fields, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value* cell
    insist(archive, count <= 1 + 2 * HISTORY, "a history is too long")
    # The library's own grants, such as its output, simply lapse.
    if symbol_of(fields[0]).is_twin and is_instance(fields[1], &missing_grant_info):
        return
    own_binding(vm, fields[0], global_id(vm, fields[0]))
    cell = new_object(vm, BINDING, KEY + count)
    cell[KEY] = fixnum(global_id(vm, fields[0]))
    copy_words(cell + BINDING_NAME, fields, count)
    put_binding(vm, object_at(cell))


cdef enum:
    RESOLVING
    FILLING
    CHECKING
    COMPILING
    CLOSING
    FRAMING
    REMOVING
    CHANGING
    HASHING
    PASSES

cdef void load_entry(Archive* archive, int stage, int tag, Value made, Value saved) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value* fields = items(saved)
    cdef int64_t index, count = length_of(saved)
    if stage == RESOLVING:
        resolve_fields(archive, layouts + tag, saved)
    elif has_trait(layouts[tag].kind, PROLOG_STATE):
        load_logic_entry(archive, stage, tag, made, fields, count)
    elif stage == CHANGING and tag == SAVED_RELATION_CHANGE:
        change_relation(archive, fields[0], fields[1], fields + 2, count - 2)
    elif stage == FILLING and tag == SAVED_HASHES:
        note_saved_hashes(archive, fields, count)
    elif stage == FILLING and tag == SAVED_BINDING and fields[0] == names.python:
        set_language(archive, fields[1] == TRUE)
    elif tag >= SAVED_TUPLE and not has_trait(layouts[tag].kind, FORM):
        load_python_entry(archive, stage, tag, made, fields, count)
    elif stage == FILLING:
        fill_object(vm, tag, made, fields, count)
    elif stage == CHECKING:
        check_object(archive, tag, made, fields, count)
        if tag == SAVED_CLOSURE and count == 1 and not is_compiled(fields[0]) and not has_flag(fields[0], COMMITTED):
            slots(fields[0])[LAMBDA_CAPTURED] = made    # so that it stays `eq?` to what its lambda evaluates to
    elif stage == COMPILING and tag == SAVED_LAMBDA and is_outermost(archive, made):
        check_outermost(archive, made)
        vm.registers.origin = fields[6]
        compile_procedure(vm, made, slots(made)[LAMBDA_ITSELF])
        vm.registers.origin = FALSE
    elif stage == CLOSING and tag == SAVED_LAMBDA:
        check_mutable_variables(archive, made)
    elif stage == CLOSING and tag == SAVED_CLOSURE and not has_flag(made, COMMITTED):
        fill_closure(archive, made, fields, count)
    elif stage == FRAMING and tag == SAVED_FRAME:
        slots(made)[CONTENT] = rebuild_frame(archive, saved)
    elif stage == CHANGING and tag == SAVED_FRAME:
        link_below(items(slots(made)[CONTENT]) + FRAMES_BELOW, fields[FRAME_BELOW])
    elif stage == CHANGING and tag == SAVED_CONTINUATION:
        link_below(data_of(made), fields[0])
    elif stage == CHANGING and tag == SAVED_CHANGE:
        for index in range(1, count, 2):
            apply_change(archive, fields[0], integer_of(fields[index]), fields[index + 1])
    elif stage == REMOVING and tag == SAVED_TABLE_CHANGE:
        remove_saved_keys(archive, fields[0], fields + 1, count - 1)
    elif stage == HASHING and tag == SAVED_TABLE_CHANGE:
        put_saved_entries(archive, fields[0], fields + 1, count - 1)
    elif stage == HASHING and tag == SAVED_CHANGE:
        check_python_object(archive, fields[0])
    elif stage == HASHING and tag == SAVED_TABLE:
        put_saved_entries(archive, made, fields + 2, count - 2)
    elif stage == HASHING and tag == SAVED_IDENTITIES:
        restore_identities(archive, fields, count)
    elif stage == HASHING and tag == SAVED_BINDING:
        restore_binding(archive, fields, count)

cdef void load_body(Machine* vm, Archive* archive) noexcept nogil:
    """Makes the running turn's state that which the archive holds."""
    cdef int64_t number
    cdef int stage, tag
    archive.vm, archive.content_size, archive.content_count = vm, archive.size, UNLIMITED
    archive.spare_parts = SPARE_CLAUSE_PARTS
    while archive.at < archive.size:
        read_entry(archive)
    archive.content_count = min(archive.content_count, archive.objects.count)
    for stage in range(PASSES):
        for number in range(archive.objects.count):
            tag = tag_of_entry(archive, number)
            if holds_fields(tag) and (stage <= CHECKING or not layouts[tag].is_literal or tag == SAVED_INSTANCE):
                load_entry(archive, stage, tag, archive.objects.data[number], fields_of_entry(archive, number))
    forget_globals(vm)
    note_amendments(vm)

cdef void keep_offered_objects(Archive* archive) noexcept nogil:
    """
    Roots a vector of the loaded objects by number, with 0 for each that no difference may refer to, and gets ready for
    the next body of a chain.
    """
    cdef Machine* vm = archive.vm
    cdef Value objects = make_long(vm, VECTOR, archive.content_count)
    cdef int64_t number, index = archive.starts.count
    for number in range(archive.content_count):
        items(objects)[number] = archive.objects.data[number] if is_offered(archive, number) else 0
    push(vm, &archive.starts, archive.starts.data[index - 1] + length_of(loaded_objects(vm, index - 1)) if index else 0)
    vm.roots.exports = trie_put(vm, vm.roots.exports, make2(vm, EXPORT, fixnum(index), objects))
    archive.objects.count = archive.details.count = archive.at = archive.written = archive.has_identities = 0
    clear_map(&archive.numbers)
    clear_map(&archive.notes)

cdef inline Value loaded_objects(Machine* vm, int64_t index) noexcept nogil:
    """Returns the vector that `keep_offered_objects` made for a body."""
    return slots(trie_find(vm.roots.exports, index))[EXPORT_VALUE]

cdef inline bint is_offered(Archive* archive, int64_t number) noexcept nogil:
    """Says whether a difference may refer to the entry. It may not refer to a form that was never checked."""
    cdef int tag = tag_of_entry(archive, number)
    if has_trait(layouts[tag].kind, FORM):
        return map_get(&archive.numbers, archive.objects.data[number]) == CHECKED
    return is_object_tag(tag)
