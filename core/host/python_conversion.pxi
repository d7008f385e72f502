# Values between a guest's Python and the host's: the same types, with mutable ones copied. As in conversion.pxi, this runs
# with the GIL and no escape.

cdef enum:
    MAX_CROSSING_DEPTH = 1_000      # a level takes more of the C stack than one of Scheme's does


cdef inline int check_crossing_depth(int depth) except -1:
    if depth > MAX_CROSSING_DEPTH:
        raise face.ConversionError("a value contains itself, or is nested more than 1,000 deep")
    return 0

cdef object crossing():
    return import_between_forks("strobe.borrowed.crossing")

cdef list items_to_host(Turn turn, Value sequence, int depth):
    cdef int64_t index
    return [to_python(turn, sequence_item(turn.vm, sequence, index), depth)
            for index in range(sequence_size(turn.vm, sequence))]

cdef object keyed_to_host(Turn turn, Value table, int depth):
    """Converts a dict, a set or a frozen set."""
    cdef Machine* vm = turn.vm
    cdef int64_t at
    cdef list found = []
    for at in range(dict_used(vm, table) if has_kind(table, DICT) else 0):
        charge(vm, 1)
        if entry_part(vm, table, at, DICT_KEY) != ABSENT:
            found.append((to_python(turn, entry_part(vm, table, at, DICT_KEY), depth),
                          to_python(turn, entry_part(vm, table, at, DICT_VALUE), depth)))
    for at in range(0 if has_kind(table, DICT) else length_of(set_keys(vm, table))):
        charge(vm, 1)
        if is_member(item_at(vm, set_keys(vm, table), at)):
            found.append(to_python(turn, item_at(vm, set_keys(vm, table), at), depth))
    charge_collisions(turn, [each[0] for each in found] if has_kind(table, DICT) else found)
    try:
        made = dict(found) if has_kind(table, DICT) else set(found) if has_kind(table, SET) else frozenset(found)
    except RecursionError:
        raise face.ConversionError("two keys are nested too deeply for the host to compare") from None
    if len(made) != len(found):
        raise face.ConversionError("two keys that differ for the guest are the same for the host")
    return made

cdef int charge_collisions(Turn turn, list keys) except -1:
    """CPython cannot be stopped while it compares keys that were chosen to have one hash."""
    cdef list hashes
    try:
        hashes = sorted([hash(key) for key in keys if type(key) is not str])
    except TypeError as error:
        raise face.ConversionError(f"a key cannot be one for the host: {error}") from None
    cdef double count = sum([hashes[index - 1] == hashes[index] for index in range(1, len(hashes))])
    charge_estimate(turn.vm, 4.0 * count * count)
    return check_limits(turn.vm)

cdef object library_instance_to_host(Turn turn, Value instance, int depth):
    """Returns a decimal, a date or the like, or None if the instance is of no such class."""
    cdef Machine* vm = turn.vm
    cdef Value module, field, owner, order = slots(instance_class(vm, instance))[CLASS_MRO]
    for index in range(length_of(order) - 1):
        owner = items(order)[index]
        module = get_name(vm, slots(owner)[CLASS_DICT], literal(vm, "__module__"))
        if not is_frozen(owner) or not is_text(module) or integer_of(slots(owner)[CLASS_FIXED]) == 0:
            continue
        name = f"{host_text(module)}:{host_text(class_name(vm, owner))}"
        if name == "builtins:_ToolCall":
            raise face.ConversionError("the result of an asynchronous tool was used without `await`")
        if name in crossing().CROSSINGS:
            spend(turn, 64, depth)
            fields = {}
            for slot in crossing().CROSSINGS[name].slots:
                field = fixed_field(vm, instance, text_from_host(vm, slot))
                fields[slot] = None if field == ABSENT else to_python(turn, field, depth)
            try:
                return crossing().to_host(name, fields)
            except ValueError as error:
                raise face.ConversionError(str(error)) from None
    return None

cdef object guest_to_host(Turn turn, Value value, int depth):
    """Converts a value of one of Python's own kinds. What is not data becomes a handle."""
    cdef Machine* vm = turn.vm
    check_crossing_depth(depth)
    if value == ELLIPSIS or value == NOT_IMPLEMENTED:
        return Ellipsis if value == ELLIPSIS else NotImplemented
    cdef Kind kind = kind_of(value)
    if kind == LIST or kind == TUPLE:
        spend(turn, 4, depth)
        return items_to_host(turn, value, depth + 1) if kind == LIST else tuple(items_to_host(turn, value, depth + 1))
    if kind in (DICT, SET, FROZEN_SET):
        spend(turn, 16, depth)
        return keyed_to_host(turn, value, depth + 1)
    if kind == BYTES or kind == BYTE_ARRAY:
        size = text_bytes(value) if kind == BYTES else array_size(vm, value)
        spend(turn, size >> 3, depth)
        return host_bytes(value) if kind == BYTES else bytearray(raw_bytes(vm, array_store(vm, value), 0, size)[:size])
    if kind == RANGE or kind == SLICE:
        parts = [to_python(turn, slots(value)[slot], depth + 1) for slot in range(<int>RANGE_START, <int>RANGE_STEP + 1)]
        return range(*parts) if kind == RANGE else slice(*parts)
    if kind == INSTANCE and payload_of(vm, value) not in (value, ABSENT):
        return to_python(turn, payload_of(vm, value), depth + 1)
    made = library_instance_to_host(turn, value, depth + 1) if kind == INSTANCE else None
    spend(turn, 16, depth)
    return make_handle(turn, value) if made is None else made


cdef int64_t hash_in_guest(Turn turn, key, Value converted) except? -1:
    """Returns the hash that the guest will find for a key, though its class may be written in guest Python."""
    cdef int64_t bits = 0
    if quick_hash(turn.vm, converted, &bits):
        return bits
    if has_kind(converted, TUPLE):
        converted = tuple_of(turn.vm, items(converted), length_of(converted))
        for index, part in enumerate(key):
            items(converted)[index] = hash_as_integer(turn.vm, hash_in_guest(turn, part, items(converted)[index]))
        hash_of_tuple(turn.vm, converted, True, &bits, 0)
        return bits
    if type(key) is face.Symbol:
        return hash_in_guest(turn, key.name, text_from_host(turn.vm, key.name))
    if not crossing().has_guest_form(key):
        raise face.ConversionError(f"a {type(key).__name__} cannot be a key for the guest")
    found = crossing().hashed_as(key)
    return text_hash(turn.vm, text_from_host(turn.vm, found)) if isinstance(found, str) else found

cdef Value keyed_from_host(Turn turn, mapping, int depth) except -1:
    cdef Machine* vm = turn.vm
    cdef bint is_dict = isinstance(mapping, dict)
    cdef Value key, value
    cdef Value made = new_dict(vm, len(mapping)) if is_dict else new_set(vm, SET if isinstance(mapping, set) else FROZEN_SET)
    for item in mapping:
        key = guest_from_host(turn, item, depth)
        if is_dict:
            value = guest_from_host(turn, mapping[item], depth)
            add_entry(vm, made, dict_hash(hash_in_guest(turn, item, key)), key, value)
        elif not add_to_set(vm, made, key, hash_in_guest(turn, item, key)):
            raise face.ConversionError(f"a set that holds {item!r} and another member with its hash cannot cross")
    return made

cdef Value library_instance_from_host(Turn turn, str qualified_name, dict fields, int depth) except -1:
    cdef Machine* vm = turn.vm
    module, _, name = qualified_name.partition(":")
    cdef Value module_name = text_from_host(vm, module)
    load_module_step(vm, &module_name, 0)
    cdef Value made = new_instance(vm, python_value(global_id(vm, module_global(vm, module_name, text_from_host(vm, name)))))
    for slot, value in fields.items():
        set_fixed_field(vm, made, text_from_host(vm, slot), guest_from_host(turn, value, depth))
    return made

cdef Value guest_from_host(Turn turn, item, int depth) except -1:
    cdef Machine* vm = turn.vm
    cdef Value made, part
    check_crossing_depth(depth)
    spend(turn, 1, depth)
    if isinstance(item, str):
        return text_from_host(vm, item)
    if item is None or isinstance(item, (int, float, Handle)):
        return from_python(turn, item, depth)
    if isinstance(item, (list, tuple)):
        if not within_memory(vm, len(item)):
            raise limit_error(vm, OUT_OF_MEMORY)
        made = new_list(vm, 0)
        resize_list(vm, made, with_spare_room(len(item)))
        for each in item:
            append_item(vm, made, guest_from_host(turn, each, depth + 1))
        return made if isinstance(item, list) else tuple_of(vm, fresh_items(made), array_size(vm, made))
    if isinstance(item, (dict, set, frozenset)):
        if not within_memory(vm, DICT_ENTRY_WORDS * len(item)):
            raise limit_error(vm, OUT_OF_MEMORY)
        return keyed_from_host(turn, item, depth + 1)
    if isinstance(item, bytes):
        return bytes_from_host(vm, bytes(item))
    if isinstance(item, bytearray):
        part = bytes_from_python(vm, BYTEVECTOR, bytes(item))
        return make2(vm, BYTE_ARRAY, slots(part)[LENGTH], part)
    if type(item) is range or type(item) is slice:
        made = guest_from_host(turn, (item.start, item.stop, item.step), depth + 1)
        return make3(vm, RANGE if type(item) is range else SLICE, items(made)[0], items(made)[1], items(made)[2])
    if item is Ellipsis or item is NotImplemented:
        return ELLIPSIS if item is Ellipsis else NOT_IMPLEMENTED
    if is_a(item, "numpy", "generic") and item.dtype.kind in "biufc":
        return guest_from_host(turn, item.item(), depth)
    if callable(item):
        return host_procedure(vm, item, True)
    form = crossing().from_host(item) if type(item).__module__ in CROSSING_MODULES else None
    return hold_object(vm, item) if form is None else library_instance_from_host(turn, form[0], form[1], depth + 1)

cdef frozenset CROSSING_MODULES = frozenset(["builtins", "datetime", "decimal", "fractions", "strobe.values", "uuid",
                                             "zoneinfo"])


cdef Value translate_step(Machine* vm, Value* value, int to_guest) except -1:
    cdef Turn turn = <Turn>vm.turn
    turn.copied_words = 0
    item = to_python(turn, value[0], 0)
    return guest_from_host(turn, item, 0) if to_guest else from_python(turn, item, 0)

cdef Value translate_value(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Takes data between Python and Scheme's library, by way of the host's values."""
    charge(vm, 20)
    return in_python(vm, translate_step, args, variant(vm))

cdef Value library_text_step(Machine* vm, Value* module, int _) except -1:
    text = python_library().text_of(host_text(module[0]))
    return NONE if text is None else text_from_host(vm, text)

cdef Value get_library_text(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_library_text(module)` gives the source of a public module, or None."""
    cdef Value module = expect_kind(vm, args[0], TEXT)
    charge(vm, 50_000)
    return in_python(vm, library_text_step, &module, 0)

cdef void install_python_host(Machine* vm) noexcept:
    native_function(vm, "_to_scheme(value, /)", translate_value, False)
    native_function(vm, "_from_scheme(value, /)", translate_value, True)
    native_function(vm, "_library_text(module, /)", get_library_text, 0)
