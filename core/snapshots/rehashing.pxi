# Identities in a rebase of Python. The new base has its own for the objects that it matches, and its containers rely on
# those. So the conversation takes them on, in the turn that saves it, and hashes the keys of its dicts and sets again.

cdef bint take_new_identities(Archive* archive) noexcept nogil:
    """Also renumbers each other object whose identity the new base uses. Says whether any identity has changed."""
    cdef Machine* vm = archive.vm
    cdef Value* entry
    cdef int64_t identity, last = max(identity_in(vm.roots.identities, COUNTER_SERIAL),
                                      identity_in(archive.next.identities, COUNTER_SERIAL))
    cdef bint has_changed = False
    push_leaves(vm, archive.next.identities)
    while vm.work.count:
        entry = slots(pop(&vm.work))
        if is_pointer(entry[IDENTITY_OWNER]):
            map_put(vm, &vm.seen, entry[IDENTITY_NUMBER] | 1, TRUE)
    push_leaves(vm, vm.roots.identities)
    while vm.work.count:
        entry = slots(pop(&vm.work))
        identity = identity_in_next(archive, entry[IDENTITY_OWNER]) if is_pointer(entry[IDENTITY_OWNER]) else 0
        if not identity and is_pointer(entry[IDENTITY_OWNER]) and map_get(&vm.seen, entry[IDENTITY_NUMBER] | 1):
            identity = last = last + 1
            set_identity(vm, COUNTER_SERIAL, FALSE, last)
        if identity and fixnum(identity) != entry[IDENTITY_NUMBER]:
            set_identity(vm, integer_of(entry[KEY]), entry[IDENTITY_OWNER], identity)
            has_changed = True
    clear_map(&vm.seen)
    return has_changed

cdef bint rehash_dict(Machine* vm, Value table) noexcept nogil:
    """Says whether any hash has changed. One that takes guest code stays as it is."""
    cdef int64_t entry, bits
    cdef Value key
    cdef bint has_changed = False
    for entry in range(dict_used(vm, table)):
        key = entry_part(vm, table, entry, DICT_KEY)
        if is_pointer(key) and quick_hash(vm, key, &bits) and dict_hash(bits) != entry_part(vm, table, entry, DICT_HASH):
            set_entry_part(vm, table, entry, DICT_HASH, dict_hash(bits))
            has_changed = True
    if has_changed:
        resize_dict(vm, table, 0)
    return has_changed

cdef bint rehash_set(Machine* vm, Value table) noexcept nogil:
    """Says whether any hash has changed. One that takes guest code stays as it is."""
    cdef Value key, keys = set_keys(vm, table)
    cdef int64_t at, bits
    cdef bint has_changed = False
    for at in range(length_of(keys)):
        key = item_at(vm, keys, at)
        if is_pointer(key) and quick_hash(vm, key, &bits) and bits != member_hash(vm, table, at):
            store_bytes(vm, load(vm, slots(table), SET_HASHES), 8 * at, &bits, 8)
            has_changed = True
    if has_changed:
        refill_set(vm, table, length_of(keys), table)
        store(vm, slots(table), SET_NOTE, FALSE)
    return has_changed

cdef bint rehash_containers(Machine* vm, Value* objects, int64_t count) noexcept nogil:
    """Says whether any has changed, in which case one that holds a frozen set may need another pass."""
    cdef int64_t index
    cdef bint has_changed = False
    for index in range(count):
        if has_kind(objects[index], DICT) and not is_frozen(objects[index]):
            has_changed |= rehash_dict(vm, objects[index])
        elif is_any_set(objects[index]) and not is_frozen(objects[index]):
            has_changed |= rehash_set(vm, objects[index])
    return has_changed

cdef void follow_identities(Archive* archive, Archive* difference) noexcept nogil:
    """`difference` has saved the same version against the old base, and so knows every object that it holds."""
    for _ in range(<int>MAX_NESTING if take_new_identities(archive) else 0):
        if not (rehash_containers(archive.vm, difference.objects.data, difference.objects.count)
                | rehash_containers(archive.vm, difference.base.objects, difference.base.count)):
            break
