# Comparing what two versions define: their globals, and their Prolog predicates.
#
# The versions need have nothing in common. Each value is *described*, which is to write it as a snapshot would but
# without its source positions, so two are the same if their descriptions are. Their objects then correspond by number.

cdef Primitive describe_info = Primitive(describe_value, 2, 2, 0)

cdef enum:
    GLOBAL = -1                 # as the arity of a definition that is no predicate


cdef Value describe_value(Machine* _, Value* args, int64_t __) noexcept nogil:
    cdef Archive* archive = <Archive*>args[0]
    cdef int64_t first = start_root(archive, FALSE)
    add_field(archive, args[1])
    finish_root(archive, SAVED_BOX, first)
    return UNSPECIFIED

cdef Transfer described(Environment version, Value value, Transfer outer=None):
    """Returns a transfer whose archive holds the value's description and its objects."""
    cdef Transfer transfer = new_transfer(None, None) if outer is None else transfer_inside(outer)
    transfer.archive.purpose = DESCRIBING
    transfer.write(version, &describe_info, value, no_limits)
    return transfer

cdef bytes description_of_all(Environment version, Transfer outer):
    """Returns a digest of the descriptions of all that a subenvironment defines."""
    cdef dict definitions = definitions_of(version)
    cdef Transfer transfer
    digest = import_module("hashlib").blake2b()
    for key in sorted(definitions, key=definition_order):
        if definition_name(key) is not None and definitions[key] != value_in({}, key):
            transfer = described(version, definitions[key], outer)
            digest.update(f"{definition_name(key)!a} {transfer.archive.at} ".encode())
            digest.update((<char*>transfer.archive.data)[:transfer.archive.at])
    return digest.digest()

cdef inline bint is_same_description(Transfer first, Transfer second) noexcept:
    return first.archive.at == second.archive.at and memcmp(first.archive.data, second.archive.data, first.archive.at) == 0


cdef dict definitions_of(Environment version):
    """
    Returns the value of each definition that is not the standard one, by its symbol and its arity. Both the symbols and
    the values are words, which last as long as the version does.
    """
    cdef Turn turn = new_turn(version, None)
    cdef dict found = {}
    cdef Value name, rest, relation
    cdef int layer
    try:
        turn.start(version, no_limits, None)
        for layer in range(LAYERS):
            push_leaves(turn.vm, version.roots.layers[layer])
        while turn.vm.work.count:
            name = slots(pop(&turn.vm.work))[BINDING_NAME]
            found[name, GLOBAL] = global_value(turn.vm, name)
        rest = table_items(turn.vm, program_relations(turn.vm))
        while rest != NIL:
            relation, rest = cdr(turn.vm, car(turn.vm, rest)), cdr(turn.vm, rest)
            if has_kind(relation, RELATION):
                found[slots(relation)[RELATION_NAME], integer_of(slots(relation)[RELATION_ARITY])] = relation
    finally:
        turn.close()
    return found

cdef Value value_in(dict definitions, tuple key) except -1:
    """Returns the value that a version has for the definition, which may be the standard one, or UNBOUND."""
    if key in definitions:
        return definitions[key]
    return standard_value(symbol_of(key[0]).global_id) if key[1] == GLOBAL else UNBOUND


cdef tuple definition_order(tuple key):
    return name_to_python(key[0]), symbol_of(key[0]).is_twin, key[1]


cdef str definition_name(tuple key):
    """Returns the name by which users know the definition, or None if it is the library's own."""
    name = name_to_python(key[0])
    if key[1] != GLOBAL:
        return None if name.startswith("$") else f"{name}/{key[1]}"
    return None if symbol_of(key[0]).is_twin else name

cdef bint is_granted_anew(Value ours, Value theirs) noexcept:
    """Says whether a turn has bound another host function. A restore may give one too, and that is no change."""
    return (ours != NIL and theirs != NIL and slots(ours)[BINDING_TURN] != slots(theirs)[BINDING_TURN]
            and is_instance(slots(ours)[BINDING_VALUE], &host_info) and is_instance(slots(theirs)[BINDING_VALUE], &host_info)
            and not is_same_grant(slots(ours)[BINDING_VALUE], slots(theirs)[BINDING_VALUE]))


def differences(Environment new not None, Environment old not None):
    """Returns the names that `new` has added, changed and removed."""
    new, old = copy_version(new, new), copy_version(old, old)
    cdef dict ours = definitions_of(new), theirs = definitions_of(old)
    cdef list added = [], changed = [], removed = []
    cdef Value now, before
    for key in ours.keys() | theirs.keys():
        now, before, name = value_in(ours, key), value_in(theirs, key), definition_name(key)
        if name is None or now == before and (not is_pointer(now) or new.roots.overlay == old.roots.overlay):
            continue
        if now == UNBOUND or before == UNBOUND:
            (removed if now == UNBOUND else added).append(name)
        elif (not is_same_description(described(new, now), described(old, before))
              or is_granted_anew(binding_in(&new.roots, key[0]), binding_in(&old.roots, key[0]))):
            changed.append(name)
    return sorted(added), sorted(changed), sorted(removed)
