# Comparing what two versions define: their globals, and their Prolog predicates.
#
# The versions need have nothing in common. Their values are described and compared as in snapshots/comparison.pxi.

cdef Primitive describe_info = Primitive(describe_values, 2, 2, 0)
cdef Primitive link_info = Primitive(link_description, 2, 2, 0)
cdef Primitive compare_info = Primitive(compare_descriptions, 2, 2, 0)

cdef enum:
    GLOBAL = -1                 # as the arity of a definition that is no predicate


@cython.final
@cython.internal
cdef class Described:
    """Some values of a version, in one description."""

    cdef Environment version
    cdef Transfer transfer
    cdef Description description
    cdef Graph graph                # of its entries, if it is `linked`

    def __dealloc__(self):
        trim_buffer(&self.description.offsets, 0)
        free_graph(&self.graph)

    cdef set holders(self, objects):
        """Returns the positions of the values that reach any of the objects."""
        cdef Archive* archive = self.description.archive
        cdef list rest = [number - 1 for number in [map_get(&archive.numbers, each) for each in objects] if number]
        cdef set seen = set(rest), found = set()
        cdef int64_t entry, edge
        while rest:
            entry = rest.pop()
            edge = self.graph.last_in.data[entry]
            if not edge:
                found.add(position_of_root(archive, entry))
            while edge:
                if self.graph.sources.data[edge - 1] not in seen:
                    seen.add(self.graph.sources.data[edge - 1])
                    rest.append(self.graph.sources.data[edge - 1])
                edge = self.graph.earlier_in.data[edge - 1]
        return found


cdef int64_t position_of_root(Archive* archive, int64_t entry) noexcept:
    cdef int64_t middle, low = 0, high = archive.starts.count
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if archive.starts.data[middle] <= entry else (low, middle)
    return low

cdef Value describe_values(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its second argument is a Description, and then the values' count and the values."""
    cdef Value* words = <Value*>args[1]
    write_description(vm, <Description*>words[0], words + 2, words[1])
    return UNSPECIFIED

cdef Value link_description(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Its second argument is a Description and a Graph."""
    link_entries(vm, <Description*>(<Value*>args[1])[0], <Graph*>(<Value*>args[1])[1])
    return UNSPECIFIED

cdef Value compare_descriptions(Machine* vm, Value* args, int64_t _) noexcept nogil:
    find_couples(vm, <Couples*>args[1])
    return UNSPECIFIED

cdef bytes packed_words(list words):
    return import_module("array").array("q", words).tobytes()

cdef Described described(Environment version, list values, bint ignores_layout, Transfer outer=None):
    """A rebase cannot ignore the layout of containers, since it carries changes over by their places in stores."""
    cdef Described made = Described.__new__(Described)
    made.version, made.transfer = version, new_transfer(None, None) if outer is None else transfer_inside(outer)
    made.transfer.archive.purpose, made.description.archive = DESCRIBING, &made.transfer.archive
    made.transfer.archive.ignores_layout = ignores_layout
    arguments = packed_words([<Value>&made.description, len(values), *values])
    made.transfer.write(version, &describe_info, <Value><char*>arguments, no_limits)
    return made

cdef Described linked(Environment version, list values):
    """Describes the values so that `holders` can be asked."""
    cdef Described made = described(version, values, False)
    arguments = packed_words([<Value>&made.description, <Value>&made.graph])
    new_transfer(None, None).write(version, &link_info, <Value><char*>arguments, no_limits)
    return made

cdef bytes description_of_all(Environment version, Transfer outer):
    """Returns a digest of all that a subenvironment defines."""
    cdef dict definitions = definitions_of(version)
    cdef list keys = [key for key in sorted(definitions, key=definition_order)
                      if definition_name(key) is not None and definitions[key] != value_in(version, {}, key)]
    cdef Described whole = described(version, [definitions[key] for key in keys], True, outer)
    digest = import_module("hashlib").blake2b(ascii([definition_name(key) for key in keys]).encode())
    if keys:
        digest.update((<char*>whole.transfer.archive.data)[:whole.transfer.archive.at])
    return digest.digest()


@cython.final
@cython.internal
cdef class Comparison:
    """Of two lists of values, position by position. A position is also the number of its couple."""

    cdef Described first, second
    cdef WordMap renamed
    cdef Couples couples

    def __dealloc__(self):
        trim_buffer(&self.couples.entries, 0)
        trim_buffer(&self.couples.flags, 0)
        clear_map(&self.couples.numbers, 0)
        clear_map(&self.renamed, 0)
        free_graph(&self.couples.graph)

    cdef int run(self, Described first, Described second) except -1:
        self.first, self.second, self.couples.renamed = first, second, &self.renamed
        self.couples.sides[0], self.couples.sides[1] = &first.description, &second.description
        new_transfer(None, None).write(first.version, &compare_info, <Value>&self.couples, no_limits)
        return 0

    cdef list reached(self, int64_t couple, int barred):
        """Returns the couples that one leads to, itself included, without entering any that has one of those flags."""
        cdef Graph* graph = &self.couples.graph
        cdef list found = [couple]
        cdef set seen = {couple}
        cdef int64_t edge, target
        for couple in found:
            for edge in range(graph.first_out.data[couple], graph.first_out.data[couple + 1]):
                target = graph.targets.data[edge]
                if not self.couples.flags.data[target] & barred and target not in seen:
                    seen.add(target)
                    found.append(target)
        return found

    cdef bint is_same(self, int64_t position) except -1:
        """Says whether the two values are alike, and each shares objects within itself as the other does."""
        cdef int64_t flags = self.couples.flags.data[position]
        if flags & UNLIKE or flags & RIVALLED != RIVALLED:
            return not flags & UNLIKE
        cdef list found = [each for each in self.reached(position, 0) if has_identity(&self.couples, each)]
        cdef Value* entries = self.couples.entries.data
        return (len({entries[2 * <int64_t>each] for each in found}) == len(found)
                == len({entries[2 * <int64_t>each + 1] for each in found}))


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

cdef Value value_in(Environment version, dict definitions, tuple key) except -1:
    """Returns the value that a version has for the definition, which may be the standard one, or UNBOUND."""
    if key in definitions:
        return definitions[key]
    return library_default(&version.roots, symbol_of(key[0]).global_id) if key[1] == GLOBAL else UNBOUND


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
    cdef list added = [], changed = [], removed = [], doubtful = []
    cdef Comparison comparison = Comparison.__new__(Comparison)
    cdef Value now, before
    for key in ours.keys() | theirs.keys():
        now, before, name = value_in(new, ours, key), value_in(old, theirs, key), definition_name(key)
        if name is None or now == before and (not is_pointer(now) or new.roots.overlay == old.roots.overlay):
            continue
        if now == UNBOUND or before == UNBOUND:
            (removed if now == UNBOUND else added).append(name)
        else:
            doubtful.append(key)
    if doubtful:
        comparison.run(described(new, [value_in(new, ours, key) for key in doubtful], True),
                       described(old, [value_in(old, theirs, key) for key in doubtful], True))
    for position, key in enumerate(doubtful):
        if (not comparison.is_same(position)
                or is_granted_anew(binding_in(&new.roots, key[0]), binding_in(&old.roots, key[0]))):
            changed.append(definition_name(key))
    return sorted(added), sorted(changed), sorted(removed)


def rebound_globals(Environment version not None, Environment base not None):
    """
    Returns each global that the version binds otherwise than `base` does, as an "operator", as a "value", or as None if it
    is unbound or a host function that was not granted again. It reads no value, and none of the layers that the two share.
    """
    version, base = copy_version(version, version), copy_version(base, base)
    cdef Turn turn = new_turn(version, None)
    cdef dict found = {}
    cdef Value name, value
    cdef int layer
    try:
        turn.start(version, no_limits, None)
        for layer in range(LAYERS):
            if version.roots.layers[layer] != base.roots.layers[layer]:
                push_leaves(turn.vm, version.roots.layers[layer])
        while turn.vm.work.count:
            name = slots(pop(&turn.vm.work))[BINDING_NAME]
            if not symbol_of(name).is_twin and binding_in(&version.roots, name) != binding_in(&base.roots, name):
                value = global_value(turn.vm, name)
                found[name_to_python(name)] = (None if value == UNBOUND or is_instance(value, &missing_grant_info)
                                               else "operator" if is_procedure(value) or is_keyword(value) else "value")
    finally:
        turn.close()
    return found
