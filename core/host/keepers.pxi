# What an environment can belong to: a pool of memory that it shares with others, and a keeper that records its commits.

cdef enum:
    RESERVED_SHARE = 8          # the last eighth of a pool is for slight growth, so that a glutton stops nobody else
    SLIGHT_GROWTH = 1 << 13     # words that a commit may take from the reserve
    SLIGHT_SCRATCH = 1 << 20    # words that a running turn may take from it
    LEAST_SCRATCH = 1 << 14     # words that a running turn gets even from a full pool


@cython.final
cdef class MemoryPool:
    """Bounds the bytes that some environments hold together, with their turns that are under way."""

    cdef int64_t capacity_words, used_words

    def __init__(self, capacity):
        self.capacity_words = min(capacity, <object>UNLIMITED) // sizeof(Value)

    @property
    def capacity(self):
        return self.capacity_words * sizeof(Value)

    @property
    def used(self):
        return self.used_words * sizeof(Value)

    def charge(self, int64_t size):
        """Counts bytes that are held outside its environments. A negative size gives them back."""
        self.used_words += size // <int64_t>sizeof(Value)

    def has_room(self, int64_t size):
        """Whether an environment that holds so many bytes may join."""
        return size // <int64_t>sizeof(Value) <= self.room(0, SLIGHT_GROWTH)

    cdef inline int64_t room(self, int64_t reserved, int64_t slight) noexcept:
        """The words by which a turn may grow, of which it has `reserved` some already."""
        cdef int64_t free_words = self.capacity_words - self.used_words + reserved
        return max(free_words - self.capacity_words // RESERVED_SHARE, min(free_words, slight), 0)

    cdef inline bint is_overrun(self) noexcept:
        """Whether over half the reserve is gone. Long turns then stop growing, to leave the rest for short ones."""
        return self.used_words > self.capacity_words - self.capacity_words // (2 * RESERVED_SHARE)


cdef object out_of_total_memory(MemoryPool pool):
    return face.OutOfTotalMemory(f"out of memory: all conversations together may hold {pool.capacity:,} bytes")


cdef class Keeper:
    """What an environment is put in the care of, by `set_keeper`. Its forks have none."""

    cdef readonly MemoryPool pool

    def __init__(self, MemoryPool pool=None):
        self.pool = pool

    def record(self, Turn turn not None, error):
        """
        Hears of a prepared turn that changes the environment or, with an error, of one that has failed. It may return an
        object that takes over the publishing: by `commit`, or by `publish_async` and then, once closed, `sync_async`.
        """


cdef inline int64_t charged_words(Version version) noexcept:
    return 0 if version.segment is None else version.segment.total - version.inherited.total

cdef inline void charge_pool(Environment environment, int64_t words) noexcept:
    if environment.keeper is not None and environment.keeper.pool is not None:
        environment.keeper.pool.used_words += words


def keeper_of(Environment environment not None):
    return environment.keeper


def set_keeper(Environment environment not None, Keeper keeper):
    charge_pool(environment, -charged_words(environment))
    environment.keeper = keeper
    charge_pool(environment, charged_words(environment))


def set_retired(Environment environment not None, bint has_left):
    """A retired environment has left its conversation, and admits no more turns of messages."""
    environment.is_retired = has_left


def is_retired(Environment environment not None):
    return bool(environment.is_retired)


def is_busy(Environment environment not None):
    """Whether a turn is under way in it."""
    return environment.holder is not None and environment.holder.process == process_number


def version_of(Environment environment not None):
    """Like `fork`, but the copy is charged for the same memory as the original."""
    return copy_version(environment, environment)


def revert(Environment environment not None, Environment version not None, error):
    """Returns the environment to a version of its own, at once. A turn that is under way raises `error` as it commits."""
    charge_pool(environment, charged_words(version) - charged_words(environment))
    if environment.holder is not None:
        environment.holder.spoilt_by = error
    environment.roots, environment.inherited, environment.layer = version.roots, version.inherited, version.layer
    environment.revision += environment.is_conversation
    environment.catalogue, environment.segment = version.catalogue, version.segment


def memory_of(Environment environment not None, others=()):
    """The bytes that the environment is charged for, and those that other versions of it keep alive beyond that."""
    if not others:
        return charged_words(environment) * sizeof(Value)
    cdef set seen = set()
    cdef Environment version
    cdef Segment segment
    cdef int64_t words = 0
    for version in (environment, *others):
        segment = version.segment
        while segment is not None and segment not in seen:
            seen.add(segment)
            if version is not environment:
                words += segment.total - (0 if segment.parent is None else segment.parent.total)
            segment = segment.parent
    return (charged_words(environment) + words) * sizeof(Value)
