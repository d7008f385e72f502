# What a version has that its base has not: bindings, and changes to the base's objects. A whole snapshot is the
# difference from an empty environment.
#
# An object is the base's if it is at the same address, so no ancestry has to be known or trusted: a version that
# shares less with its base just has more to write. That includes a fork whose sealing has merged some of the base's
# segments, and so has copies of their objects. Shared parts of the tries are skipped unread.

cdef void push_unshared_leaves(Machine* vm, Value ours, Value theirs) noexcept nogil:
    """Adds to `vm.work` every leaf of `ours` that `theirs` lacks, and perhaps a few that it has."""
    cdef int index
    if ours == theirs:
        return
    if not is_branch(ours) or not is_branch(theirs):
        push_leaves(vm, ours)
        return
    for index in range(32):
        push_unshared_leaves(vm, child_or_nil(ours, 1U << index), child_or_nil(theirs, 1U << index))

cdef void push_differing_leaves(Machine* vm, Value ours, Value theirs) noexcept nogil:
    push_unshared_leaves(vm, ours, theirs)
    push_unshared_leaves(vm, theirs, ours)

cdef inline Value child_or_nil(Value branch, uint32_t bit) noexcept nogil:
    return slots(branch)[slot_for(branch, bit)] if bitmap_of(branch) & bit else NIL


cdef Value base_binding(Base* base, uint32_t identifier) noexcept nogil:
    cdef int layer
    for layer in range(base.layer, -1, -1):
        if trie_find(base.roots.layers[layer], identifier) != NIL:
            return trie_find(base.roots.layers[layer], identifier)
    return NIL

cdef bint holds_python_object(Archive* archive, Value value) noexcept nogil:
    """
    Says whether the value reaches anything that cannot be saved. If not, what it visited stays in `vm.seen`, for the next
    value of the same history.
    """
    cdef Machine* vm = archive.vm
    cdef int64_t slot, first = vm.work.count
    cdef bint found = False
    push(vm, &vm.work, value)
    while vm.work.count > first and not found:
        value = pop(&vm.work)
        found = is_unsavable(value)
        if not (is_pair(value) or is_closure(value) or is_object(value)) or is_raw(cells(value)[0]):
            continue
        if (map_get(&archive.numbers, value) or map_get(&archive.base.numbers, value) or map_get(&vm.seen, value)
                or is_instance(value, &host_info)):
            continue
        map_put(vm, &vm.seen, value, TRUE)
        for slot in range(1, CONDITION_CAUSE if has_kind(value, CONDITION) else size_of(cells(value))):
            push(vm, &vm.work, load(vm, cells(value), slot))
    vm.work.count = first
    if found:
        clear_map(&vm.seen)
    return found

cdef void write_binding(Archive* archive, Value name, Value binding) noexcept nogil:
    cdef int64_t slot, first = start_root(archive, name)
    cdef Value value
    add_field(archive, name)
    if binding == NIL:
        add_field(archive, standard_value(symbol_of(name).global_id))
        add_field(archive, 0)
    for slot in range(BINDING_VALUE, 0 if binding == NIL else size_of(slots(binding)), 2):
        value = slots(binding)[slot]
        # No program can read the library's history. And replacing a value must be enough to make a binding savable.
        if slot == BINDING_VALUE or not symbol_of(name).is_twin and not holds_python_object(archive, value):
            add_field(archive, value)
            add_field(archive, slots(binding)[slot + 1])
    clear_map(&archive.vm.seen)
    finish_root(archive, SAVED_BINDING, first)

cdef void write_bindings(Archive* archive) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t index
    cdef Value name, binding
    for index in range(LAYERS):
        push_differing_leaves(vm, vm.roots.layers[index], archive.base.roots.layers[index])
    sort_names(vm, 0)
    for index in range(vm.work.count):
        name = vm.work.data[index]
        if index and name == vm.work.data[index - 1]:
            continue
        binding = find_binding(vm, symbol_of(name).global_id)
        if binding != base_binding(archive.base, symbol_of(name).global_id):
            write_binding(archive, name, binding)
    vm.work.count = 0


cdef inline Value* page_in_base(Base* base, Value* original) noexcept nogil:
    cdef Value page = trie_find(base.roots.overlay, page_key(original))
    return original if page == NIL else slots(page) + PAGE_DATA

cdef bint is_shared(Archive* archive, Value value) noexcept nogil:
    """Says whether the object has an entry in the base and is not in a segment that only the base has."""
    cdef int64_t index
    for index in range(0, archive.unshared.count, 2):
        if archive.unshared.data[index] <= value < archive.unshared.data[index + 1]:
            return False
    return number_in_base(archive.base, value) != 0

cdef void write_page_change(Archive* archive, Value owner, int64_t first_slot) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value* cell = cells(owner)
    cdef Value* ours = page_at(vm, cell + first_slot).data
    cdef Value* theirs = page_in_base(archive.base, cell + first_slot)
    cdef Kind kind = kind_of(owner) if is_raw(cell[0]) else VECTOR
    cdef int64_t index, first, per_word = sizeof(Value) // item_width(kind)
    cdef int64_t words = min(size_of(cell) - first_slot, PAGE_SLOTS)
    if has_kind(owner, TABLE):
        write_table_change(archive, owner)
    elif has_kind(owner, RELATION):
        write_relation_change(archive, owner)   # even if its counts are the same, its rows need not be
    elif memcmp(ours, theirs, words * sizeof(Value)):
        first = start_root(archive, archive.binding)
        add_field(archive, owner)
        for index in range(words * per_word):
            if unpack_item(kind, ours, index) != unpack_item(kind, theirs, index):
                add_field(archive, fixnum((first_slot - first_mutable(kind_of(owner))) * per_word + index))
                add_field(archive, unpack_item(kind, ours, index))
        finish_root(archive, SAVED_CHANGE, first)

cdef void write_changes(Archive* archive) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t index, slot
    cdef Value page, owner
    if vm.roots.overlay == archive.base.roots.overlay:
        return
    archive.binding = intern_ascii(vm, "an inherited object")
    for index in range(standard_state.count):
        owner, slot = standard_state.data[index], 1
        while has_flag(owner, OVERLAID) and slot < size_of(cells(owner)):
            write_page_change(archive, owner, slot)
            slot += PAGE_SLOTS
    if archive.base.count:
        push_differing_leaves(vm, vm.roots.overlay, archive.base.roots.overlay)
    for index in range(vm.work.count):
        page = vm.work.data[index]
        owner = slots(page)[PAGE_OWNER]
        if is_shared(archive, owner) and size_of(slots(page)) > PAGE_DATA and not map_get(&archive.notes, slots(page)[KEY]):
            map_put(vm, &archive.notes, slots(page)[KEY], TRUE)
            write_page_change(archive, owner, page_address(integer_of(slots(page)[KEY])) - cells(owner))
    vm.work.count = 0
