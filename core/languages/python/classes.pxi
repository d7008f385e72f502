# Making classes and instances, and looking along a class's order of resolution.

cdef enum:
    NO_SLOT = 0xFFFF

cdef Value object_getattribute, object_setattr, object_new, object_init, exception_new, exception_init, type_call


cdef inline Value class_name(Machine* vm, Value owner) noexcept nogil:
    return load(vm, slots(owner), CLASS_NAME)

cdef inline bint is_subclass(Machine* vm, Value owner, Value base) noexcept nogil:
    cdef Value order = slots(owner)[CLASS_MRO]
    cdef int64_t index
    vm.fuel -= length_of(order) >> 3
    for index in range(length_of(order)):
        if items(order)[index] == base:
            return True
    return False

cdef inline bint is_instance_of(Machine* vm, Value value, Known number) noexcept nogil:
    return is_subclass(vm, class_of(vm, value), known[<int>number])

cdef Value look_along(Machine* vm, Value order, int64_t start, Value name) noexcept nogil:
    """Returns the first member with that name in a tuple of classes, from `start` on, or ABSENT."""
    cdef Value found = ABSENT
    while found == ABSENT and start < length_of(order):
        found, start = get_name(vm, slots(items(order)[start])[CLASS_DICT], name), start + 1
        vm.fuel -= 2
    return found

cdef inline Value look_up(Machine* vm, Value owner, Value name) noexcept nogil:
    return look_along(vm, slots(owner)[CLASS_MRO], 0, name)

cdef int64_t index_of_name(Machine* vm, Value* names, int64_t count, Value name) noexcept nogil:
    """Returns where the text is among some values, or -1."""
    cdef int64_t index
    vm.fuel -= count >> 1
    for index in range(count):
        if is_text(names[index]) and texts_equal(vm, names[index], name):
            return index
    return -1

cdef bint is_data_descriptor(Machine* vm, Value found) noexcept nogil:
    if not has_kind(found, INSTANCE):
        return False
    cdef Value owner = instance_class(vm, found)
    return (owner == known[<int>PROPERTY_CLASS] or owner == known[<int>MEMBER_CLASS]
            or look_up(vm, owner, literal(vm, "__set__")) != ABSENT
            or look_up(vm, owner, literal(vm, "__delete__")) != ABSENT)

cdef inline bint is_descriptor(Machine* vm, Value found) noexcept nogil:
    if not has_kind(found, INSTANCE):
        return False
    cdef Value owner = instance_class(vm, found)
    return class_is(owner, IS_BUILT_IN) or look_up(vm, owner, literal(vm, "__get__")) != ABSENT

cdef inline bint binds_as_method(Value found) noexcept nogil:
    return is_ordinary_function(found) or is_native(found) and native_of(found).binds

cdef inline bint has_own_lookup(Value owner) noexcept nogil:
    """Says whether the class's instances find attributes in more places than an ordinary object does."""
    return (class_is(owner, IS_METACLASS) or owner == known[<int>MODULE_CLASS] or owner == known[<int>SUPER_CLASS]
            or owner == known[<int>FUNCTION_CLASS])

cdef inline CachedAttribute* use_line(Machine* vm, CachedAttribute* line) noexcept nogil:
    if not line.owner:
        push(vm, &vm.cached_lines, <Value>line)
    return line

cdef CachedAttribute* claim_line(Machine* vm, Value owner, Value name, Value found) noexcept nogil:
    cdef CachedAttribute* line
    if vm.attributes == no_attributes:
        line = <CachedAttribute*>calloc(ATTRIBUTE_CACHE, sizeof(CachedAttribute))
        if line == NULL:
            throw(vm, OUT_OF_MEMORY)
        vm.attributes = line
    line = cache_line(vm, owner, name)
    if line.owner:
        use_line(vm, spare_line(vm, line))[0] = line[0]
    use_line(vm, line)
    line[0] = CachedAttribute(owner, name, found, NO_SLOT, NO_SLOT, NO_SLOT, 0, 0)
    return line

cdef CachedAttribute* fill_line(Machine* vm, Value owner, Value name) noexcept nogil:
    cdef Value layout = slots(owner)[CLASS_LAYOUT], found = look_up(vm, owner, name)
    cdef int64_t index = index_of_name(vm, items(layout), length_of(layout), name)
    cdef int64_t fixed = integer_of(slots(owner)[CLASS_FIXED])
    cdef bint built_in = class_is(owner, IS_BUILT_IN), is_own = not is_data_descriptor(vm, found)
    cdef bint reads = not has_own_lookup(owner) and (
        built_in or look_up(vm, owner, literal(vm, "__getattribute__")) == object_getattribute)
    cdef bint writes = built_in or look_up(vm, owner, literal(vm, "__setattr__")) == object_setattr
    cdef bint is_property = reads and not is_own and instance_class(vm, found) == known[<int>PROPERTY_CLASS]
    is_property = is_property and look_up(vm, owner, literal(vm, "__getattr__")) == ABSENT
    cdef CachedAttribute* line = claim_line(vm, owner, name, found)
    line.use = READS_DICT * reads | WRITES_DICT * writes if is_own else AS_PROPERTY * is_property
    if reads and index < 0 and found != ABSENT:
        line.use |= AS_METHOD if binds_as_method(found) else 0 if is_descriptor(vm, found) or not is_own else AS_CONSTANT
    if index >= 0:
        line.slot, line.digit = INSTANCE_FIELDS + index, 0 if index < fixed else index - fixed + 1 & LOOSE_FIELDS
        if class_of(vm, found) == known[<int>MEMBER_CLASS] if index < fixed else is_own:
            line.read_slot, line.write_slot = line.slot if reads else NO_SLOT, line.slot if writes else NO_SLOT
    return line

cdef inline CachedAttribute* line_for(Machine* vm, Value owner, Value name) noexcept nogil:
    """Returns what the class says of the name. It is good until the next call of this."""
    cdef CachedAttribute* line = either_line(vm, owner, name)
    return line if likely(line != NULL) else fill_line(vm, owner, name)

cdef inline Value class_member(Machine* vm, Value owner, const char* name) noexcept nogil:
    return line_for(vm, owner, literal(vm, name)).found

cdef inline Value special(Machine* vm, Value value, const char* name) noexcept nogil:
    """Returns a member of the value's class, such as `__len__`, unbound; or ABSENT."""
    return class_member(vm, class_of(vm, value), name)


cdef inline Value new_instance(Machine* vm, Value owner) noexcept nogil:
    cdef int64_t slot, count = length_of(slots(owner)[CLASS_LAYOUT])
    cdef Value* cell = new_object(vm, INSTANCE, INSTANCE_EXTRA + count)
    cell[INSTANCE_CLASS], cell[INSTANCE_EXTRA] = owner, 0
    vm.fuel -= count >> 2
    for slot in range(INSTANCE_FIELDS, INSTANCE_FIELDS + count):
        cell[slot] = ABSENT
    return object_at(cell)

cdef inline Value field_at(Machine* vm, Value instance, int64_t slot) noexcept nogil:
    return load(vm, slots(instance), slot) if slot < short_size(slots(instance)) else ABSENT

cdef inline Value fixed_field(Machine* vm, Value instance, Value name) noexcept nogil:
    """Returns one of an instance's `__slots__`, or ABSENT."""
    return field_at(vm, instance, line_for(vm, instance_class(vm, instance), name).slot)

cdef inline bint set_fixed_field(Machine* vm, Value instance, Value name, Value value) noexcept nogil:
    cdef CachedAttribute* line = line_for(vm, instance_class(vm, instance), name)
    if line.digit or line.slot >= short_size(slots(instance)):
        return False
    store(vm, slots(instance), line.slot, value)
    return True

cdef Value instance_dict(Machine* vm, Value instance) noexcept nogil:
    """Returns the dict of an instance, first moving its loose fields there if it has none."""
    cdef Value table, owner = instance_class(vm, instance), extra = load(vm, slots(instance), INSTANCE_EXTRA)
    if not is_fixnum(extra):
        return extra
    cdef int64_t place, index
    cdef Value layout = slots(owner)[CLASS_LAYOUT]
    table = new_dict(vm, 0)
    for place in range(LOOSE_FIELDS - 1, -1, -1):
        index = integer_of(extra) >> 4 * place & 15
        index = index + integer_of(slots(owner)[CLASS_FIXED]) - 1 if index else length_of(layout)
        if (index < length_of(layout) and is_text(items(layout)[index])
                and field_at(vm, instance, INSTANCE_FIELDS + index) != ABSENT):
            put_named(vm, table, items(layout)[index], field_at(vm, instance, INSTANCE_FIELDS + index))
            if not is_frozen(instance):
                store(vm, slots(instance), INSTANCE_FIELDS + index, ABSENT)
    if not is_frozen(instance):
        store(vm, slots(instance), INSTANCE_EXTRA, table)
    return table


cdef bint is_in_a_tail(Machine* vm, Value orders, Value starts, Value candidate) noexcept nogil:
    cdef int64_t which, index
    for which in range(length_of(orders)):
        charge(vm, length_of(items(orders)[which]))
        for index in range(integer_of(items(starts)[which]) + 1, length_of(items(orders)[which])):
            if items(items(orders)[which])[index] == candidate:
                return True
    return False

cdef Value linearise(Machine* vm, Value made, Value bases) noexcept nogil:
    """Returns the class's order of resolution, by the C3 algorithm."""
    cdef int64_t which, count = length_of(bases) + 1
    cdef Value orders = new_tuple(vm, count), starts = new_store(vm, count)
    cdef Value merged = list_holding(vm, &made, 1), chosen, head
    cdef bint remains = True
    for which in range(count):
        items(orders)[which] = slots(items(bases)[which])[CLASS_MRO] if which < count - 1 else bases
        items(starts)[which] = 0
    while remains:
        chosen, remains = ABSENT, False
        for which in range(count):
            if chosen == ABSENT and items(starts)[which] < slots(items(orders)[which])[LENGTH]:
                head, remains = items(items(orders)[which])[integer_of(items(starts)[which])], True
                chosen = ABSENT if count > 2 and is_in_a_tail(vm, orders, starts, head) else head
        if remains and chosen == ABSENT:
            raise_as(vm, TYPE_ERROR, "Cannot create a consistent method resolution order (MRO)")
        if remains:
            charge(vm, count)
            append_item(vm, merged, chosen)
        for which in range(count):
            if (items(starts)[which] < slots(items(orders)[which])[LENGTH]
                    and items(items(orders)[which])[integer_of(items(starts)[which])] == chosen):
                items(starts)[which] += ONE
    return tuple_of(vm, fresh_items(merged), array_size(vm, merged))

cdef void add_field_names(Machine* vm, Value layout, Value* names, int64_t count, int64_t most) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        charge(vm, 1)
        if (is_text(names[index]) and array_size(vm, layout) < most
                and index_of_name(vm, fresh_items(layout), array_size(vm, layout), names[index]) < 0):
            append_item(vm, layout, names[index])

cdef void lay_out_class(Machine* vm, Value* made, Value fixed_names, Value loose_names) noexcept nogil:
    cdef Value layout = new_list(vm, 0), bases = made[CLASS_BASES]
    cdef int64_t index, fixed
    cdef Value* base
    if made[CLASS_PAYLOAD] != fixnum(OBJECT_CLASS):
        append_item(vm, layout, NONE)
    for index in range(length_of(bases)):
        base = slots(items(bases)[index])
        add_field_names(vm, layout, items(base[CLASS_LAYOUT]), integer_of(base[CLASS_FIXED]), MAX_SLOTS)
    fixed = sequence_size(vm, fixed_names)
    add_field_names(vm, layout, sequence_items(vm, fixed_names, 0, fixed), fixed, MAX_SLOTS)
    fixed = array_size(vm, layout)
    if fixed > MAX_SLOTS - INSTANCE_FIELDS - LOOSE_FIELDS:
        pass_limit(vm, "a class has more than 3,982 slots")
    if made[CLASS_FLAGS] & fixnum(HAS_DICT):
        for index in range(length_of(bases)):
            base = slots(items(bases)[index])
            add_field_names(vm, layout, items(base[CLASS_LAYOUT]), length_of(base[CLASS_LAYOUT]), fixed + LOOSE_FIELDS)
        add_field_names(vm, layout, items(loose_names), length_of(loose_names), fixed + LOOSE_FIELDS)
    made[CLASS_LAYOUT], made[CLASS_FIXED] = tuple_of(vm, fresh_items(layout), array_size(vm, layout)), fixnum(fixed)

cdef Value build_class(Machine* vm, Value meta, Value name, Value bases, Value members, Value fixed_names,
                       Value loose_names, int flags) noexcept nogil:
    """`bases` and `loose_names` are tuples, and `fixed_names` is a list or a tuple. The class keeps the dict."""
    cdef Value* cell = new_object(vm, CLASS, CLASS_SUBCLASSES)
    cdef Value* base
    cdef int64_t index
    cell[CLASS_META], cell[CLASS_BASES], cell[CLASS_DICT], cell[CLASS_FLAGS] = meta, bases, members, fixnum(flags)
    cell[CLASS_NAME], cell[CLASS_QUALIFIED_NAME], cell[CLASS_HASH] = name, name, fixnum(text_hash(vm, name))
    cell[CLASS_PAYLOAD], cell[CLASS_SUBCLASSES] = fixnum(OBJECT_CLASS), empty_tuple
    for index in range(length_of(bases)):
        base = slots(items(bases)[index])
        cell[CLASS_FLAGS] |= base[CLASS_FLAGS] & fixnum(HAS_DICT | IS_EXCEPTION | IS_METACLASS)
        if base[CLASS_PAYLOAD] != fixnum(OBJECT_CLASS):
            if cell[CLASS_PAYLOAD] != fixnum(OBJECT_CLASS) and cell[CLASS_PAYLOAD] != base[CLASS_PAYLOAD]:
                raise_as(vm, TYPE_ERROR, "multiple bases have instance lay-out conflict")
            cell[CLASS_PAYLOAD] = base[CLASS_PAYLOAD]
    if (class_is(object_at(cell), IS_METACLASS) + class_is(object_at(cell), IS_EXCEPTION)
            + (cell[CLASS_PAYLOAD] != fixnum(OBJECT_CLASS))) > 1:
        raise_as(vm, TYPE_ERROR, "multiple bases have instance lay-out conflict")
    cell[CLASS_MRO] = linearise(vm, object_at(cell), bases)
    lay_out_class(vm, cell, fixed_names, loose_names)
    return object_at(cell)

cdef void add_member(Machine* vm, Value owner, Value name) noexcept nogil:
    cdef Value member = new_instance(vm, known[<int>MEMBER_CLASS])
    slots(member)[INSTANCE_FIELDS], slots(member)[INSTANCE_FIELDS + 1] = name, owner
    put_named(vm, slots(owner)[CLASS_DICT], name, member)

cdef void add_members(Machine* vm, Value owner) noexcept nogil:
    """Gives a known class a descriptor for each of the fixed fields that it does not inherit."""
    cdef Value layout = slots(owner)[CLASS_LAYOUT], bases = slots(owner)[CLASS_BASES]
    cdef int64_t index
    for index in range(length_of(slots(items(bases)[0])[CLASS_LAYOUT]) if length_of(bases) else 0, length_of(layout)):
        if is_text(items(layout)[index]):
            add_member(vm, owner, items(layout)[index])
