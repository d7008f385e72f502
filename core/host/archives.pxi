# Running the writer and the loader from Python. `strobe.snapshots` wraps the body that they deal in.

cdef enum:
    MAX_SUBENVIRONMENT_DEPTH = 200

# Each takes the Archive and one more argument.
cdef Primitive save_info = Primitive(save_version, 2, 2, 0)
cdef Primitive load_info = Primitive(load_version, 2, 2, 0)
cdef Catalogue empty_catalogue = None


@cython.final
@cython.no_gc_clear
cdef class Catalogue:
    """A version, as the base of differences."""

    cdef Environment version        # keeps the objects where they are
    cdef bytes objects
    cdef Base base
    cdef bytes body                 # its whole snapshot
    cdef int64_t content_size
    cdef public object digest

    def __dealloc__(self):
        clear_map(&self.base.numbers, 0)
        if self.version is not None and self.version.segment is not None:
            self.version.segment.heir_merges = min(self.version.segment.heir_merges, MOST_HEIR_MERGES)

    @property
    def content(self):
        """The part of its whole snapshot's body that its digest covers."""
        return self.body[:self.content_size]

    cdef int number_objects(self, Machine* vm) except -1:
        cdef int64_t number
        cdef Value value
        if self.base.numbers.count == 0:
            for number in range(self.base.count):
                value = self.base.objects[number]
                if value and not is_never_numbered(value):
                    map_put(vm, &self.base.numbers, value, number + 1)
                    if is_instance(value, &host_info):
                        map_put(vm, &self.base.numbers, fixnum(header_serial(slots(value)[0])), number + 1)
        return 0


cdef Catalogue make_catalogue(Environment version, Value* objects, int64_t count, bytes body, int64_t content_size):
    cdef Catalogue catalogue = Catalogue.__new__(Catalogue)
    catalogue.version, catalogue.body, catalogue.content_size = version, body, content_size
    if version.segment is not None:
        version.segment.heir_merges = PINNED     # or forks would copy its objects, and have to save their copies
    catalogue.objects = (<char*>objects)[:count * sizeof(Value)] if count else b""
    catalogue.base.objects, catalogue.base.count = <Value*><char*>catalogue.objects, count
    return catalogue


@cython.final
@cython.internal
cdef class Transfer:
    """One save or load."""

    cdef Archive archive
    cdef Catalogue base
    cdef Environment previous       # what a save is a difference from, if that is not the base
    cdef Rebase rebase              # that subenvironments go through too, or None
    cdef dict grants
    cdef list functions             # for a deep copy: the host function, or None, of each grant in the body
    cdef bytes body                 # that is being loaded
    cdef int64_t room               # that `Archive.room` starts with, for each body
    cdef int64_t store_words        # in the earlier bodies of a chain, which the next may resize
    cdef int64_t most_growth        # the room that those can give it
    cdef int depth
    cdef dict children              # subenvironments, shared with inner transfers: by object to save, by number to load

    def __dealloc__(self):
        trim_buffer(&self.archive.objects, 0)
        trim_buffer(&self.archive.details, 0)
        trim_buffer(&self.archive.hashes, 0)
        trim_buffer(&self.archive.only_theirs, 0)
        trim_buffer(&self.archive.only_ours, 0)
        trim_buffer(&self.archive.pages, 0)
        trim_buffer(&self.archive.changed, 0)
        trim_buffer(&self.archive.starts, 0)
        clear_map(&self.archive.numbers, 0)
        clear_map(&self.archive.notes, 0)
        clear_map(&self.archive.moved, 0)
        clear_map(&self.archive.owners, 0)
        clear_map(&self.archive.outgrown, 0)
        clear_map(&self.archive.replaced, 0)
        if self.body is None:
            free(self.archive.data)

    cdef int run(self, Turn turn, Primitive* info, Value argument) except -1:
        """Calls the primitive on the archive and the argument. Its errors, but for OutOfFuel, become SnapshotError."""
        global empty_catalogue
        cdef Machine* vm = turn.vm
        if empty_catalogue is None:
            describe_format()
            name_standard_objects(vm, standard.roots.layers[0])
            empty_catalogue = make_catalogue(Environment(), NULL, 0, b"", 0)
        if unnamed_modules:
            name_modules(vm)
        if self.depth > MAX_SUBENVIRONMENT_DEPTH:
            raise face.SnapshotError(f"forked environments are inside each other more than {self.depth - 1} deep")
        cdef Catalogue base = empty_catalogue if self.base is None else self.base
        cdef Environment previous = base.version if self.previous is None else self.previous
        self.archive.vm, self.archive.base, self.archive.previous = vm, &base.base, &previous.roots
        if self.body is None:
            base.number_objects(vm)
            shared = common_ancestor(previous.segment, turn.segment)
            push_spans(vm, &self.archive.only_theirs, previous.segment, shared)
            push_spans(vm, &self.archive.only_ours, turn.segment, shared)
        vm.frame[ARGUMENTS], vm.frame[ARGUMENTS + 1] = <Value>&self.archive, argument
        call_instead(vm, make_primitive(vm, info, FALSE, 0), 2)
        try:
            turn.advance()
        except face.OutOfFuel:
            raise
        except (face.EvalError, face.LimitError) as error:
            raise face.SnapshotError(error.message) from None
        return 0

    cdef bytes write(self, Environment version, Primitive* info, Value argument, Limits limits):
        cdef Turn turn = new_turn(version, self)
        try:
            turn.start(version, limits, None)
            self.run(turn, info, argument)
        finally:
            turn.close()
        return (<char*>self.archive.data)[:self.archive.at] if self.archive.at else b""

    cdef bytes save(self, Environment version):
        return self.write(version, &save_info, FALSE, no_limits)

    cdef int read(self, Turn turn, bytes body, bint keeps_objects) except -1:
        self.body, self.archive.data, self.archive.size = body, <uint8_t*><char*>body, len(body)
        self.room += ROOM_PER_BYTE * len(body)
        cdef int64_t room = self.room + min(ROOM_PER_WORD * self.store_words, self.most_growth)
        self.archive.room = room
        self.run(turn, &load_info, boolean(keeps_objects))
        self.store_words = min(self.store_words + room - self.archive.room, self.most_growth)
        return 0

    cdef int load(self, Environment environment, bytes body, int64_t turn_number, bint keeps_objects) except -1:
        cdef Turn turn = new_turn(environment, self)
        try:
            wait_for_admission(turn)
            turn.start(environment, no_limits, None)
            self.read(turn, body, keeps_objects)
            turn.vm.roots.turn = turn_number
            turn.commit()
        finally:
            turn.close()
        return 0


cdef void push_spans(Machine* vm, Buffer* spans, Segment segment, Segment floor) noexcept:
    while segment is not floor:
        push(vm, spans, <Value>segment.cells)
        push(vm, spans, <Value>(segment.cells + segment.words))
        segment = segment.parent

cdef bint may_show_unfinished(Turn turn, Value raised) noexcept:
    """Says whether an error raised during a load may hold an unfilled object. The loader's own hold a symbol at most."""
    if type(turn.context) is not Transfer or (<Transfer>turn.context).body is None:
        return False
    cdef Value irritants = slots(raised)[CONDITION_IRRITANTS] if has_kind(raised, CONDITION) else FALSE
    return irritants != NIL and not (is_pair(irritants) and is_symbol(car(turn.vm, irritants))
                                     and cdr(turn.vm, irritants) == NIL)


cdef Transfer new_transfer(Catalogue base, dict grants):
    cdef Transfer transfer = Transfer.__new__(Transfer)
    transfer.base, transfer.grants, transfer.children = base, grants, {}
    return transfer

cdef Transfer new_load(Catalogue base, dict grants, Limits limits):
    """Returns a transfer that has room for a difference to resize the base's stores, and a chain its own up to its limit."""
    cdef Transfer transfer = new_transfer(base, grants)
    if base is not None:
        transfer.most_growth = min(limits.memory or UNLIMITED, UNLIMITED >> 4) // 4
        transfer.room = 0 if base.version.segment is None else ROOM_PER_WORD * base.version.segment.total
    return transfer

cdef Transfer transfer_inside(Transfer outer):
    cdef Transfer transfer = new_transfer(outer.base, outer.grants)
    transfer.depth, transfer.children, transfer.functions = outer.depth + 1, outer.children, outer.functions
    return transfer

cdef inline Transfer transfer_of(Machine* vm):
    return (<Turn>vm.turn).context

cdef Environment blank_heir(Catalogue base, kind, Limits limits):
    cdef Environment heir = blank(kind) if base is None else fork_as(base.version, kind, limits)
    heir.limits, heir.catalogue = limits, None
    return heir

cdef int note_grant(Transfer transfer, Machine* vm, Value grant) except -1:
    function = <object>host_of(data_of(grant)[HOST_FUNCTION]) if is_instance(grant, &host_info) else None
    if transfer.functions is not None:
        transfer.functions.append(function)
    if transfer.grants is not None and function is not None:
        # Of several functions that have had one name, it stands for the one that has it now.
        name = name_to_python(name_of(grant))
        if name not in transfer.grants or transfer.depth == 0 and global_value(vm, name_of(grant)) == grant:
            transfer.grants[name] = function
    return 0

cdef bytes subenvironment_bytes(Transfer outer, Subenvironment child):
    """Returns the turn and body of a subenvironment, or only its number if the snapshot already holds it."""
    cdef bytes data = outer.children.get(child)
    if outer.archive.purpose == DESCRIBING:
        return data or outer.children.setdefault(child, description_of_all(child, outer))
    if data is None:
        body = transfer_inside(outer).save(child) if outer.rebase is None else outer.rebase.write(child, outer, set())
        data = (<object>child.roots.turn).to_bytes(8, "little") + body
        outer.children[child] = (<object>len(outer.children)).to_bytes(4, "little")
    return data

cdef Value save_in_python(Machine* vm, Value* value, int tag) except -1:
    """Notes a grant that the writer has named, or writes the entry of a Python object."""
    cdef Transfer transfer = transfer_of(vm)
    cdef bytes data
    if tag == SAVED_GRANT:
        note_grant(transfer, vm, value[0])
    else:
        item = <object>host_of(value[0])
        data = item._to_bytes() if tag == SAVED_SIMILAR else subenvironment_bytes(transfer, item)
        write_bytes(&transfer.archive, tag, <const char*>data, len(data))
    return UNSPECIFIED

cdef object load_similar_value(bytes data):
    try:
        __import__("strobe.semantic")
        return modules["strobe.semantic"].Embedding._from_bytes(data)
    except (ImportError, ValueError) as error:
        raise face.SnapshotError(f"the snapshot's embedded text cannot be loaded: {error}") from None

cdef Value load_in_python(Machine* vm, Value* value, int tag) except -1:
    cdef Transfer outer = transfer_of(vm)
    cdef Value made
    cdef Subenvironment child
    cdef Transfer inner
    if tag == SAVED_LIBRARY_SYMBOL:
        need_module(vm, "builtins" if value == NULL else name_to_python(value[0]).partition(":")[0])
        return UNSPECIFIED
    if tag == SAVED_GRANT:
        function = outer.grants.get(name_to_python(value[0])) if outer.functions is None else outer.functions.pop()
        made = make_primitive(vm, &missing_grant_info if function is None else &host_info, value[0], 2)
        data_of(made)[HOST_FUNCTION] = FALSE if function is None else hold_object(vm, function)
        data_of(made)[IS_GRANTED] = TRUE
        return made
    data = (<char*>items(value[0]))[:length_of(value[0])]
    if tag == SAVED_SHARED:
        return shared_object(vm, data)
    if tag == SAVED_SIMILAR:
        return hold_object(vm, load_similar_value(data))
    if tag == SAVED_INTEGER:
        return integer_from_python(vm, int.from_bytes(data, "little", signed=True))
    child = (outer.children.get(int.from_bytes(data, "little")) if len(data) == 4
             else blank_heir(outer.base, Subenvironment, no_limits))
    if child is None:
        raise face.SnapshotError("the snapshot is invalid: it refers to a forked environment that it does not hold")
    if len(data) != 4:
        inner = transfer_inside(outer)
        inner.room = outer.archive.room
        inner.load(child, data[8:], int.from_bytes(data[:7], "little"), False)
        outer.children[len(outer.children)], outer.archive.room = child, min(outer.archive.room, inner.archive.room)
    return hold_object(vm, child)


cdef Value grant_what_the_base_lacks(Machine* vm, Value* _, int __) except -1:
    cdef Value name
    for text in transfer_of(vm).grants:
        name = symbol_from_python(vm, text)
        if is_instance(global_value(vm, name), &missing_grant_info) and name_of(global_value(vm, name)) == name:
            set_global(vm, name, load_in_python(vm, &name, SAVED_GRANT))
    return UNSPECIFIED

cdef Value save_version(Machine* _, Value* args, int64_t __) noexcept nogil:
    cdef Archive* archive = <Archive*>args[0]
    write_bindings(archive)
    write_changes(archive)
    write_supplement(archive)
    return UNSPECIFIED

cdef Value load_version(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Loads an archive. If its second argument is true, it keeps the objects by number."""
    cdef Archive* archive = <Archive*>args[0]
    load_body(vm, archive)
    if archive.base.count and not archive.starts.count:
        in_python(vm, grant_what_the_base_lacks, NULL, 0)
    if args[1] != FALSE:
        keep_offered_objects(archive)
    return UNSPECIFIED


def catalogue_of(Environment environment not None):
    """For the environment's present version. It is made once, and forks share it until they change."""
    cdef Environment version
    cdef Transfer transfer
    cdef Catalogue catalogue = environment.catalogue
    if catalogue is None:
        version, transfer = copy_version(environment, environment), new_transfer(None, None)
        body = transfer.save(version)
        catalogue = make_catalogue(version, transfer.archive.objects.data, transfer.archive.content_count, body,
                                   transfer.archive.content_size)
        if environment.segment is version.segment:
            environment.catalogue = catalogue
    return catalogue


cdef inline int64_t charged_bytes(Version version) noexcept:
    return 0 if version.segment is None else (version.segment.total - version.inherited.total) * sizeof(Value)


def save(Environment environment not None, Catalogue base, dict grants):
    """Returns the body, the turn's number and the bytes that the environment is charged for. Adds to `grants`."""
    cdef Catalogue known = environment.catalogue
    cdef Environment version = copy_version(environment, environment)
    # A version keeps the bytes that it was restored from, and so its digest, whatever this release would write.
    body = known.body if base is None and grants is None and known is not None else None
    return body or new_transfer(base, grants).save(version), version.roots.turn, charged_bytes(version)


cdef Environment load_environment(Transfer transfer, kind, bytes body, Limits limits, int64_t turn, int64_t charged):
    cdef Environment environment = blank_heir(transfer.base, kind, limits)
    cdef Value objects
    transfer.load(environment, body, turn, transfer.base is None)
    if transfer.base is None:
        objects = slots(environment.roots.exports)[EXPORT_VALUE]
        environment.roots.exports = NIL
        environment.inherited.total = max(environment.segment.total - charged // <int64_t>sizeof(Value), 0)
        version = copy_version(environment, environment)
        environment.catalogue = make_catalogue(version, items(objects), length_of(objects), body,
                                               transfer.archive.content_size)
    return environment


def restore(kind, bytes body not None, Catalogue base, dict grants not None, Limits saved not None, Limits limits,
            int64_t turn, int64_t charged):
    limits = saved.overridden(limits)
    return load_environment(new_load(base, grants, limits), kind, body, limits, turn, charged)


def deep_copy(Environment environment not None):
    """Returns a copy made through a whole snapshot, in which every host function is the same one, whatever its name."""
    cdef Environment version = copy_version(environment, environment)
    cdef Transfer saving = new_transfer(None, None), loading = new_transfer(None, {})
    saving.functions = []
    body = saving.save(version)
    loading.functions = saving.functions[::-1]
    return load_environment(loading, type(environment), body, version.limits, version.roots.turn, charged_bytes(version))
