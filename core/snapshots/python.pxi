# Python's objects in a snapshot. Most are saved slot by slot, so the loader checks all that compiled code relies on: in
# each new object, and again in each one that a difference changes.

cdef enum:
    MOST_DESCRIBED_CHARACTERS = 1 << 24


cdef void write_python_text(Archive* archive, Value text) noexcept nogil:
    cdef int64_t index
    charge(archive.vm, text_length(text))
    if not is_text(text):
        write_bytes(archive, SAVED_BYTES, narrow_data(text), text_length(text))
        return
    write_number(archive, SAVED_LIBRARY_TEXT if text_length(text) > 1 and is_library_text(text)
                 and archive.purpose != DESCRIBING else SAVED_TEXT)
    write_number(archive, text_length(text))
    for index in range(text_length(text)):
        write_number(archive, char_at(text, index))

cdef void describe_rope(Archive* archive, Value rope) noexcept nogil:
    """
    Writes it as the text that it is equal to, since how it was put together is no part of its value. Ropes that share their
    pieces could spell far more than memory holds, so past a bound they go by their pieces, and equal ones may then differ.
    """
    cdef TextSpan piece
    cdef int64_t index, at = 0, first = archive.vm.work.count
    archive.rope_characters += str_size(rope)
    if archive.rope_characters > MOST_DESCRIBED_CHARACTERS:
        write_fields(archive, add_object(archive, rope), first)
        return
    charge(archive.vm, str_size(rope))
    write_number(archive, SAVED_TEXT)
    write_number(archive, str_size(rope))
    while at < str_size(rope):
        piece = piece_from(archive.vm, rope, at)
        for index in range(piece.length):
            write_number(archive, span_char(&piece, index))
        at += piece.length

cdef void add_contents(Archive* archive, Value container) noexcept nogil:
    """Describes a container by what it holds, whatever room it has and whatever has been removed from it."""
    cdef Machine* vm = archive.vm
    cdef Value held = load(vm, slots(container), store_slot(container))
    cdef int64_t index
    if has_kind(container, DICT):
        for index in range(dict_used(vm, container)):
            if entry_part(vm, container, index, DICT_KEY) != ABSENT:
                add_field(archive, entry_part(vm, container, index, DICT_KEY))
                add_field(archive, entry_part(vm, container, index, DICT_VALUE))
    elif is_any_set(container):
        for index in range(length_of(held)):
            if is_member(item_at(vm, held, index)):
                add_field(archive, item_at(vm, held, index))
    else:
        for index in range(array_size(vm, container)):
            add_field(archive, indexed_item(vm, container, index))

cdef bint has_same_names(Machine* vm, Value layout, Value other, int64_t count) noexcept nogil:
    """Says whether two layouts begin with the same fields. `layout` must have so many."""
    cdef int64_t index
    cdef Value name
    for index in range(count):
        name = items(layout)[index]
        if index == length_of(other) or not (name == items(other)[index]
                                             or is_text(name) and index_of_name(vm, items(other) + index, 1, name) == 0):
            return False
    return True

cdef Value laid_out_for(Machine* vm, Value instance, Value successor) noexcept nogil:
    """Returns a copy of the instance, with its own class but with fields that suit the one which will replace that."""
    cdef Value* owner = slots(instance_class(vm, instance))
    cdef Value layout = slots(successor)[CLASS_LAYOUT]
    cdef int64_t slot, count = max(length_of(layout), length_of(owner[CLASS_LAYOUT]))
    cdef Value* cell = new_object(vm, INSTANCE, INSTANCE_EXTRA + count)
    for slot in range(1, INSTANCE_FIELDS + count):
        cell[slot] = field_at(vm, instance, slot)
    if class_is(successor, HAS_DICT) and not (
            owner[CLASS_FIXED] == slots(successor)[CLASS_FIXED]
            and has_same_names(vm, owner[CLASS_LAYOUT], layout, length_of(owner[CLASS_LAYOUT]))):
        instance_dict(vm, object_at(cell))
    return object_at(cell)

cdef int add_python_object(Archive* archive, Value value, int tag) noexcept nogil:
    """Returns its tag."""
    cdef Value frames
    cdef int64_t number = map_get(&archive.replaced, instance_class(archive.vm, value)) if tag == SAVED_INSTANCE else 0
    if number:
        value = laid_out_for(archive.vm, value, archive.base.objects[number - 1])
    if tag == SAVED_PAUSED_FRAME:
        frames = slots(value)[CONTENT]
        add_frame_field(archive, frames, length_of(frames) - FRAMES_WORDS - 1)
    elif tag == SAVED_ROPE:
        add_field(archive, slots(value)[ROPE_PREFIX])
        add_field(archive, slots(value)[ROPE_TAIL])
    elif is_container(value) and archive.ignores_layout:
        add_contents(archive, value)
    else:
        if is_container(value):
            note_stores(archive, value, NULL)
        add_slots(archive, value, layouts[tag].fixed)
    return tag


cdef inline void need_python_library(Archive* archive) noexcept nogil:
    if not archive.has_python:
        in_python(archive.vm, load_in_python, NULL, SAVED_LIBRARY_SYMBOL)
        archive.has_python = True

cdef void set_language(Archive* archive, bint is_python) noexcept nogil:
    if is_python:
        need_python_library(archive)
    archive.vm.roots.redefined = archive.vm.roots.redefined & ~(1ULL << IN_PYTHON) | <uint64_t>is_python << IN_PYTHON

cdef inline Value loaded_text(Machine* vm, int tag) noexcept nogil:
    """Returns the text that `vm.text` holds."""
    cdef Value text = finish_text(vm)
    if tag == SAVED_LIBRARY_TEXT and not is_frozen(text):
        slots(text)[0] |= TRANSCRIBED
    return text


cdef inline bint is_count(Value value, int64_t most) noexcept nogil:
    return is_fixnum(value) and 0 <= integer_of(value) <= most

cdef inline bint is_dict_or_none(Value value) noexcept nogil:
    return value == NONE or has_kind(value, DICT)

cdef bint is_tuple_of(Machine* vm, Value values, Kind kind, int64_t start) noexcept nogil:
    """Says whether the value is a tuple whose items, from `start` on, are of that kind."""
    cdef int64_t index
    if not has_kind(values, TUPLE):
        return False
    charge(vm, length_of(values))
    for index in range(start, length_of(values)):
        if not has_kind(items(values)[index], kind):
            return False
    return True

cdef bint is_sound_dict(Value* cell) noexcept nogil:
    cdef Value entries = cell[DICT_ENTRIES], index = cell[DICT_INDEX]
    return (has_kind(entries, VECTOR) and is_count(cell[DICT_USED], length_of(entries) // DICT_ENTRY_WORDS)
            and is_count(cell[DICT_COUNT], integer_of(cell[DICT_USED]))
            and (index == FALSE or has_kind(index, BYTEVECTOR) and length_of(index) >= 8 and length_of(index) % 8 == 0))

cdef bint is_sound_set(Value* cell) noexcept nogil:
    cdef int64_t size = length_of(cell[SET_KEYS]) if has_kind(cell[SET_KEYS], VECTOR) else -1
    return (is_count(cell[SET_FILL], size) and is_count(cell[SET_COUNT], integer_of(cell[SET_FILL]))
            and (cell[SET_NOTE] == FALSE or is_exact_integer(cell[SET_NOTE]))
            and (cell[SET_HASHES] == FALSE if size == 0 else size >= LEAST_SET_CELLS and size & size - 1 == 0
                 and has_kind(cell[SET_HASHES], BYTEVECTOR) and length_of(cell[SET_HASHES]) == 8 * size))

cdef bint are_open_classes(Machine* vm, Value classes) noexcept nogil:
    """Says whether the value is a tuple of classes that may be inherited from. Natives trust the instances of the others."""
    cdef int64_t index
    if not is_tuple_of(vm, classes, CLASS, 0) or length_of(classes) == 0:
        return False
    for index in range(length_of(classes)):
        if class_is(items(classes)[index], IS_FINAL):
            return False
    return True

cdef bint is_sound_class(Machine* vm, Value owner, Value* cell) noexcept nogil:
    cdef Value order = cell[CLASS_MRO], layout = cell[CLASS_LAYOUT], payload = cell[CLASS_PAYLOAD]
    cdef bint has_payload = payload != fixnum(OBJECT_CLASS)
    return (has_kind(cell[CLASS_META], CLASS) and class_is(cell[CLASS_META], IS_METACLASS)
            and are_open_classes(vm, cell[CLASS_BASES]) and are_open_classes(vm, order) and items(order)[0] == owner
            and items(order)[length_of(order) - 1] == known[<int>OBJECT_CLASS] and has_kind(cell[CLASS_DICT], DICT)
            and not cell[CLASS_FLAGS] & ~fixnum(HAS_DICT | IS_EXCEPTION | IS_METACLASS)
            and is_count(payload, FROZENSET_CLASS) and slots(known[integer_of(payload)])[CLASS_PAYLOAD] == payload
            and is_tuple_of(vm, layout, TEXT, has_payload) and length_of(layout) <= MAX_SLOTS - INSTANCE_FIELDS
            and is_count(cell[CLASS_FIXED], length_of(layout))
            and length_of(layout) - integer_of(cell[CLASS_FIXED]) <= LOOSE_FIELDS
            and (not has_payload or cell[CLASS_FIXED] > 0 and items(layout)[0] == NONE)
            and is_text(cell[CLASS_NAME]) and is_text(cell[CLASS_QUALIFIED_NAME])
            and is_tuple_of(vm, cell[CLASS_SUBCLASSES], CLASS, 0))

cdef bint is_sound_instance(Machine* vm, Value instance, Value* cell) noexcept nogil:
    cdef Value owner = cell[INSTANCE_CLASS]
    if not has_kind(owner, CLASS) or not (is_fixnum(cell[INSTANCE_EXTRA]) or has_kind(cell[INSTANCE_EXTRA], DICT)):
        return False
    cdef Value payload = field_at(vm, instance, INSTANCE_FIELDS), kind = slots(owner)[CLASS_PAYLOAD]
    if class_is(owner, IS_METACLASS) or size_of(slots(instance)) < INSTANCE_FIELDS + integer_of(slots(owner)[CLASS_FIXED]):
        return False
    if kind == fixnum(OBJECT_CLASS):    # of the final classes, only those with fields have values that are instances
        return not class_is(owner, IS_FINAL) or slots(owner)[CLASS_FIXED] > 0
    return (not class_is(owner, IS_FINAL) and owner != known[integer_of(kind)] and not has_kind(payload, INSTANCE)
            and not is_rope(payload) and class_of(vm, payload) == known[integer_of(kind)])

cdef bint is_sound_signature(Machine* vm, Value* cell) noexcept nogil:
    cdef int64_t flags = integer_of(cell[SIGNATURE_FLAGS])
    return (is_tuple_of(vm, cell[SIGNATURE_NAMES], TEXT, 0)
            and not flags & ~(TAKES_STAR | TAKES_STARS | YIELDS | IS_ASYNC | AS_BUILT_IN)
            and is_count(cell[SIGNATURE_POSITIONAL],
                         length_of(cell[SIGNATURE_NAMES]) - (flags & TAKES_STAR != 0) - (flags & TAKES_STARS != 0))
            and is_count(cell[SIGNATURE_POSITIONAL_ONLY], integer_of(cell[SIGNATURE_POSITIONAL]))
            and is_text(cell[SIGNATURE_NAME]) and is_text(cell[SIGNATURE_QUALIFIED_NAME]) and is_text(cell[SIGNATURE_MODULE])
            and (cell[SIGNATURE_DOC] == NONE or is_text(cell[SIGNATURE_DOC]))
            and are_fixnums(cell[SIGNATURE_START], cell[SIGNATURE_END]))

cdef bint is_sound(Machine* vm, Value value) noexcept nogil:
    """Says whether the object is as Python's compiled code expects."""
    cdef Kind kind = kind_of(value)
    cdef Value* cell = present_page(vm, value, 1) - 1      # which has all the slots that are checked
    if kind == LIST or kind == BYTE_ARRAY:
        return (has_kind(cell[ARRAY_STORE], VECTOR if kind == LIST else BYTEVECTOR)
                and is_count(cell[ARRAY_SIZE], length_of(cell[ARRAY_STORE])))
    if kind == ITERATOR:
        return (fixnum(LIST_ITERATOR_CLASS) <= cell[ITERATOR_CLASS] <= fixnum(OTHER_ITERATOR_CLASS)
                or fixnum(CHAIN_CLASS) <= cell[ITERATOR_CLASS] <= fixnum(REPLACEMENTS_CLASS))
    if kind == FUNCTION:
        return (has_kind(cell[FUNCTION_SIGNATURE], SIGNATURE) and has_kind(cell[FUNCTION_DEFAULTS], TUPLE)
                and is_dict_or_none(cell[FUNCTION_KEYWORD_DEFAULTS]) and is_dict_or_none(cell[FUNCTION_DICT])
                and is_dict_or_none(cell[FUNCTION_SPECIALS]))
    if kind == GENERATOR:
        return has_kind(cell[GENERATOR_SIGNATURE], SIGNATURE) and (
            cell[GENERATOR_STATE] == FALSE or has_kind(cell[GENERATOR_STATE], PAUSED_FRAME))
    return (is_sound_dict(cell) if kind == DICT else is_sound_set(cell) if is_any_set(value)
            else is_sound_class(vm, value, cell) if kind == CLASS else is_sound_instance(vm, value, cell) if kind == INSTANCE
            else is_sound_signature(vm, cell) if kind == SIGNATURE else kind != RANGE or cell[RANGE_STEP] != 0)

cdef void check_python_object(Archive* archive, Value value) noexcept nogil:
    if is_object(value) and tag_of_kind[<int>kind_of(value)] >= SAVED_TUPLE and not is_sound(archive.vm, value):
        start_message(archive.vm, FALSE, "the snapshot is invalid: ")
        put_ascii(archive.vm, kind_names[<int>kind_of(value)])
        put_ascii(archive.vm, " is malformed")
        raise_message(archive.vm, PLAIN_ERROR, NIL)

cdef void link_loaded_rope(Archive* archive, Value rope) noexcept nogil:
    """Checks and links a rope, after those of its prefixes that are still to be linked. Their lengths are 0."""
    cdef Machine* vm = archive.vm
    cdef int64_t first = vm.work.count
    while is_rope(rope) and str_size(rope) == 0:
        insist(archive, is_text(slots(rope)[ROPE_TAIL]) and text_length(slots(rope)[ROPE_TAIL]) > 0, "a text is malformed")
        slots(rope)[ROPE_LENGTH] = -ONE     # so that a circle ends the walk, and fails the check below
        push(vm, &vm.work, rope)
        rope = slots(rope)[ROPE_PREFIX]
    insist(archive, is_str(rope) and str_size(rope) > 0, "a text is malformed")
    while vm.work.count > first:
        link_rope(vm, pop(&vm.work))

cdef void load_python_entry(Archive* archive, int stage, int tag, Value made, Value* fields, int64_t count) noexcept nogil:
    if stage == FILLING and tag == SAVED_ROPE:
        memset(slots(made) + 1, 0, ROPE_HASH * sizeof(Value))
        slots(made)[ROPE_PREFIX], slots(made)[ROPE_TAIL] = fields[0], fields[1]
    elif stage == CHECKING and tag == SAVED_ROPE:
        link_loaded_rope(archive, made)
    elif stage == FILLING and is_store_tag(tag):
        fill_store(archive, tag, made, fields, count)
    elif stage == FILLING:
        fill_object(archive.vm, tag, made, fields, count)
    elif stage == (CLOSING if tag == SAVED_INSTANCE else CHECKING):     # an instance's check relies on its class's
        check_python_object(archive, made)
    elif stage == CHANGING and tag == SAVED_PAUSED_FRAME:
        insist(archive, fields[0] != NIL, "a generator has no frame")
        slots(made)[CONTENT] = slots(fields[0])[CONTENT]
    elif stage == HASHING and tag == SAVED_LOOKUP:
        fill_lookup(archive, made, fields, count)
