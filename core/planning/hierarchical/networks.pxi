# Task networks: packing, unpacking, replacing a task, and what a network promises.
#
# A network is a front, a small graph in topological order whose tasks may hold variables, and a tail, a shared list of
# ground tasks that follow one another and all of the front. So a step costs nothing for the tasks that wait in line.

cdef struct Task:
    int32_t symbol
    int origin                  # 0 for the problem's own tasks; where actions are shared, siblings have one number
    int arity, fanout
    int terms, successors       # where they are in the pool

cdef struct Packed:             # then each task: its first four fields, its terms and its successors; then the sorts
    int tail
    int focus_start, focus_end  # unless this range is empty, the next step is on one of its tasks
    int tasks, variables

cdef enum:
    TASK_WORDS = 6
    PACKED_WORDS = 5

cdef enum:                      # the fields of an outlook, which sums up what is left in a network
    COST
    ROOTS                       # how many of the problem's own tasks are left
    SUPPLIES                    # a bit for each goal atom that some task may add

cdef enum:                      # marks on tasks
    WAITS = 1
    FOLLOWS = 2

cdef enum:
    MOST_COST = 0x1FFFFFFF


@cython.final
@cython.internal
cdef class Networks:
    cdef Bindings bindings
    cdef list symbols
    cdef int width              # variables below it belong to the operator being matched
    cdef Packed header
    cdef int count              # of the front's tasks
    cdef Ints fronts, drafts, pool, places, renamed, origins, key
    cdef Rows tails, patterns
    cdef Ints outlook           # of the network last packed
    cdef Ints tail_outlooks, pattern_outlooks

    def __init__(self, Meter meter, Bindings bindings, list symbols, int width, int goals):
        self.bindings, self.symbols, self.width = bindings, symbols, width
        self.fronts, self.drafts, self.pool, self.places = Ints(meter), Ints(meter), Ints(meter), Ints(meter)
        self.renamed, self.origins, self.key, self.pattern_outlooks = Ints(meter), Ints(meter), Ints(meter), Ints(meter)
        self.outlook = Ints(meter, SUPPLIES + (goals + 31) // 32)
        self.tail_outlooks = Ints(meter, self.outlook.size)
        self.tails, self.patterns = Rows(meter), Rows(meter)
        self.tails.add(self.key.data, 0)

    cdef inline Task* front(self, int place) noexcept:
        return <Task*>self.fronts.data + place

    cdef inline Task* draft(self, int place) noexcept:
        return <Task*>self.drafts.data + place

    cdef inline int start_draft(self, int count) except -1:
        return self.drafts.resize(count * TASK_WORDS, 0)

    cdef inline int32_t* terms(self, Task* task) noexcept:
        return self.pool.data + task.terms

    cdef inline int successor(self, Task* task, int index) noexcept:
        return self.pool.data[task.successors + index]

    cdef int unpack(self, int32_t* words) except -1:
        """Unpacks a network into the front, which is then empty only if the whole network is."""
        cdef int place
        self.header = (<Packed*>words)[0]
        self.count, self.pool.size = self.header.tasks, 0
        words += PACKED_WORDS
        if self.count == 0 and self.header.tail:
            self.count, words = 1, self.tails.row(self.header.tail)
            self.header.tail, words = words[0], words + 1
        self.fronts.resize(self.count * TASK_WORDS, 0)
        for place in range(self.count):
            self.front(place)[0] = Task(words[0], words[1], words[2], words[3], self.pool.size, self.pool.size + words[2])
            self.pool.extend(words + 4, words[2] + words[3])
            words += 4 + words[2] + words[3]
        return self.bindings.declare(self.width, words, self.header.variables)

    cdef int list_free(self, Ints free) except -1:
        """Lists the tasks in focus that nothing precedes."""
        cdef int place, index, start = self.header.focus_start, end = self.header.focus_end or self.count
        self.places.size = free.size = 0
        self.places.resize(self.count, True)
        for place in range(end):
            if self.places.data[place] and place >= start:
                free.push(place)
            for index in range(self.front(place).fanout):
                self.places.data[self.successor(self.front(place), index)] = False
        return 0

    cdef int may_gain_partner(self, int place) except -1:
        """Returns whether a task that does not follow this free action may yet free an equal one. Overwrites `places`."""
        cdef Task* action = self.front(place)
        cdef Task* task
        cdef int other, index, marks
        self.places.size = 0
        self.places.resize(self.count, 0)
        self.places.data[place] = FOLLOWS
        for other in range(self.count):
            task, marks = self.front(other), self.places.data[other]
            for index in range(task.fanout):
                self.places.data[self.successor(task, index)] |= marks | WAITS
            if marks & FOLLOWS:
                continue
            if task.symbol != action.symbol:
                if action.symbol in (<Symbol>self.symbols[task.symbol]).leads_to:
                    return True
            elif marks & WAITS and task.origin != action.origin and agree(self.terms(task), self.terms(action), task.arity):
                return True
        return False

    cdef int push_successors(self, Task* task) except -1:
        cdef int index
        for index in range(task.fanout):
            self.pool.push(self.places.data[self.successor(task, index)])
        return 0

    cdef int move_to_draft(self) except -1:
        """Copies each task of the front to where `places` says, or nowhere for -1."""
        cdef int place
        for place in range(self.count):
            if self.places.data[place] >= 0:
                self.draft(self.places.data[place])[0] = self.front(place)[0]
                self.draft(self.places.data[place]).successors = self.pool.size
                self.push_successors(self.front(place))
        return 0

    cdef int remove(self, Ints gone) except -1:
        """Drafts the front without some free tasks, given in order."""
        cdef int place, skipped = 0
        self.places.resize(self.count, 0)
        for place in range(self.count):
            self.places.data[place] = place - skipped
            if skipped < gone.size and gone.data[skipped] == place:
                self.places.data[place], skipped = -1, skipped + 1
        self.start_draft(self.count - gone.size)
        return self.move_to_draft()

    cdef int replace(self, int old, list subtasks, int origin, Ints overtaken) except -1:
        """Drafts the front with subtasks for a free task. Given `overtaken`, they go first and precede those tasks."""
        cdef int count = len(subtasks), start = old if overtaken is None else 0, place, other
        cdef Subtask subtask
        cdef Task* task
        self.places.resize(self.count, 0)
        for place in range(self.count):
            self.places.data[place] = place + (count if place >= start else 0) - (place > old)
        self.places.data[old] = -1
        self.start_draft(self.count + count - 1)
        self.move_to_draft()
        for place in range(count):
            subtask, task = <Subtask>subtasks[place], self.draft(start + place)
            task[0] = Task(subtask.symbol, origin, subtask.terms.size, 0, self.pool.size, 0)
            self.pool.extend(subtask.terms.data, task.arity)
            task.successors = self.pool.size
            for other in subtask.successors.data[:subtask.successors.size]:
                self.pool.push(start + other)
            if subtask.successors.size == 0:
                self.push_successors(self.front(old))
                if overtaken is not None:
                    for other in overtaken.data[:overtaken.size]:
                        if other != old:
                            self.pool.push(self.places.data[other])
            task.fanout = self.pool.size - task.successors
        return 0

    cdef bint ends_in_line(self, int count) noexcept:
        """Returns whether the last of the first `count` drafted tasks is ground and follows all the others."""
        cdef int place, index
        cdef Task* task = self.draft(count - 1)
        for index in range(task.arity):
            if self.bindings.resolve(self.terms(task)[index]) < 0:
                return False
        for place in range(count - 2, -1, -1):
            task, index = self.draft(place), 0
            while index < task.fanout and self.successor(task, index) >= count:
                index += 1
            if index == task.fanout:
                return False
        return True

    cdef int pack(self, Ints words, int tail, int focus_start, int focus_end, bint with_siblings) except -1:
        """Appends the draft in a form that equal networks share, and sets `outlook`."""
        cdef int count = self.drafts.size // TASK_WORDS, start = words.size, place, index, term, fanout_at
        cdef Task* task
        while count and self.ends_in_line(count):
            count -= 1
            tail = self.prepend(self.draft(count), tail)
        self.start_outlook(tail)
        words.resize(start + PACKED_WORDS, 0)
        self.renamed.size = self.origins.size = 0
        for place in range(count):
            task = self.draft(place)
            self.add_to_outlook(task)
            words.push(task.symbol)
            words.push(1 + place_in(self.origins, task.origin) if with_siblings and task.origin else task.origin != 0)
            words.push(task.arity)
            fanout_at = words.size
            words.push(0)
            for index in range(task.arity):
                term = self.bindings.resolve(self.terms(task)[index])
                words.push(term if term >= 0 else ~(self.width + place_in(self.renamed, term)))
            for index in range(task.fanout):
                if self.successor(task, index) < count:
                    words.push(self.successor(task, index))
                    words.data[fanout_at] += 1
        for term in self.renamed.data[:self.renamed.size]:
            words.push(self.bindings.sorts.data[~term])
        focus_end = min(focus_end, count)
        if focus_start >= focus_end or focus_end - focus_start == count:
            focus_start = focus_end = 0
        (<Packed*>(words.data + start))[0] = Packed(tail, focus_start, focus_end, count, self.renamed.size)
        return 0

    cdef int prepend(self, Task* task, int tail) except -1:
        cdef int known = self.tails.count, index, longer
        cdef int32_t[5] start = [tail, task.symbol, task.origin != 0, task.arity, 0]
        copy_into(self.key, start, 5)
        for index in range(task.arity):
            self.key.push(self.bindings.resolve(self.terms(task)[index]))
        longer = self.tails.add(self.key.data, self.key.size)
        if longer == known:
            self.start_outlook(tail)
            self.add_to_outlook(task)
            self.tail_outlooks.extend(self.outlook.data, self.outlook.size)
        return longer

    cdef inline int start_outlook(self, int tail) except -1:
        return copy_into(self.outlook, self.tail_outlooks.data + tail * self.outlook.size, self.outlook.size)

    cdef int add_to_outlook(self, Task* task) except -1:
        cdef Symbol symbol = <Symbol>self.symbols[task.symbol]
        cdef Py_ssize_t index, start
        self.outlook.data[COST] = min(self.outlook.data[COST] + symbol.cost, MOST_COST)
        self.outlook.data[ROOTS] += task.origin == 0
        if symbol.supplies:
            start = self.pattern_of(task, symbol) * self.outlook.size
            for index in range(SUPPLIES, self.outlook.size):
                self.outlook.data[index] |= self.pattern_outlooks.data[start + index]
        return 0

    cdef int pattern_of(self, Task* task, Symbol symbol) except -1:
        """Numbers the task with its variables blanked, and works out once which goal atoms it may add."""
        cdef int known = self.patterns.count, index, pattern, goal
        cdef Py_ssize_t start = self.pattern_outlooks.size
        cdef FixedRow supply
        copy_into(self.key, &task.symbol, 1)
        for index in range(task.arity if task.symbol != RETURN else 0):
            self.key.push(max(-1, self.bindings.resolve(self.terms(task)[index])))
        pattern = self.patterns.add(self.key.data, self.key.size)
        if pattern == known:
            self.key.meter.spend(len(symbol.supplies))
            self.pattern_outlooks.resize(start + self.outlook.size, 0)
            for supply in symbol.supplies:
                if agree(supply.data + 1, self.key.data + 1, supply.size - 1):
                    goal = supply.data[0]
                    self.pattern_outlooks.data[start + SUPPLIES + (goal >> 5)] |= 1U << (goal & 31)
        return pattern


cdef inline int place_in(Ints seen, int value) except -1:
    """Returns the index of `value` in a short list, appending it first if it is new."""
    cdef int place
    for place in range(seen.size):
        if seen.data[place] == value:
            return place
    seen.push(value)
    return seen.size - 1
