# The supplement: the last entries of a body, which hold objects' identities and the hashes of misplaced keys.
#
# It is left out when there is nothing to say. A base's digest does not cover it, and no difference refers to its entries,
# so a base has the digest that it had before there were supplements.

cdef void add_identity(Archive* archive, Value owner, int64_t before) noexcept nogil:
    """Adds the object and its identity, unless that is what the loader already has."""
    cdef int64_t identity = identity_in(archive.vm.roots.identities, header_serial(cells(owner)[0]))
    if identity != before:
        add_field(archive, owner)
        add_field(archive, fixnum(identity))

cdef int64_t identity_in_next(Archive* archive, Value owner) noexcept nogil:
    """For a rebase: returns the identity that the new base has for what stands for the object, or 0 if it has none."""
    cdef int64_t number = known_number(archive, owner)
    if not number and not goes_by_name(owner):
        return 0
    owner = archive.base.objects[number - 1] if number else owner
    return identity_in(archive.next.identities, header_serial(cells(owner)[0]))

cdef void add_inherited_identities(Archive* archive, Value entries) noexcept nogil:
    """Adds what has changed for those owners of the entries that the loader already has."""
    cdef Machine* vm = archive.vm
    cdef Value owner
    while entries != NIL:
        owner, entries = slots(car(vm, entries))[IDENTITY_OWNER], cdr(vm, entries)
        if not is_pointer(owner) or not (is_inherited(archive, owner) or goes_by_name(owner)):
            continue
        if archive.purpose != REBASING:
            add_identity(archive, owner, identity_in(archive.previous.identities, header_serial(cells(owner)[0])))
        elif not identity_in_next(archive, owner):      # the new base's own tables rely on those that it has
            add_identity(archive, owner, 0)

cdef void write_identities(Archive* archive) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value owner, ours = vm.roots.identities, theirs = archive.previous.identities, entries = NIL
    cdef int64_t number, last = identity_in(ours, COUNTER_SERIAL), first = vm.work.count
    if archive.purpose == REBASING:
        theirs, last = NIL, max(last, identity_in(archive.next.identities, COUNTER_SERIAL))
    push_differing_leaves(archive, ours, theirs)
    while vm.work.count > first:
        entries = cons(vm, pop(&vm.work), entries)
    start_root(archive, archive.binding)
    add_field(archive, fixnum(last))
    for number in range(archive.content_count if last else 0):
        owner = archive.objects.data[number]
        if is_pointer(owner) and not goes_by_name(owner):
            add_identity(archive, owner, 0)
    add_inherited_identities(archive, entries)
    finish_root(archive, SAVED_IDENTITIES, first)

cdef void write_supplement(Archive* archive) noexcept nogil:
    cdef int64_t index, first
    archive.content_size, archive.content_count = archive.at, archive.objects.count
    if archive.hashes.count:
        first = start_root(archive, archive.binding)
        add_field(archive, fixnum(archive.vm.roots.serial))
        for index in range(archive.hashes.count):
            add_field(archive, archive.hashes.data[index])
        finish_root(archive, SAVED_HASHES, first)
    if archive.has_custom_table or archive.vm.roots.identities != NIL or archive.previous.identities != NIL:
        write_identities(archive)


cdef void note_saved_hashes(Archive* archive, Value* fields, int64_t count) noexcept nogil:
    """Maps the address of each misplaced key's field to its hash, in `archive.notes`."""
    cdef int64_t index, number
    cdef Value keys
    # The hashes may be made of serials. If those were given out again, a misplaced key could be found by chance.
    archive.vm.roots.serial = max(archive.vm.roots.serial, min(integer_of(fields[0]), SCHEME_LIBRARY_SERIALS >> 1))
    for index in range(1, count, 3):
        number = integer_of(fields[index])
        insist(archive, 0 <= number < archive.objects.count
               and tag_of_entry(archive, number) in (SAVED_TABLE, SAVED_TABLE_CHANGE), "a hash belongs to no table")
        keys = fields_of_entry(archive, number)
        insist(archive, is_index_of(fields[index + 1], keys), "a hash belongs to no key")
        # The low bit keeps a hash of 0 from looking absent.
        map_put(archive.vm, &archive.notes, <Value>(items(keys) + integer_of(fields[index + 1])), fields[index + 2] | 1)

cdef void restore_identities(Archive* archive, Value* fields, int64_t count) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t index
    insist(archive, 0 <= integer_of(fields[0]) < UNLIMITED, "an identity is out of range")
    if integer_of(fields[0]) != identity_in(vm.roots.identities, COUNTER_SERIAL):
        set_identity(vm, COUNTER_SERIAL, FALSE, integer_of(fields[0]))
    for index in range(1, count, 2):
        insist(archive, is_pointer(fields[index]), "an identity belongs to no object")
        set_identity(vm, serial_of(vm, fields[index]), fields[index], integer_of(fields[index + 1]))
