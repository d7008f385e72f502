# What a version has that a previous one has not: bindings, and changes to objects. The previous version is the base or,
# for a delta, the one that the last delta left. A whole snapshot is the difference from an empty environment.
#
# An object is the base's if it is at the same address, so no ancestry has to be known or trusted: a version that
# shares less with its base just has more to write. Shared parts of the tries are skipped unread, and of the heap only the
# segments that the two versions do not share are read. So a difference costs no more than sealing its turns did.

cdef void push_unshared_leaves(Archive* archive, Value ours, Value theirs) noexcept nogil:
    """Adds to `vm.work` every leaf of `ours` that `theirs` lacks, and perhaps a few that it has."""
    cdef uint32_t rest
    if ours == NIL or is_same(archive, ours, theirs):
        return
    charge(archive.vm, 1)
    if not is_branch(ours):
        push(archive.vm, &archive.vm.work, ours)
        return
    rest = bitmap_of(ours)
    while rest:
        push_unshared_leaves(archive, child_or_nil(ours, rest & -rest), child_or_nil(theirs, rest & -rest))
        rest &= rest - 1

cdef void push_differing_leaves(Archive* archive, Value ours, Value theirs) noexcept nogil:
    push_unshared_leaves(archive, ours, theirs)
    push_unshared_leaves(archive, theirs, ours)

cdef inline Value child_or_nil(Value node, uint32_t bit) noexcept nogil:
    return slots(node)[slot_for(node, bit)] if is_branch(node) and bitmap_of(node) & bit else NIL


cdef Value binding_in(Roots* roots, Value name) noexcept nogil:
    """Returns the name's binding in a version, or NIL if it has none but the standard one."""
    cdef int layer
    cdef Value binding = NIL
    for layer in range(LAYERS - 1, -1, -1):
        if binding == NIL:
            binding = trie_find(roots.layers[layer], symbol_of(name).global_id)
    return binding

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
        if (map_get(&archive.numbers, value) or known_number(archive, value) or map_get(&vm.seen, value)
                or is_instance(value, &host_info) or is_frozen(value)):
            continue
        charge(vm, size_of(cells(value)))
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
        add_field(archive, library_default(&archive.vm.roots, symbol_of(name).global_id))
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
        push_differing_leaves(archive, vm.roots.layers[index], archive.previous.layers[index])
    sort_names(vm, 0)
    for index in range(vm.work.count):
        name = vm.work.data[index]
        if index and name == vm.work.data[index - 1]:
            continue
        binding = binding_in(&vm.roots, name)
        if not is_same(archive, binding, binding_in(archive.previous, name)):
            write_binding(archive, name, binding)
    vm.work.count = 0


cdef inline Value* previous_page(Archive* archive, Value owner, int64_t first_slot) noexcept nogil:
    """Returns the slots of one of an object's pages, as the previous version saw them."""
    cdef Value* original = cells(owner) + first_slot
    cdef Value page = trie_find(archive.previous.overlay, page_key(original)) if has_flag(owner, OVERLAID) else NIL
    return original if page == NIL else slots(page) + PAGE_DATA

cdef inline Value* present_page(Machine* vm, Value owner, int64_t first_slot) noexcept nogil:
    return page_at(vm, cells(owner) + first_slot).data if has_flag(owner, OVERLAID) else cells(owner) + first_slot

cdef inline int64_t first_slot_of(Value page) noexcept nogil:
    return page_address(integer_of(slots(page)[KEY])) - cells(slots(page)[PAGE_OWNER])

cdef inline int64_t start_change(Archive* archive, Value owner) noexcept nogil:
    """Begins the entry of a change to the object. Returns where its fields start."""
    cdef int64_t first = start_root(archive, archive.binding)
    push(archive.vm, &archive.changed, owner)
    add_field(archive, owner)
    return first

cdef void write_page_change(Archive* archive, Value owner, Value previous, int64_t first_slot) noexcept nogil:
    """Writes what has changed in one page of an object, which the previous version has as `previous`."""
    cdef Value* ours = present_page(archive.vm, owner, first_slot)
    cdef Value* theirs = previous_page(archive, previous, first_slot)
    cdef Kind kind = kind_of(owner) if is_raw(cells(owner)[0]) else VECTOR
    cdef int64_t index, first = -1, per_word = sizeof(Value) // item_width(kind)
    cdef int64_t words = min(size_of(cells(owner)) - first_slot, PAGE_SLOTS)
    charge(archive.vm, 1)
    if has_kind(owner, TABLE):
        write_table_change(archive, owner, previous)
    elif has_kind(owner, RELATION):
        write_relation_change(archive, owner, previous)     # even if its counts are the same, its rows need not be
    elif memcmp(ours, theirs, words * sizeof(Value)):
        if is_container(owner):
            note_stores(archive, owner, theirs - 1)
        for index in range(words * per_word):
            if not is_same(archive, unpack_item(kind, ours, index), unpack_item(kind, theirs, index)):
                first = start_change(archive, owner) if first < 0 else first
                add_field(archive, fixnum((first_slot - first_mutable(kind_of(owner))) * per_word + index))
                add_field(archive, unpack_item(kind, ours, index))
        if first >= 0:
            finish_root(archive, SAVED_CHANGE, first)

cdef void write_object_changes(Archive* archive, Value owner, Value previous) noexcept nogil:
    cdef int64_t slot = 1
    while slot < size_of(cells(owner)):
        write_page_change(archive, owner, previous, slot)
        slot += PAGE_SLOTS


cdef void find_changed_pages(Archive* archive) noexcept nogil:
    """Lists, once each, the pages that may differ between the two overlays and whose owners have not moved."""
    cdef Machine* vm = archive.vm
    cdef Value page, owner
    push_differing_leaves(archive, vm.roots.overlay, archive.previous.overlay)
    while vm.work.count:
        page = pop(&vm.work)
        owner = slots(page)[PAGE_OWNER]
        if (size_of(slots(page)) > PAGE_DATA and not map_get(&archive.notes, slots(page)[KEY])
                and not is_within(&archive.only_theirs, owner) and not is_within(&archive.only_ours, owner)):
            map_put(vm, &archive.notes, slots(page)[KEY], TRUE)
            push(vm, &archive.pages, page)

cdef void push_changeable(Archive* archive, Buffer* spans) noexcept nogil:
    """Adds to `vm.work` the objects in the spans that the chain has entries for, and that a program can change."""
    cdef int64_t index
    cdef Value* cell
    cdef Kind kind
    for index in range(0, spans.count, 2):
        cell = <Value*>spans.data[index]
        while cell < <Value*>spans.data[index + 1]:
            charge(archive.vm, 1)
            kind = header_kind(cell[0])
            if ((first_mutable(kind) or kind == TABLE or kind == RELATION)
                    and header_serial(cell[0]) <= archive.previous.serial
                    and number_in_chain(archive.chain, value_at(cell))):
                push(archive.vm, &archive.vm.work, value_at(cell))
            cell += size_of(cell)

cdef void write_folded_changes(Archive* archive) noexcept nogil:
    """Writes the changes that the overlay no longer shows, because sealing has folded them into copies of their objects."""
    cdef Machine* vm = archive.vm
    cdef int64_t index
    cdef Value value, previous
    push_changeable(archive, &archive.only_theirs)
    while vm.work.count:
        value = pop(&vm.work)
        map_put(vm, &archive.moved, fixnum(header_serial(cells(value)[0])), value)
    push_changeable(archive, &archive.only_ours)
    for index in range(vm.work.count):
        value = vm.work.data[index]
        previous = map_get(&archive.moved, fixnum(header_serial(cells(value)[0])))
        if not previous:
            fail_with(vm, "the version does not descend from the one that was last saved", NIL)
        write_object_changes(archive, value, previous)
    vm.work.count = 0

cdef void write_changes(Archive* archive) noexcept nogil:
    cdef int64_t index
    cdef Value owner
    archive.binding = intern_ascii(archive.vm, "an inherited object")
    if archive.vm.roots.overlay != archive.previous.overlay:
        find_changed_pages(archive)
        for index in range(standard_state.count):
            if has_flag(standard_state.data[index], OVERLAID):
                write_object_changes(archive, standard_state.data[index], standard_state.data[index])
    for index in range(archive.pages.count):
        owner = slots(archive.pages.data[index])[PAGE_OWNER]
        if known_number(archive, owner):
            write_page_change(archive, owner, owner, first_slot_of(archive.pages.data[index]))
    if archive.chain != NULL:
        write_folded_changes(archive)
