# Forward search: a node is a state and the tasks still to do, and a step performs or decomposes a free task.
#
# Where tasks are not interleaved, a task that recurs before its end is tabled: it is solved once for each state, and
# each of its answers resumes each of its callers. That makes the space finite, left recursion included.

cpdef enum Interleaving:
    WHOLE_TASKS                 # a task is finished before the next is begun
    EVERY_TREE                  # whole tasks go in the order written, and no two paths are merged
    FOCUSED                     # tasks interleave, but a method's first action follows its precondition at once
    LOOSE                       # other actions may come between a method's precondition and its first action
    SHARING                     # tasks interleave loosely, and one action may stand for several

cdef enum:
    FIRST_ALLOWANCE = 24
    CALL_BYTES = 300
    STEP_BYTES = 1000               # with its part of the tree


@cython.final
@cython.internal
cdef class Call:
    cdef int steps, cost, roots     # of the first caller, so that work inside the call ranks as that caller would
    cdef Ints callers               # pairs of a node and the place of its task
    cdef Ints answers

    def __init__(self, Meter meter):
        meter.hold(CALL_BYTES)
        self.callers, self.answers = Ints(meter), Ints(meter)


@cython.final
cdef class Progression(Matcher):
    cdef Networks networks
    cdef OpenList open_list
    cdef CompositionHeuristic heuristic     # may be None; it must see the whole network, so it turns tabling off
    cdef Interleaving interleaving
    cdef Operator goal
    cdef bint advised, solved
    cdef Rows keys                  # of the nodes: a state, a call, a serial where paths are kept apart, and a network
    cdef Rows call_keys
    cdef list calls
    cdef Ints nodes, details, key, free, gone
    cdef Ints goals, wanted         # atoms, and whether the node in hand has yet to add each
    cdef FixedRow needed_for             # -1 for an atom of the goal itself, or an earlier one that takes it
    cdef int32_t current, state, call

    def __init__(self, encoding, Interleaving interleaving, Order order, budget, relaxation):
        cdef Meter meter = Meter(budget)
        cdef FixedRow atom
        bindings = Bindings(meter, len(encoding.objects), encoding.sorts)
        super().__init__(meter, Facts(meter, encoding.rigid, encoding.fluent), bindings)
        self.interleaving, self.goal, self.advised = interleaving, encoding.goal, encoding.advised
        self.nodes, self.details, self.goals = Ints(meter), Ints(meter), Ints(meter)
        self.key, self.free, self.gone = Ints(meter), Ints(meter), Ints(meter, 1)
        for atom in encoding.goal_atoms:
            self.goals.push(self.facts.number(atom.data, atom.size))
        self.needed_for, self.wanted = FixedRow(encoding.needed_for), Ints(meter, self.goals.size)
        self.networks = Networks(meter, bindings, encoding.symbols, encoding.width, self.goals.size)
        self.open_list = OpenList(meter, order, interleaving == WHOLE_TASKS)
        self.heuristic = None if relaxation is None else CompositionHeuristic(meter, self.facts, encoding, relaxation)
        self.keys, self.call_keys, self.calls = Rows(meter), Rows(meter), [Call(meter)]
        self.call_keys.add(self.key.data, 0)
        self.networks.start_draft(1)
        self.networks.draft(0).symbol = ROOT
        self.emit(Node(-1, 0, 0, 0, 0, 0, 0, 0, 0, False, 0, 0), 0, 0, 0, 0, 0)

    @property
    def exhausted(self):
        return self.open_list.heap.size == 0

    def __len__(self):
        return self.keys.count

    def advance(self, int64_t work):
        """Searches for about that much fuel. Returns the steps of the next solution, or None."""
        work += self.meter.budget.spent
        while self.meter.budget.spent < work and self.open_list.heap.size:
            self.expand(self.open_list.pop())
            if self.solved:
                self.solved = False
                return self.steps_to(self.current)
        return None

    cdef inline Node* node(self, int number) noexcept:
        return <Node*>self.nodes.data + number

    cdef int enter(self, int number) except -1:
        cdef int32_t* key = self.keys.row(number)
        self.current, self.state, self.call = number, key[0], key[1]
        self.spend(16 + (self.keys.length(number) >> 2))
        return self.networks.unpack(key + 3)

    cdef int expand(self, int number) except -1:
        """Tries one free task, up to the node's allowance of instances, and queues the node again if more is left."""
        self.enter(number)
        self.facts.load(self.state)
        self.allowance = self.node(number).allowance
        if self.networks.count == 0:
            return self.instances(self.goal, NULL)
        if self.heuristic is not None:
            self.heuristic.move_to(self.state)      # so an action's child is ranked as if the state had not changed
        self.networks.list_free(self.free)
        self.gone.data[0] = self.chosen(self.node(number).choice)
        cdef Task* task = self.networks.front(self.gone.data[0])
        cdef Symbol symbol = <Symbol>self.networks.symbols[task.symbol]
        if task.symbol == RETURN:
            return self.answer(number)
        if symbol.tabled and self.interleaving == WHOLE_TASKS and self.heuristic is None and self.node(number).parent >= 0:
            self.make_call(task[0], symbol)
        else:
            for op in symbol.operators:
                self.instances(<Operator>op, self.networks.terms(task))
        cdef Node* node = self.node(number)
        if self.allowance <= 0:
            node.allowance = 4 * min(node.allowance, INT32_MAX // 4)    # children made again are dropped as duplicates
        elif node.choice + 1 < self.free.size and self.interleaving != EVERY_TREE:
            node.choice += 1
        else:
            return 0
        return self.open_list.push(node, number, True)

    cdef int chosen(self, int choice) except -1:
        """
        Returns the place of the free task to try. With sharing, compound tasks go first and actions that may be shared last.
        """
        if self.interleaving != SHARING:
            return self.free.data[choice]
        cdef int urgency, place
        self.spend(self.free.size * self.networks.count >> 1)
        for urgency in range(3):
            for place in self.free.data[:self.free.size]:
                if urgency == (1 + self.networks.may_gain_partner(place) if self.is_action(place) else 0):
                    choice -= 1
                    if choice < 0:
                        return place

    cdef inline bint is_action(self, int place) noexcept:
        return (<Symbol>self.networks.symbols[self.networks.front(place).symbol]).primitive

    cdef int found(self, Operator op) except -1:
        if op is self.goal:
            self.solved = True
            return 0
        cdef Networks networks = self.networks
        cdef int place = self.gone.data[0], count = len(op.subtasks), start = 0, end = 0
        cdef Py_ssize_t used = networks.pool.size
        if self.is_action(place):
            return self.perform(op, self.successor(op), place_in(self.free, place) + 1)
        networks.replace(
            place, op.subtasks, 1 + networks.count if self.current else 0, self.free if self.interleaving < FOCUSED else None
        )
        if self.interleaving == FOCUSED and count == 0:
            start, end = networks.header.focus_start, networks.header.focus_end - 1
        elif self.interleaving == FOCUSED or (self.interleaving == LOOSE and not op.reads_state):
            start, end = place, place + count
        self.step(op, self.state, start, end)
        networks.pool.size = used
        return 0

    cdef int perform(self, Operator op, int state, int partners) except -1:
        """Makes the child after an action, and one for each set of free tasks from `partners` on that can share it."""
        cdef Networks networks = self.networks
        cdef Py_ssize_t used = networks.pool.size, mark = self.bindings.trail.size, index
        cdef Task* task
        for index in range(partners, self.free.size if self.interleaving == SHARING else 0):
            task = networks.front(self.free.data[index])
            if self.may_share(task) and self.bindings.unify_all(op.head.data, networks.terms(task), task.arity):
                self.gone.push(self.free.data[index])
                self.perform(op, state, index + 1)
                self.gone.pop()
            self.bindings.undo(mark)
        networks.remove(self.gone)
        self.step(op, state, 0, 0)
        networks.pool.size = used
        return 0

    cdef bint may_share(self, Task* task) noexcept:
        cdef int place
        for place in self.gone.data[:self.gone.size]:
            if self.networks.front(place).symbol != task.symbol or self.networks.front(place).origin == task.origin:
                return False
        return True

    cdef int step(self, Operator op, int state, int focus_start, int focus_end) except -1:
        """Emits the draft as a child of the current node, and notes the operator's values and the tasks that it did."""
        cdef Node node = self.node(self.current)[0]
        cdef int variable
        cdef bint departs = self.advised
        cdef FixedRow advice
        node.parent, node.place, node.op, node.detail = self.current, self.gone.data[0], op.number, self.details.size
        self.details.push(op.sorts.size)
        for variable in range(op.sorts.size):
            self.details.push(max(-1, self.bindings.resolve(~variable)))
        self.details.push(self.gone.size - 1)
        self.details.extend(self.gone.data + 1, self.gone.size - 1)
        for advice in op.advice:
            departs &= not agree(advice.data, self.details.data + node.detail + 1, advice.size)
        self.spend(len(op.advice))
        node.steps += 1
        node.detours += (node.choice > 0) + departs
        if not self.emit(node, state, self.call, self.networks.header.tail, focus_start, focus_end):
            self.details.size = node.detail
        return 0

    cdef int emit(self, Node node, int state, int call, int tail, int focus_start, int focus_end) except -1:
        """Queues the draft, unless it is a duplicate or cannot reach the goal. Returns whether it was queued."""
        cdef int number = self.keys.count, index, later
        cdef int32_t[3] start = [state, call, number if self.interleaving == EVERY_TREE else 0]
        cdef Ints outlook = self.networks.outlook
        copy_into(self.key, start, 3)
        self.networks.pack(self.key, tail, focus_start, focus_end, self.interleaving == SHARING)
        self.spend(32 + self.key.size + (self.goals.size >> 2))
        node.unmet = 0
        for index in range(self.goals.size):
            later = self.needed_for.data[index]
            self.wanted.data[index] = (
                (later < 0 or self.wanted.data[later]) and not self.facts.is_true_in(state, self.goals.data[index])
            )
            if self.wanted.data[index]:
                if not has_bit(outlook.data + SUPPLIES, outlook.size - SUPPLIES, index):
                    return False
                node.unmet += 1
        if self.heuristic is not None and number:
            node.cost = self.heuristic.estimate(self.key.data + 3, self.networks.tails)
        else:
            node.cost = min(outlook.data[COST] + (<Call>self.calls[call]).cost, MOST_COST)
        if node.cost == OUT_OF_REACH or self.keys.add(self.key.data, self.key.size) < number:
            return False
        node.roots = outlook.data[ROOTS] + (<Call>self.calls[call]).roots
        node.choice, node.allowance = 0, INT32_MAX if self.interleaving == EVERY_TREE else FIRST_ALLOWANCE
        if self.open_list.order == NOVEL and state != self.state:
            node.stale = not self.open_list.is_novel(&node, self.facts.states.row(state), self.facts.states.length(state))
        self.nodes.extend(<int32_t*>&node, NODE_WORDS)
        self.open_list.push(&node, number, False)
        return True

    cdef int make_call(self, Task task, Symbol symbol) except -1:
        cdef Networks networks = self.networks
        cdef int caller = self.current, place = self.gone.data[0], number, answer
        cdef Node node = self.node(caller)[0]
        cdef Call call
        networks.start_draft(2)
        networks.draft(0)[0] = Task(task.symbol, 1, task.arity, 1, task.terms, networks.pool.size)
        networks.pool.push(1)
        networks.draft(1)[0] = Task(RETURN, 1, task.arity, 0, task.terms, 0)
        copy_into(self.key, &self.state, 1)
        networks.pack(self.key, 0, 0, 0, False)
        number = self.call_keys.add(self.key.data, self.key.size)
        if number == len(self.calls):
            call = Call(self.meter)
            call.steps, call.cost, call.roots = node.steps, node.cost - symbol.cost, node.roots - (task.origin == 0)
            self.calls.append(call)
            self.spend(50)
            node.parent, node.detours = -1, node.detours + (node.choice > 0)
            self.emit(node, self.state, number, 0, 0, 0)
        call = <Call>self.calls[number]
        call.callers.push(caller)
        call.callers.push(place)
        for answer in call.answers.data[:call.answers.size]:
            self.resume(caller, place, answer, call)
        return 0

    cdef int answer(self, int number) except -1:
        cdef Call call = <Call>self.calls[self.call]
        cdef Py_ssize_t index
        call.answers.push(number)
        for index in range(0, call.callers.size, 2):
            self.resume(call.callers.data[index], call.callers.data[index + 1], number, call)
        return 0

    cdef int resume(self, int caller, int place, int answer, Call call) except -1:
        cdef Networks networks = self.networks
        cdef Node node = self.node(caller)[0]
        cdef int state, term
        self.enter(answer)
        state, self.atom.size = self.state, 0
        # The answer's variables move to where an operator's would be, out of the way of the caller's.
        self.bindings.declare(0, self.bindings.sorts.data + networks.width, networks.header.variables)
        for term in networks.terms(networks.front(0))[:networks.front(0).arity]:
            self.atom.push(term if term >= 0 else term + networks.width)
        self.enter(caller)
        if self.bindings.unify_all(self.atom.data, networks.terms(networks.front(place)), self.atom.size):
            self.gone.data[0] = place
            networks.remove(self.gone)
            node.parent, node.place, node.op, node.detail = caller, place, RESUMED, answer
            node.steps = min(node.steps + self.node(answer).steps - call.steps, MOST_COST)
            node.detours = max(node.detours, self.node(answer).detours)
            self.emit(node, state, self.call, networks.header.tail, 0, 0)
        self.bindings.undo(0)
        return 0

    cdef list steps_to(self, int number):
        """Returns the path to a node. Each step is an operator, the places of its tasks, and its values, -1 if unbound."""
        cdef Node* node
        cdef int32_t* values
        steps, waiting = [], [(number, 0)]
        while waiting:
            number, called_at = waiting.pop()
            node = self.node(number)
            while node.parent >= 0:
                # A call's first step is made on its caller's task, wherever that stood.
                place = called_at if self.node(node.parent).parent < 0 else node.place
                if node.op == RESUMED:
                    waiting.append((node.parent, called_at))
                    called_at, node = place, self.node(node.detail)
                    continue
                self.spend(50)
                self.meter.hold(STEP_BYTES)
                values = self.details.data + node.detail
                steps.append((node.op, [place] + counted(values + values[0] + 1), counted(values)))
                node = self.node(node.parent)
        return steps[::-1]


cdef list counted(const int32_t* words):
    return [words[index + 1] for index in range(words[0])]
