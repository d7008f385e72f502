# A chain: a checkpoint, which is a difference from the base, and then deltas, each of which holds what has changed since
# the one before. Entries are numbered on from the base's through the whole chain, so a delta can refer to any of them.

cdef enum:
    MAX_CHAIN_ENTRIES = 1 << 30


@cython.final
@cython.no_gc_clear
cdef class DeltaChain:
    """What the next delta needs: the version that the last one left, and the numbers of the objects written so far."""

    cdef Catalogue base
    cdef Environment version
    cdef ChainIndex numbering
    cdef int64_t count
    cdef int writers                # saves that are reading `numbering`, perhaps without the GIL
    cdef bint is_broken             # it could not be kept up, and gives no more deltas

    def __dealloc__(self):
        cdef int64_t index
        for index in range(self.numbering.places.capacity):
            if not is_fixnum(self.numbering.places.data[2 * index]):
                release_foreign(self.numbering.places.data[2 * index])
        clear_map(&self.numbering.places, 0)
        trim_buffer(&self.numbering.blocks, 0)

    @property
    def size(self):
        """The bytes of its tables."""
        return (2 * self.numbering.places.capacity + self.numbering.blocks.capacity) * sizeof(Value)

    def distance(self, Environment version not None):
        """The bytes of heap that the version does not share with the chain's, which a delta has to read."""
        cdef Segment segment = version.segment, shared = common_ancestor(segment, self.version.segment)
        return (0 if segment is None else segment.total - (0 if shared is None else shared.total)) * sizeof(Value)

    def delta(self, Environment version not None):
        """
        What a descendant of the chain's version has changed, or None if only a checkpoint can hold that. The descendant
        is kept, and must take no more turns.
        """
        cdef Segment base = self.base.version.segment
        if (self.is_broken or self.count > MAX_CHAIN_ENTRIES
                or common_ancestor(version.segment, base) is not common_ancestor(self.version.segment, base)):
            return None
        cdef Transfer transfer = new_transfer(self.base, None)
        cdef Delta delta = Delta.__new__(Delta)
        transfer.previous, transfer.archive.chain = self.version, &self.numbering
        delta.before, delta.after, delta.start = self.version, version, self.count
        self.writers += 1
        try:
            delta.body = transfer.save(delta.after)
        except face.SnapshotError:
            return None     # what cannot be saved may be garbage, which a checkpoint does not visit
        finally:
            self.writers -= 1
        delta.objects, transfer.archive.objects = transfer.archive.objects, Buffer(NULL, 0, 0)
        delta.objects.count = transfer.archive.content_count
        return delta

    def advance(self, Delta delta not None):
        """Makes the delta the chain's last. Doing so again changes nothing."""
        if self.version is not delta.after and self.may_change(delta.before):
            self.number(delta.objects.data, delta.objects.count, True)
            self.version = delta.after

    def retreat(self, Delta delta not None):
        """Undoes `advance`."""
        if self.version is not delta.before and self.may_change(delta.after):
            self.count = delta.start
            self.number(delta.objects.data, delta.objects.count, False)
            self.count, self.version = delta.start, delta.before

    cdef bint may_change(self, Environment expected) noexcept:
        self.is_broken |= self.writers > 0 or self.version is not expected
        return not self.is_broken

    cdef int number(self, Value* objects, int64_t count, bint is_added) except -1:
        """Gives the objects the next numbers, or takes them away."""
        cdef Machine* vm = borrow_machine(&standard.roots, 0, UNLIMITED)
        cdef int64_t index
        cdef Value key
        for index in range(count):
            key = numbering_key(objects[index])
            # What is known by address is held, lest something else come to have that address.
            if not is_fixnum(key) and not (self.numbering.places.count and map_place(&self.numbering.places, key)[0]):
                retain_foreign(key)
            if key:
                set_number(vm, &self.numbering, key, self.count + index + 1 if is_added else 0)
        self.count += count
        return_machine(vm)
        return 0


@cython.final
@cython.no_gc_clear
cdef class Delta:
    """A body that `DeltaChain.delta` has written, and what it takes to make that part of the chain."""

    cdef readonly bytes body
    cdef Environment before, after
    cdef int64_t start
    cdef Buffer objects

    def __dealloc__(self):
        trim_buffer(&self.objects, 0)


cdef inline void retain_foreign(Value value) noexcept:
    if is_symbol(value):
        retain_symbol(symbol_of(value))
    else:
        Py_INCREF(<object>host_of(value))

cdef int number_in_steps(DeltaChain chain, Value* objects, int64_t count) except -1:
    """Numbers the objects of a chain that no other thread has yet, and lets other threads run meanwhile."""
    cdef int64_t start, step = FIRST_SLICE
    for start in range(0, count, step):
        chain.number(objects + start, min(count - start, step), True)
        if start:
            with nogil:
                pass
    return 0


def checkpoint(Environment version not None, Catalogue base not None, fuel=None):
    """Returns the version's difference from the base, and the chain that it begins. Raises OutOfFuel past `fuel`."""
    cdef DeltaChain chain = DeltaChain.__new__(DeltaChain)
    cdef Transfer transfer = new_transfer(base, None)
    chain.base, chain.version = base, copy_version(version, version)
    limits = no_limits if fuel is None else Limits(fuel=fuel, memory=None, seconds=None)
    body = transfer.write(chain.version, &save_info, FALSE, limits)
    number_in_steps(chain, transfer.archive.objects.data, transfer.archive.content_count)
    return body, chain


def replay(list bodies not None, Catalogue base not None, dict grants not None, Limits limits not None, int64_t turns):
    """Returns the environment that a checkpoint and its deltas leave, and their chain."""
    cdef Environment environment = blank_heir(base, type(base.version), limits)
    cdef Transfer transfer = new_load(base, grants, limits)
    cdef Turn turn = new_turn(environment, transfer)
    cdef DeltaChain chain = DeltaChain.__new__(DeltaChain)
    cdef int64_t index
    cdef Value objects
    try:
        wait_for_admission(turn)
        turn.start(environment, no_limits, None)
        for index in range(len(bodies)):
            transfer.children = {}
            transfer.read(turn, <bytes?>bodies[index], True)
            # The loader tells what it has already checked by its being committed.
            turn.seal(base.version.segment, False)
        for index in range(len(bodies)):
            objects = loaded_objects(turn.vm, index)
            number_in_steps(chain, items(objects), length_of(objects))
        turn.vm.roots.exports, turn.vm.roots.turn = NIL, turns
        turn.seal(base.version.segment, True)
        turn.commit()
    finally:
        turn.close()
    chain.base, chain.version = base, copy_version(environment, environment)
    return environment, chain


def turns_behind(Environment environment not None):
    """How many turns lie behind the version. A binding's history counts in these."""
    return environment.roots.turn
