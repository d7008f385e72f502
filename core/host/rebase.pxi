# Moving a conversation from one base to another: a three-way merge.
#
# The definitions that the two bases describe alike are *matched*, object for object. The conversation is then saved as its
# difference from the old base, but with the new base's numbers for the matched objects, so that the result loads on the new
# base. Whatever else it holds of the old base is written out. A definition that the source has revised follows the new
# base by simply not being written, unless the conversation has touched it too.

cdef Primitive rebase_info = Primitive(save_rebased, 2, 2, 0)

# Further flags of a couple.
cdef enum:
    LOOSE_CODE = 8              # it leads to code that cannot be matched from here
    MATCHED_DATA = 16           # all that it leads to has been matched, but for code
    MATCHED_ALL = 32


@cython.final
@cython.no_gc_clear
cdef class Rebase:
    """Moves any number of conversations between two bases."""

    cdef Catalogue old, new
    cdef Catalogue bridge           # the old version, with the new base's numbers
    cdef dict revised               # the old value of each definition that the new base has added, changed or removed
    cdef list revised_keys
    cdef Described revised_values   # in the same order
    cdef dict successors            # for each of those that is a class in both bases, what `find_successors` gives

    def __init__(self, Catalogue old not None, Catalogue new not None):
        cdef Turn turn = new_turn(old.version, None)
        self.old, self.new, self.revised, self.successors = old, new, {}, {}
        self.bridge = make_catalogue(copy_version(old.version, old.version), new.base.objects, new.base.count, b"", 0)
        try:
            turn.start(old.version, no_limits, None)
            new.number_objects(turn.vm)
            old.number_objects(turn.vm)
            map_put(turn.vm, &self.bridge.base.numbers, UNBOUND, 0)     # if empty, it would be filled as any catalogue's is
            self.match_record_types(turn.vm)
            self.match_definitions(turn.vm)
        finally:
            turn.close()

    cdef int match_record_types(self, Machine* vm) except -1:
        """A type matches one of the same name that has the same fields, or further ones after them."""
        cdef dict candidates = {}
        cdef int64_t number
        cdef Value value
        for number in range(self.new.base.count):
            value = self.new.base.objects[number]
            if has_kind(value, RECORD_TYPE) and number_in_base(&self.new.base, value):
                candidates.setdefault(slots(value)[TYPE_NAME], []).append(number)
        for number in range(self.old.base.count):
            value = self.old.base.objects[number]
            for other in candidates.get(slots(value)[TYPE_NAME], ()) if has_kind(value, RECORD_TYPE) else ():
                if is_extended_by(value, self.new.base.objects[<int64_t>other]):
                    map_put(vm, &self.bridge.base.numbers, value, other + 1)
                    candidates[slots(value)[TYPE_NAME]].remove(other)
                    break
        return 0

    cdef int match_definitions(self, Machine* vm) except -1:
        cdef dict before = definitions_of(self.old.version), after = definitions_of(self.new.version)
        cdef dict hidden = hidden_counterparts(self.old.version, before, self.new.version, after)
        cdef Comparison comparison = Comparison.__new__(Comparison)
        cdef set taken = set()
        cdef int64_t couple
        for name, other in hidden.items():
            map_put(vm, &comparison.renamed, name, other or FALSE)
            if other:
                map_put(vm, &self.bridge.base.numbers, name, number_in_base(&self.new.base, other))
        # From here on the new base's definitions go by the old one's names.
        after = {key: value for key, value in after.items() if not is_hidden(key[0])} | {
            (name, GLOBAL): after[other, GLOBAL] for name, other in hidden.items() if other}
        keys = sorted(before.keys() | after.keys(), key=definition_order)
        old_values = [value_in(self.old.version, before, key) for key in keys]
        new_values = [value_in(self.new.version, after, key) for key in keys]
        comparison.run(described(self.old.version, old_values, False), described(self.new.version, new_values, False))
        for couple in range(comparison.couples.flags.count):
            if not comparison.couples.flags.data[couple] & UNLIKE and self.is_loose(&comparison.couples, couple):
                spread_flag(vm, &comparison.couples, couple, LOOSE_CODE)
        for couple, key in enumerate(keys):
            if not (comparison.is_same(couple) and self.match(vm, comparison, couple, taken)):
                self.revised[key] = old_values[couple]
                if has_kind(old_values[couple], CLASS):
                    self.successors[key] = find_successors(self.old.version, old_values[couple],
                                                           self.new.version, new_values[couple])
        self.revised_keys, self.revised_values = list(self.revised), linked(self.old.version, list(self.revised.values()))
        return 0

    cdef bint is_loose(self, Couples* couples, int64_t couple) noexcept:
        """No procedure can be made of both bases' forms, so code is matched whole, with every variable that it uses."""
        cdef Value value = object_of(couples, couple, 0)
        return is_matchable(value) and (is_code(value) and not number_in_base(&self.new.base, object_of(couples, couple, 1))
                                        or is_closure(value) and not is_closed(value))

    cdef bint match(self, Machine* vm, Comparison comparison, int64_t root, set taken) except -1:
        """Pairs the objects of two like values, unless the bases share them out differently between definitions."""
        cdef Couples* couples = &comparison.couples
        cdef dict pairs = {}, code = None if couples.flags.data[root] & LOOSE_CODE else {}
        cdef list reached = comparison.reached(root, MATCHED_DATA if code is None else MATCHED_ALL)
        cdef int64_t couple, number, known
        cdef Value value
        for couple in reached:
            value = object_of(couples, couple, 0)
            if not is_matchable(value) or has_kind(value, RECORD_TYPE):
                continue
            if is_text(value) and is_rope(object_of(couples, couple, 1)):   # what holds the text may need it flat
                continue
            number = number_in_base(&self.new.base, object_of(couples, couple, 1))
            known = map_get(&self.bridge.base.numbers, value)
            is_shared_otherwise = known != number and (known or number in taken)
            if is_shared_otherwise and is_changeable(value):
                spread_flag(vm, couples, couple, UNLIKE)
                return False
            if is_shared_otherwise and is_code(value):
                spread_flag(vm, couples, couple, LOOSE_CODE)
                code = None
            if number and not known and (code is not None or not is_code(value)):
                (code if is_code(value) else pairs)[value] = number
        pairs.update(code or ())
        for value, number in pairs.items():
            map_put(vm, &self.bridge.base.numbers, value, number)
        taken.update(pairs.values())
        for couple in reached:
            couples.flags.data[couple] |= MATCHED_DATA if code is None else MATCHED_DATA | MATCHED_ALL
        return True

    cdef set holders(self, list objects):
        """Returns the revised definitions that reach any of these objects of the old base."""
        found = self.revised_values.holders([each for each in objects if is_matchable(each)])
        return {self.revised_keys[position] for position in found}

    def move(self, Environment version not None):
        """Returns the version as a difference from the new base, and the names that both it and the source have changed."""
        cdef set kept = set()
        body = self.write(copy_version(version, version), None, kept)
        return body, sorted({name for name in map(definition_name, kept) if name is not None})

    cdef bytes write(self, Environment version, Transfer outer, set kept):
        """Returns the body, and leaves in `kept` the revised definitions for which the version's own stand."""
        cdef Transfer transfer, difference = new_transfer(self.old, None)
        cdef set rebound = self.touched_names(version)
        cdef int64_t index, count = -1
        difference.save(version)
        # To be given a subclass does not alter a class. Its members are in its dict.
        changed = [difference.archive.changed.data[index] for index in range(difference.archive.changed.count)
                   if not has_kind(difference.archive.changed.data[index], CLASS)]
        cdef set altered = self.holders([*changed, *amended_closures(version) - amended_closures(self.old.version)])
        # Records of a type that has no match keep that type's procedures, which may in turn hold further such records.
        # So it is with classes.
        while len(altered) > count:
            count, transfer = len(altered), new_transfer(self.bridge, None)
            if outer is not None:
                transfer.depth, transfer.children = outer.depth + 1, outer.children.copy()
            transfer.rebase, transfer.archive.purpose, transfer.archive.next = self, REBASING, &self.new.version.roots
            self.replace_classes(transfer, altered)
            forced = [word for key in sorted(altered - rebound, key=definition_order) for word in key]
            arguments = packed_words([<Value>&difference.archive, *forced, 0])
            body = transfer.write(version, &rebase_info, <Value><char*>arguments, no_limits)
            altered |= self.holders([transfer.archive.objects.data[index] for index in range(transfer.archive.objects.count)
                                     if is_type(transfer.archive.objects.data[index])])
        if outer is not None:
            outer.children.update(transfer.children)
        kept.update(rebound, altered)
        return body

    cdef int replace_classes(self, Transfer transfer, set altered) except -1:
        """Has the transfer refer to the successors of the revised classes, but for those that the version has altered."""
        cdef Machine* vm = borrow_machine(&standard.roots, 0, UNLIMITED)
        try:
            for key, pairs in self.successors.items():
                for old, new in () if key in altered else pairs:
                    if not number_in_base(&self.bridge.base, old):
                        map_put(vm, &transfer.archive.replaced, old, number_in_base(&self.new.base, new))
        finally:
            return_machine(vm)
        return 0

    cdef set touched_names(self, Environment version):
        """Returns the revised definitions that the version has rebound."""
        cdef Turn turn = new_turn(version, None)
        cdef set found = set()
        cdef Value relation
        try:
            turn.start(version, no_limits, None)
            for key, before in self.revised.items():
                if key[1] == GLOBAL:
                    if binding_in(&version.roots, key[0]) != binding_in(&self.old.version.roots, key[0]):
                        found.add(key)
                else:
                    relation = relation_in(turn.vm, program_relations(turn.vm), key[0], key[1])
                    if (UNBOUND if relation == FALSE else relation) != before:
                        found.add(key)
        finally:
            turn.close()
        return found


cdef bint is_extended_by(Value old, Value new) noexcept:
    cdef int64_t count = field_count(old)
    return count <= field_count(new) and memcmp(items(slots(old)[TYPE_FIELDS]), items(slots(new)[TYPE_FIELDS]),
                                                count * sizeof(Value)) == 0

cdef bint is_matchable(Value value) noexcept:
    """Says whether another base's object can stand for this one. A description has too little of a scope to tell."""
    return value != 0 and not has_kind(value, SCOPE) and not goes_by_name(value)

cdef inline bint is_type(Value value) noexcept:
    return has_kind(value, RECORD_TYPE) or has_kind(value, CLASS)

cdef inline bint is_code(Value value) noexcept:
    return is_pointer(value) and (has_trait(kind_of(value), FORM) or has_kind(value, VARIABLE))

cdef inline bint is_closed(Value closure) noexcept:
    return lambda_of(closure)[LAMBDA_CAPTURED] == NIL and lambda_of(closure)[LAMBDA_ITSELF] == FALSE

cdef inline bint is_changeable(Value value) noexcept:
    return is_pointer(value) and (first_mutable(kind_of(value)) or has_kind(value, TABLE) or has_kind(value, RELATION))

cdef set amended_closures(Environment version):
    """Returns each closure that `constrain!` has changed."""
    cdef Turn turn = new_turn(version, None)
    cdef set found = set()
    cdef Value rest
    if not version.roots.redefined >> AMENDMENTS & 1:
        return found
    try:
        turn.start(version, no_limits, None)
        rest = table_items(turn.vm, library_value(turn.vm, names.amendments))
        while rest != NIL:
            found.add(car(turn.vm, car(turn.vm, rest)))
            rest = cdr(turn.vm, rest)
    finally:
        turn.close()
    return found

cdef bint has_lost_identity(Archive* archive) noexcept nogil:
    """Says whether the new base has given another identity to an object that it matches."""
    cdef Machine* vm = archive.vm
    cdef Value entry, owner
    cdef bint found = False
    push_leaves(vm, vm.roots.identities)
    while vm.work.count:
        entry = pop(&vm.work)
        owner = slots(entry)[IDENTITY_OWNER]
        found |= is_pointer(owner) and identity_in_next(archive, owner) not in (0, integer_of(slots(entry)[IDENTITY_NUMBER]))
    return found

cdef void distrust_custom_tables(Archive* archive) noexcept nogil:
    """Has each custom table that was written or changed check its index, as `distrust_index` does."""
    cdef int64_t index, first, written = archive.objects.count
    cdef Value table, buckets
    for index in range(written + archive.changed.count):
        table = archive.objects.data[index] if index < written else archive.changed.data[index - written]
        buckets = buckets_of(archive.vm, slots(table)[TABLE_CUSTOM]) if has_kind(table, TABLE) else FALSE
        if has_kind(buckets, TABLE) and find_entry(archive.vm, buckets, END_OF_FILE) == NIL:
            first = start_change(archive, buckets)
            add_field(archive, END_OF_FILE)
            add_field(archive, TRUE)
            finish_root(archive, SAVED_TABLE_CHANGE, first)

cdef Value save_rebased(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Saves a version. Its second argument is the Archive of the version's difference from the old base, and then further
    definitions to save: a symbol and an arity each, until a 0.
    """
    cdef Archive* archive = <Archive*>args[0]
    cdef Value* forced = <Value*>args[1] + 1
    cdef int64_t first
    if speaks_python(&vm.roots):
        follow_identities(archive, <Archive*>forced[-1])
    write_bindings(archive)
    while forced[0]:
        if forced[1] == GLOBAL:
            write_binding(archive, forced[0], binding_in(&vm.roots, forced[0]))
        else:
            first = start_change(archive, program_relations(vm))
            add_field(archive, cons(vm, forced[0], fixnum(forced[1])))
            add_field(archive, relation_in(vm, program_relations(vm), forced[0], forced[1]))
            finish_root(archive, SAVED_TABLE_CHANGE, first)
        forced += 2
    write_changes(archive)
    write_hidden_count(archive)
    if has_lost_identity(archive):
        distrust_custom_tables(archive)
    write_supplement(archive)
    return UNSPECIFIED
