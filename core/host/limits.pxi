# `strobe.Limits`, and the numbers that a turn runs under.

cdef enum:
    DEFAULT_FUEL = 100_000_000
    DEFAULT_MEMORY = 128 << 20

cdef struct Budget:
    int64_t fuel
    int64_t memory_words
    double seconds              # 0 for no limit


cdef object checked_limit(str name, value, kinds):
    if value is not None and value is not ...:
        if isinstance(value, bool) or not isinstance(value, kinds):
            raise TypeError(f"{name} must be {'an integer' if kinds is int else 'a number'} or None, not {value!r}")
        if not value > 0:
            raise ValueError(f"{name} must be positive, or None for no limit, not {value!r}")
    return value


@cython.final
cdef class Limits:
    """
    What an environment may use. None means no limit.

    `fuel` (about one unit for each call) and `seconds` are per turn. `memory`, in bytes, is what the
    environment holds, the running turn included. Where limits override others, only the named fields do.
    """

    cdef tuple named            # fuel, memory and seconds, with ... for each that was not named
    cdef Budget budget

    def __init__(self, *, fuel=..., memory=..., seconds=...):
        self.named = (checked_limit("fuel", fuel, int), checked_limit("memory", memory, int),
                      checked_limit("seconds", seconds, (int, float)))
        self.budget.fuel = min(self.fuel or UNLIMITED, <object>UNLIMITED)
        self.budget.memory_words = min((self.memory or UNLIMITED) // sizeof(Value), <object>UNLIMITED // sizeof(Value))
        self.budget.seconds = self.seconds or 0

    @property
    def fuel(self):
        return DEFAULT_FUEL if self.named[0] is ... else self.named[0]

    @property
    def memory(self):
        return DEFAULT_MEMORY if self.named[1] is ... else self.named[1]

    @property
    def seconds(self):
        return None if self.named[2] is ... else self.named[2]

    cdef dict named_fields(self):
        return {name: value for name, value in zip(("fuel", "memory", "seconds"), self.named) if value is not ...}

    cdef Limits overridden(self, Limits other):
        return self if other is None else Limits(**(self.named_fields() | other.named_fields()))

    cdef inline void override(self, Budget* budget) noexcept:
        if self.named[0] is not ...:
            budget.fuel = self.budget.fuel
        if self.named[1] is not ...:
            budget.memory_words = self.budget.memory_words
        if self.named[2] is not ...:
            budget.seconds = self.budget.seconds

    def __eq__(self, other):
        if not isinstance(other, Limits):
            return NotImplemented
        return (self.fuel, self.memory, self.seconds) == (other.fuel, other.memory, other.seconds)

    def __hash__(self):
        return hash((self.fuel, self.memory, self.seconds))

    def __repr__(self):
        return f"Limits({', '.join([f'{name}={value!r}' for name, value in self.named_fields().items()])})"

    def __reduce__(self):
        return import_module("functools").partial(Limits, **self.named_fields()), ()


cdef Limits default_limits = Limits()
cdef Limits no_limits = Limits(fuel=None, memory=None, seconds=None)
cdef Limits free_of_charge = Limits(fuel=None, seconds=None)    # for what the host does itself
BOOKKEEPING = no_limits     # for the host's own few steps in the library, which are no part of an environment's `usage`
