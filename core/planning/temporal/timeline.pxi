# Gives each event of a sequence its earliest time, or finds that there is none. This is a simple temporal network.
#
# An event is the start or the end of a durative action, an action that takes no time, or a timed literal. It waits only
# for the earlier events with which it interferes, through a resource: a fact or a term. Times are whole nanoseconds.

from strobe.planning.errors import ModelError

cpdef enum Role:
    INSTANT
    START
    END
    TIMED

cdef enum:
    READS = 0
    WRITES = 1
    ADDS_TO = 2                 # a write that commutes with others of its kind
    GUARDS = 3                  # a read by an invariant, which needs no separation from writes
    USES = 4
    NOBODY = -1
    TIMED_OWNER = -2

cdef int64_t SECOND = 1_000_000_000
cdef int64_t HORIZON = 4_000_000_000 * SECOND

cdef struct Stamp:
    int64_t time
    int32_t owner               # the start of the action that made it, or NOBODY or TIMED_OWNER
    int32_t round               # stamps of earlier rounds do not count

cdef struct Event:
    int64_t time
    int64_t earliest            # for a start, as later events have forced it to be
    int64_t shortest, longest   # for a start, its duration
    int32_t move
    int32_t partner             # the other end of its action, or -1

cdef struct Record:             # of the ways to a state that have been admitted
    double lateness             # this and the next are the least of any
    double elapsed
    int64_t ways


@cython.final
@cython.internal
cdef class Footprint:
    """What the timeline needs to know of an operator."""

    cdef Role role
    cdef Lists uses             # resources, for each of READS to GUARDS
    cdef int32_t partner        # the operator at the other end of its action
    cdef int32_t invariant      # a condition
    cdef int32_t shortest, longest  # expressions; `longest` is -1 if there is no bound
    cdef int64_t time           # of a timed literal


@cython.final
cdef class Timeline:
    cdef StateSpace space
    cdef Operators operators
    cdef Meter meter
    cdef object describe
    cdef list footprints        # by move, or None until it is first needed
    cdef Ints timed             # the moves of the timed literals, in order
    cdef int64_t separation
    cdef int64_t margin         # between an invariant and the writes before and after it
    cdef Ints events, running   # `running` holds the starts that have no end yet
    cdef int32_t timed_count    # the timed literals among the events
    cdef Ints stamps            # by resource and use
    cdef Ints guards            # by resource, how many actions under way guard it
    cdef int32_t round
    cdef int64_t last_intrusion  # the latest write to a resource that was guarded
    cdef Rows states            # those that a search has reached
    cdef Ints records           # a Record by state
    cdef double elapsed         # how much of the running actions' time the events have used up

    def __cinit__(self, StateSpace space, describe, timed, double separation):
        """`describe(operator)` returns the fields of its Footprint, and `timed` lists the timed literals' operators."""
        self.space, self.operators, self.meter, self.describe = space, space.operators, space.meter, describe
        self.meter.hold(8 * self.operators.owners.size)
        self.footprints, self.timed = [None] * self.operators.owners.size, space.moves_from(timed)
        self.separation = ticks(separation)
        self.events, self.running, self.stamps = Ints(self.meter), Ints(self.meter), Ints(self.meter)
        self.guards, self.states, self.records = Ints(self.meter), Rows(self.meter), Ints(self.meter)

    cdef inline Footprint footprint(self, int32_t move):
        return <Footprint>self.footprints[move]

    cdef Footprint learn(self, int32_t move):
        cdef Footprint footprint = self.footprints[move]
        cdef int32_t resource
        if footprint is not None:
            return footprint
        self.meter.hold(400)
        footprint = Footprint.__new__(Footprint)
        footprint.role, uses, footprint.partner, invariant, footprint.shortest, footprint.longest, time = self.describe(move)
        footprint.invariant, footprint.time, footprint.uses = self.operators.pack(invariant), ticks(time), Lists(self.meter)
        for resources in uses:
            for resource in resources:
                footprint.uses.items.push(resource)
                if resource >= self.guards.size:
                    self.guards.resize(resource + 1, 0)
                    self.stamps.resize(self.guards.size * USES * (sizeof(Stamp) // sizeof(int32_t)), 0)
            footprint.uses.end_list()
        self.footprints[move] = footprint
        return footprint

    cdef inline Event* event(self, int32_t number) noexcept:
        return <Event*>self.events.data + number

    cdef inline int32_t event_count(self) noexcept:
        return self.events.size // (sizeof(Event) // sizeof(int32_t))

    cdef inline Stamp* stamp(self, int32_t resource, int32_t use) noexcept:
        return <Stamp*>self.stamps.data + <Py_ssize_t>resource * USES + use

    cdef void clear(self) noexcept:
        self.events.size = self.running.size = self.timed_count = 0

    cdef int push(self, int32_t move, const int32_t* before) except -1:
        """Appends a move and any sequel, given the state before it. Returns False if it can have no duration."""
        cdef Footprint footprint = self.learn(move)
        cdef int32_t at, number = self.event_count()
        self.events.resize(self.events.size + sizeof(Event) // sizeof(int32_t), 0)
        cdef Event* event = self.event(number)
        event.move, event.partner = move, -1
        self.meter.spend(4 + self.running.size)
        self.timed_count += footprint.role == TIMED
        if footprint.role == END:
            for at in range(self.running.size):
                if self.event(self.running.data[at]).move == footprint.partner:
                    event.partner = self.running.data[at]
                    self.event(event.partner).partner = number
                    self.running.data[at] = self.running.pop()
                    break
        if footprint.role != START:
            return True
        cdef Expressions expressions = self.operators.fluents.expressions
        event.shortest = ticks(expressions.value(footprint.shortest, before))
        event.longest = HORIZON if footprint.longest < 0 else ticks(expressions.value(footprint.longest, before))
        if footprint.partner < 0 or event.shortest > event.longest:
            return False
        self.learn(footprint.partner)
        self.running.push(number)
        return self.operators.sequel_of(move) < 0 or self.push(footprint.partner, NULL)

    cdef bint invariants_hold(self, const int32_t* state) noexcept:
        cdef int32_t start
        for start in self.running.data[:self.running.size]:
            if not self.operators.holds(self.footprint(self.event(start).move).invariant, state):
                return False
        return True

    cdef inline int64_t after(self, Stamp* stamp, int64_t gap, int32_t owner) noexcept:
        if stamp.round != self.round:
            return 0
        return stamp.time if stamp.owner == owner != NOBODY else stamp.time + gap

    cdef int64_t earliest(self, Footprint footprint, int32_t owner) noexcept:
        """Returns the earliest time for an event. It needs no separation from the events that have the same owner."""
        cdef int64_t time = 0, gap
        cdef int32_t use, resource
        cdef Stamp* stamps
        for use in range(USES):
            gap = self.margin if use == GUARDS else self.separation
            for resource in footprint.uses.first(use)[:footprint.uses.length(use)]:
                stamps = self.stamp(resource, 0)
                time = max(time, self.after(stamps + WRITES, gap, owner))
                if use != ADDS_TO:
                    time = max(time, self.after(stamps + ADDS_TO, gap, owner))
                if use == WRITES or use == ADDS_TO:
                    time = max(time, self.after(stamps + READS, gap, owner), self.after(stamps + GUARDS, self.margin, owner))
                    if self.guards.data[resource]:
                        time = max(time, self.last_intrusion)
        self.meter.unreported += 2 + footprint.uses.items.size
        return time

    cdef void mark(self, Footprint footprint, int64_t time, int32_t owner) noexcept:
        cdef int32_t use, resource
        cdef Stamp* stamp
        for use in range(USES):
            for resource in footprint.uses.first(use)[:footprint.uses.length(use)]:
                stamp = self.stamp(resource, use)
                if stamp.round != self.round or stamp.time <= time:
                    stamp.time, stamp.owner, stamp.round = time, owner, self.round
                if use == GUARDS:
                    self.guards.data[resource] += 1 if footprint.role == START else -1
                elif use != READS and self.guards.data[resource]:
                    # An invariant may hold only if the writes during it keep their order.
                    self.last_intrusion = max(self.last_intrusion, time)

    cdef int delay(self, Event* start, int64_t end, int32_t* delayed) noexcept:
        """Makes a start late enough for its action to last until `end`, and returns whether that moved it."""
        if end - start.longest <= start.time:
            return False
        delayed[0] += not start.earliest
        start.earliest = end - start.longest
        return True

    cdef int sweep(self, int32_t* delayed) except -2:
        """Times the events in order. Returns whether a start had to be delayed, or -1 if a timed literal is missed."""
        cdef int32_t number, owner, moved = False
        cdef int64_t time
        cdef Event* event
        cdef Footprint footprint
        if self.round == INT32_MAX:
            self.round = 0
            clear_words(self.stamps.data, self.stamps.size)
        self.round, self.last_intrusion = self.round + 1, 0
        clear_words(self.guards.data, self.guards.size)
        self.meter.spend(self.guards.size // 16)
        for number in range(self.event_count()):
            event = self.event(number)
            footprint = self.footprint(event.move)
            owner = event.partner if footprint.role == END else TIMED_OWNER if footprint.role == TIMED else number
            time = self.earliest(footprint, owner)
            if footprint.role == START:
                time = max(time, event.earliest, self.earliest(self.footprint(footprint.partner), owner) - event.longest)
            elif footprint.role == END:
                time = max(time, self.event(owner).time + self.event(owner).shortest)
                moved |= self.delay(self.event(owner), time, delayed)
            elif footprint.role == TIMED:
                if time > footprint.time:
                    return -1
                time = footprint.time
            if time > HORIZON:
                return -1
            event.time = time
            self.mark(footprint, time, owner)
        self.elapsed = 0
        for number in self.running.data[:self.running.size]:
            time = self.earliest(self.footprint(self.footprint(self.event(number).move).partner), number)
            moved |= self.delay(self.event(number), time, delayed)
            self.elapsed += max(time - self.event(number).time, 0)
        return moved

    cdef int settle(self) except -1:
        """Finds the earliest times, and returns whether there are any."""
        cdef int32_t move, number, moved, sweeps = 0, delayed = 0
        for number in range(self.event_count()):
            self.event(number).earliest = 0
        # A longest path goes back from each end to its start at most once, so further sweeps prove a cycle.
        while True:
            moved = self.sweep(&delayed)
            sweeps += 1
            if moved < 0 or sweeps > delayed + 1:
                return False
            if not moved:
                break
        for move in self.timed.data[self.timed_count:self.timed.size]:
            if self.earliest(self.learn(move), TIMED_OWNER) > self.footprint(move).time:
                return False
        return True

    cdef double lateness(self) noexcept:
        """Returns a measure of how late the events leave their resources."""
        cdef Py_ssize_t at
        cdef Stamp* stamps = <Stamp*>self.stamps.data
        cdef double total = 0
        for at in range(self.guards.size * USES):
            if stamps[at].round == self.round:
                total += stamps[at].time
        self.meter.unreported += self.guards.size // 2
        return total

    cdef double length_in_steps(self) noexcept:
        """Returns the time at which the actions end, in units of their mean duration."""
        cdef double total = 0, latest = 0
        cdef int32_t number, count = 0
        cdef Event* event
        for number in range(self.event_count()):
            event = self.event(number)
            if event.shortest:
                total, count, latest = total + event.shortest, count + 1, max(latest, event.time + event.shortest)
        return latest * count / total if count else 0

    cdef int32_t admit(self, const int32_t* state) except -2:
        """
        Judges the events as a way to `state`. Returns how many ways to it were admitted before, or -1 to refuse.

        It admits a way that can be timed, if that is the earliest yet or leaves the running actions the most time.
        """
        if not self.invariants_hold(state) or not self.settle():
            return -1
        cdef double lateness = self.lateness()
        cdef int32_t known = self.states.count, number = self.states.add(state, self.operators.words)
        self.records.resize(self.states.count * (sizeof(Record) // sizeof(int32_t)), 0)
        cdef Record* record = <Record*>self.records.data + number
        if number == known:
            record[0] = Record(INFINITY, INFINITY, 0)
        if lateness >= record.lateness and self.elapsed >= record.elapsed:
            return -1
        record[0] = Record(min(lateness, record.lateness), min(self.elapsed, record.elapsed), record.ways + 1)
        return record.ways - 1

    def schedule(self, state, plan):
        """
        Returns (operator, start, duration) for each action of a valid sequence, or None if it cannot be timed.

        An action that takes no time has None for a duration.
        """
        cdef Ints now = self.space.state_from(state), after = Ints(self.meter, now.size)
        cdef int32_t move, number
        cdef Event* event
        cdef list timed = []
        self.clear()
        for move in plan:
            self.operators.check(move)
            self.operators.apply(move, now.data, after.data)
            if not self.push(move, now.data) or not self.invariants_hold(after.data):
                return None
            now, after = after, now
        # An invariant needs no separation, but a plan is safer with it.
        for self.margin in (self.separation, 0):
            if self.settle():
                break
        else:
            return None
        self.margin = 0
        for number in range(self.event_count()):
            event = self.event(number)
            if self.footprint(event.move).role == START:
                timed.append((event.move, seconds(event.time), seconds(self.event(event.partner).time - event.time)))
            elif self.footprint(event.move).role == INSTANT:
                timed.append((event.move, seconds(event.time), None))
        return timed


cdef int64_t ticks(double time) except -1:
    if not 0 <= time * SECOND <= HORIZON:
        raise ModelError(f"a time or a duration must be from 0 to {HORIZON // SECOND:,}, unlike {time:.12g}")
    cdef int64_t whole = <int64_t>time
    return whole * SECOND + <int64_t>((time - whole) * SECOND + 0.5)

cdef object seconds(int64_t time):
    return <object>time / <object>SECOND if time % SECOND else time // SECOND
