# A turn: one transaction on a Version. It starts from its parent's roots, runs on a borrowed machine, and
# commits by sealing its heap and giving the parent its roots. To abort is just to do nothing.
#
# A turn is itself a Version. While a host function runs it can be parked: sealed, registers and all, so
# that it needs no machine. That is how thousands can wait at once, and it is the savepoint from which a
# callback into the same environment starts, as a turn whose parent is this one.
#
# Python drives a turn with `step`, `answer`, `result`, `prepare`, `publish` and `close`. All that can fail comes
# before `publish`, so a caller can record the turn elsewhere between the two.

cdef enum:
    PARKING_COST = 200
    MAX_CALLBACK_DEPTH = 32
    PARKED_EARLIER = 1
    PARKED_POSITION = 2
    PARKED_REGISTERS = 3

# What a turn does.
cdef enum Task:
    EVALUATE
    CALL_GLOBAL
    CALL_LIBRARY
    CALL_HANDLE
    BIND_GLOBAL
    BIND_LIBRARY
    UNBIND_GLOBAL
    READ_GLOBAL
    READ_HISTORY
    READ_NAMES
    IS_BOUND


@cython.internal
@cython.no_gc_clear
cdef class Resource:
    cdef Turn holder            # admission.pxi keeps the line behind it


@cython.internal
@cython.no_gc_clear
cdef class Version(Resource):
    cdef Roots roots
    cdef Segment segment
    cdef Inheritance inherited


@cython.no_gc_clear
cdef class Turn(Version):
    cdef Environment environment
    cdef Version parent         # None if it only reads
    cdef Segment kept           # the last commit, so long as this turn's segments still rest on it
    cdef Machine* vm            # NULL while it is parked
    cdef Budget budget
    cdef int64_t fuel           # left, when it has no machine
    cdef int64_t slice_left
    cdef double deadline
    cdef int64_t fuel_given     # in all its runs, less what those that have ended left
    cdef int64_t began, ended   # in ticks
    cdef int64_t copied_words
    cdef dict adopted           # the pending handles that it has exported
    cdef list dropped           # numbers of handles whose exports it has removed, and its parent has not
    cdef int depth
    cdef bint asynchronous, joined, is_started, is_prepared, is_closed
    cdef readonly bint changed  # known once it is prepared
    cdef readonly bint committed
    cdef int64_t host_call      # numbers the call of a host function that it is in; 0 if it is in none
    cdef int64_t hosted_in      # and the call in which it began
    cdef bint answers_python    # whether that function's result is for Python's code
    cdef int64_t marked_call, outer_call    # what `mark_context` put in the context, and what was there
    cdef Turn hosted_by, sponsor
    cdef object context, error
    cdef tuple arguments_of_call    # of that host function
    cdef dict keywords_of_call
    cdef readonly object calls  # see calls.pxi
    cdef public object span     # likewise
    cdef int64_t waits          # the number of each host call in which it waits for those
    cdef object spoilt_by       # the error that it raises in place of committing

    cdef Task task              # what `step` begins
    cdef object subject
    cdef tuple arguments
    cdef Limits limits

    cdef int process
    cdef unsigned long thread   # that it needs in order to go on, or 0
    cdef object runner          # a scheduler that has taken it over, whose `thread` it needs too
    cdef double arrival         # when it began to wait for admission, or 0
    cdef list claims            # its own, and those of the turns that its host functions began
    cdef tuple mutexes

    cdef MemoryPool pool
    cdef int64_t own_limit      # the words that it may hold if the pool has room
    cdef int64_t reserved_words     # what it has charged to the pool while it is paused

    def __cinit__(self):
        self.hosted_by, self.mutexes = current_host(), ()
        self.thread, self.process = PyThread_get_thread_ident(), process_number
        if self.hosted_by is not None:
            self.hosted_in = self.hosted_by.waits if is_in_task_of(self.hosted_by) else self.hosted_by.host_call

    cpdef step(self):
        """
        Runs on, and returns None at the end. An asynchronous turn may instead return `...` after a time slice, or an
        awaitable, whose outcome it needs in `answer`. Either way it then takes another step.
        """
        if not self.is_started:
            if self.environment is None or self.is_closed:
                raise RuntimeError("the turn has nothing to run")
            if not self.asynchronous:
                wait_for_admission(self)
            elif not try_admission(self):
                return claim_admission(self)
            self.begin()
        elif self.vm == NULL or self.is_prepared:
            raise RuntimeError("the turn cannot go on")
        elif self.pool is not None:
            self.fit_pool(SLIGHT_SCRATCH, LEAST_SCRATCH)
        pause = self.advance()
        if pause is not None and self.pool is not None:
            self.reserve_for_pause()
        return pause

    cdef int begin(self) except -1:
        self.start(self.parent, self.limits, None)
        return self.prepare_call(self.task, self.subject, self.arguments)

    def answer(self, result, bint failed):
        """Takes the result of what `step` gave to be awaited, or its exception."""
        if self.runner is not None:
            self.thread = 0
        if self.host_call:
            return_from_host(self, result, failed)
        elif failed:
            raise result

    def mark_context(self):
        """Lets code in the current context call back into this turn, until `unmark_context`."""
        global awaited_call
        self.thread = PyThread_get_thread_ident()
        if self.host_call:
            if awaited_call is None:
                awaited_call = import_module("contextvars").ContextVar("awaited_call")
            self.outer_call, self.marked_call = get_value(awaited_call, 0), self.host_call
            awaiting_turns[self.host_call] = self
            awaited_call.set(self.host_call)

    def unmark_context(self):
        """A mark names nothing once its call has ended, so it need only go if it hides another, or is that of all waits."""
        cdef bint must_go = self.outer_call in awaiting_turns or self.waits != 0
        if must_go and awaited_call is not None and get_value(awaited_call, 0) == self.marked_call:
            awaited_call.set(self.outer_call)
        self.outer_call = 0

    @property
    def watcher(self):
        """The watcher of the present context, if it is that of this turn's environment."""
        found = None if call_watcher is None else get_value(call_watcher)
        return found if found is not None and found.environment is self.environment else None

    @property
    def is_called_back(self):
        """Whether a host function has a turn under way that has joined this one."""
        return self.holder is not None

    def seconds_left(self):
        return self.deadline - monotonic() if self.deadline else None

    def stop_clock(self):
        """Lifts the limit on seconds, for work that the turn's program is not to blame for."""
        self.deadline = 0

    def rest(self):
        """For a turn that has run and must wait to commit: gives back its machine, and charges the pool for its growth."""
        if self.vm != NULL:
            self.detach()
        if self.pool is not None:
            self.reserve(max(charged_words(self) - charged_words(self.parent), 0))

    def usage(self):
        """The fuel and the seconds that a turn has used since it was admitted."""
        if not self.began:
            return 0, 0.0
        cdef int64_t left = self.fuel if self.vm == NULL else fuel_left(self.vm)
        return self.fuel_given - max(left, 0), max((self.ended or read_ticks()) - self.began, 0) * seconds_a_tick

    def request(self):
        """What the turn was asked to do: the source that it evaluates, or else the name that it calls or binds."""
        if self.task == EVALUATE or self.task == CALL_LIBRARY:
            return next((each for each in reversed(self.arguments or ()) if type(each) is str), "")
        return str(self.subject)

    def hand_to(self, runner):
        """From now on the turn is driven by whichever thread `runner.thread` names."""
        self.runner, self.thread = runner, 0

    def hold(self, Mutex mutex not None, bint may_pause):
        """Takes the mutex until the turn closes. Returns None, or a claim to await if it `may_pause` and is asynchronous."""
        cdef Claim claim
        if self.is_closed:
            raise face.EvalError("the turn has ended")
        if mutex.holder is None:
            mutex.holder = self
            self.mutexes += (mutex,)
        if mutex.holder is self:
            return None
        claim = make_claim(self, mutex, 0, 0)
        return claim if may_pause and self.asynchronous else claim.wait_in_place()

    def version(self):
        """An environment in the state that the prepared turn will publish."""
        if not self.is_prepared or self.is_closed:
            raise RuntimeError("the turn is not prepared")
        return copy_version(self, self.environment)

    @cython.final
    cdef inline void reserve(self, int64_t words) noexcept:
        self.pool.used_words += words - self.reserved_words
        self.reserved_words = words

    @cython.final
    cdef int reserve_for_pause(self) except -1:
        """Charges the pool for what the turn holds while others run. Raises if its machine has outgrown the pool."""
        cdef Machine* vm = self.vm
        cdef int64_t before = self.reserved_words, words = max(charged_words(self) - charged_words(self.parent), 0)
        if vm != NULL:
            # The pages that a machine has touched stay with it, whatever has been collected since.
            words += max(vm.peak_words, turn_words(vm) + young_words(vm)) + sizeof(Machine) // sizeof(Value)
            if busy_count >= CROWD:
                free_spares(vm, 0)
        self.reserve(words)
        if vm != NULL and words > before and self.pool.is_overrun():
            raise out_of_total_memory(self.pool)
        return 0

    @cython.final
    cdef void fit_pool(self, int64_t slight, int64_t least) noexcept:
        """Lowers the turn's limit on memory to what its pool has room for."""
        cdef int64_t room = max(self.pool.room(self.reserved_words, slight), least)
        self.budget.memory_words = min(self.own_limit, charged_words(self.parent) + room)
        if self.vm != NULL:
            self.vm.memory_words = self.budget.memory_words
            plan_major_collection(self.vm)

    @cython.final
    cdef int start(self, Version source, Limits limits, Turn sponsor) except -1:
        """It runs within the limits of its sponsor, or of the turn that it joins."""
        self.joined = source is not self.environment
        if self.joined:
            sponsor = <Turn>source
        self.budget = self.environment.limits.budget if sponsor is None else sponsor.budget
        if limits is not None:
            limits.override(&self.budget)
        if self.budget.seconds:
            self.deadline = (self.arrival or monotonic()) + self.budget.seconds
        self.fuel, self.slice_left = self.budget.fuel, FIRST_SLICE
        if sponsor is not None:
            self.borrow_from(sponsor)
        self.is_started, self.own_limit = True, self.budget.memory_words
        self.fuel_given += self.fuel
        if not self.began:
            self.began = read_ticks()
        if self.environment.keeper is not None and self.parent is self.environment:
            self.pool = self.environment.keeper.pool
            if self.pool is not None:
                self.fit_pool(SLIGHT_SCRATCH, LEAST_SCRATCH)
        self.kept = sponsor.kept if self.joined else source.segment
        self.roots, self.segment, self.inherited = source.roots, source.segment, source.inherited
        self.attach()
        if self.joined:
            self.vm.roots.serial += 1
            self.vm.registers.barrier = fixnum(self.vm.roots.serial)
            self.vm.registers.parameters = parked_registers(self.roots.parked).parameters
            self.vm.registers.trail = parked_registers(self.roots.parked).trail
        else:
            self.vm.roots.turn += 1
        if self.parent is not None and self.environment.handles.released:
            drop_released(self)
        return 0

    @cython.final
    cdef int borrow_from(self, Turn sponsor) except -1:
        if sponsor.depth == MAX_CALLBACK_DEPTH:
            raise face.LimitError(f"turns are nested more than {sponsor.depth} deep")
        sponsor.park()
        self.sponsor, self.depth = sponsor, sponsor.depth + 1
        if self.span is None:
            self.span = sponsor.span
        self.fuel = min(self.fuel, sponsor.fuel)
        sponsor.fuel -= self.fuel
        sponsor.slice_left -= self.fuel
        self.budget.memory_words = min(self.budget.memory_words, sponsor.budget.memory_words)
        if sponsor.deadline and not 0 < self.deadline < sponsor.deadline:
            self.deadline, self.budget.seconds = sponsor.deadline, sponsor.budget.seconds
        return 0

    @cython.final
    cdef int attach(self) except -1:
        cdef Machine* vm = borrow_machine(&self.roots, self.environment.layer, self.budget.memory_words)
        self.vm, vm.turn, vm.deadline, vm.yields = vm, <void*>self, self.deadline, self.asynchronous
        set_fuel(vm, self.fuel, self.slice_left)
        self.count_memory()
        if vm.committed_words > vm.memory_words:
            vm.next_major = -1
            request_collection(vm)
        return 0

    @cython.final
    cdef inline void count_memory(self) noexcept:
        self.vm.committed_words = charged_words(self)
        plan_major_collection(self.vm)

    @cython.final
    cdef inline void detach(self) noexcept:
        cdef Machine* vm = self.vm
        self.fuel, self.slice_left, self.vm = fuel_left(vm), -1 if vm.slice_ended else vm.fuel, NULL
        return_machine(vm)

    @cython.final
    cdef int seal(self, Segment kept, bint thorough) except -1:
        if self.environment.handles.pending:
            adopt_pending(self)
        if self.environment.handles.released:
            drop_released(self)
        self.segment = seal(self.vm, self.segment, kept, &self.inherited, thorough)
        self.kept = kept
        self.count_memory()
        return 0

    @cython.final
    cdef int make_do(self) except -1:
        """When the environment seems to be past its limit: finds out how much of it is garbage."""
        self.seal(None, True)
        self.segment = fit_history(self.vm, self.segment, &self.inherited)
        self.count_memory()
        if self.vm.committed_words > self.vm.memory_words:
            raise limit_error(self.vm, OUT_OF_MEMORY)
        return 0

    @cython.final
    cdef int park(self) except -1:
        """At a call of a host function."""
        cdef Machine* vm = self.vm
        cdef Value* cell
        if vm == NULL:
            return 0
        vm.argc, vm.registers.flat_copies = 0, FALSE
        spill(vm)
        cell = new_object(vm, PARKED, PARKED_POSITION + REGISTER_VALUES)
        cell[PARKED_EARLIER], cell[PARKED_POSITION] = vm.roots.parked, fixnum(vm.form_position)
        vm.roots.parked = object_at(cell)
        parked_registers(vm.roots.parked)[0] = vm.registers
        vm.fuel -= PARKING_COST + (young_words(vm) >> 2)
        self.seal(self.kept, False)
        self.roots = vm.roots
        self.detach()
        return 0

    @cython.final
    cdef int unpark(self) except -1:
        cdef Value parked = self.roots.parked
        self.attach()
        self.vm.registers = parked_registers(parked)[0]
        self.vm.form_position = integer_of(slots(parked)[PARKED_POSITION])
        self.vm.roots.parked = slots(parked)[PARKED_EARLIER]
        return 0

    cpdef prepare(self):
        """Seals what the finished turn has made. Raises if its environment may not hold that much."""
        cdef Machine* vm = self.vm
        if self.is_prepared:
            return
        if vm == NULL:
            raise RuntimeError("the turn has not finished")
        self.changed = memcmp(&vm.roots, &self.parent.roots, ROOT_VALUES * sizeof(Value)) != 0
        if self.joined and (self.changed or is_trailing(vm)):
            self.hand_back_trail()
            self.changed = True
        if self.changed:
            clear_registers(vm)
            vm.frame[CALLEE], vm.ending = FALSE, not self.joined
            self.seal(self.kept if self.joined else None, False)
            if self.pool is not None:
                self.fit_pool(SLIGHT_GROWTH, 0)
            if vm.committed_words > vm.memory_words:
                self.make_do()
        self.require_standing()
        self.roots, self.is_prepared = vm.roots, True

    @cython.final
    cdef inline int require_standing(self) except -1:
        if unlikely(self.spoilt_by is not None):
            raise self.spoilt_by
        if unlikely(self.parent.holder is not self):
            raise face.EvalError("the host function that began this turn has already returned" if self.joined else
                                 "this turn began before the process was forked")
        return 0

    cpdef publish(self):
        """Makes the prepared turn's state that of its environment, or of the turn that it has joined."""
        cdef Version parent = self.parent
        if self.committed:
            return
        if unlikely(not self.is_prepared):
            raise RuntimeError("the turn is not prepared")
        self.require_standing()
        parent.roots, self.committed = self.roots, True
        if self.changed:
            if self.joined:
                (<Turn>parent).kept = self.kept
            else:
                charge_pool(self.environment, charged_words(self) - charged_words(parent))
                self.environment.catalogue = None
                self.environment.revision += self.environment.is_conversation
                for number in self.adopted or ():
                    self.environment.handles.pending.pop(number, None)
            # Last, because letting go of the old segments can run finalizers.
            parent.inherited, parent.segment = self.inherited, self.segment

    cpdef commit(self):
        """Prepares the turn and publishes it, through its environment's keeper if there is one."""
        self.prepare()
        recording = self.conclude(None)
        if recording is not None:
            recording.commit()

    cpdef conclude(self, error):
        """
        Takes a turn that is prepared or, with an error, has failed. Returns what its environment's keeper gives to record
        it with, or None if nothing is left to do: a prepared turn is then published.
        """
        cdef Keeper keeper = self.environment.keeper
        if keeper is not None and self.is_started and not self.joined and (self.changed or error is not None):
            recording = keeper.record(self, error)
            if recording is not None:
                return recording
        if error is None:
            self.publish()

    @cython.final
    cdef void hand_back_trail(self) noexcept:
        """So that the search that made this call can undo what it did."""
        cdef Machine* vm = self.vm
        cdef Value* cell
        if parked_registers(vm.roots.parked).trail != FALSE:
            cell = new_object(vm, PARKED, PARKED_POSITION + REGISTER_VALUES)
            copy_words(cell + 1, slots(vm.roots.parked) + 1, size_of(cell) - 1)
            vm.roots.parked = object_at(cell)
            parked_registers(vm.roots.parked).trail = vm.registers.trail

    @cython.final
    cdef int note_dropped(self, list numbers) except -1:
        self.dropped = self.dropped or []
        self.dropped.extend([number for number in numbers if trie_find(self.parent.roots.exports, number) != NIL])
        return 0

    cpdef close(self):
        """Ends the turn, which is an abort unless it has been published. Closing again does nothing."""
        if self.is_closed:
            return
        self.is_closed = True
        self.end_run()
        if self.began:
            self.note_usage()
        leave(self)
        self.segment = self.kept = self.adopted = self.error = self.spoilt_by = None
        self.arguments_of_call = self.keywords_of_call = None
        wake_listeners()

    @cython.final
    cdef inline void note_usage(self) noexcept:
        """A callback is part of the turn that it joins, and to read or bind a name runs nothing."""
        self.ended = read_ticks()
        if self.parent is self.environment and self.task < BIND_GLOBAL and self.limits is not no_limits:
            self.environment.last_usage = packed_usage(max(self.fuel_given - max(self.fuel, 0), 0),
                                                       max(self.ended - self.began, 0))

    @cython.final
    cdef inline int end_run(self) except -1:
        """Gives back what the turn has borrowed in order to run, and its places in line."""
        if self.vm != NULL:
            self.detach()
        if self.reserved_words:
            self.reserve(0)
        if self.sponsor is not None and self.sponsor.vm == NULL:
            self.sponsor.fuel += self.fuel
            self.sponsor.slice_left += self.fuel
        if self.dropped and not self.committed:
            own_changes(self.environment).released = self.dropped + (self.environment.handles.released or [])
        elif self.dropped and self.joined:
            (<Turn>self.parent).note_dropped(self.dropped)
        if self.host_call:
            dismiss_callbacks(self)
        if unlikely(self.calls is not None):
            awaiting_turns.pop(self.waits, None)
            self.calls.close()
            self.calls, self.waits = None, 0
        if unlikely(self.claims is not None):
            withdraw_claims(self)
        return 0

    @cython.final
    cdef int prepare_call(self, Task task, subject, tuple arguments) except -1:
        cdef Machine* vm = self.vm
        cdef Value name, procedure = evaluate_text_primitive
        cdef bint in_python = speaks_python(&vm.roots)
        if task == EVALUATE and in_python:
            vm.frame[ARGUMENTS] = FALSE if arguments[0] is False else string_from_python(vm, arguments[0])
            vm.frame[ARGUMENTS + 1] = string_from_python(vm, arguments[1])
            call_instead(vm, evaluate_python_primitive, 2)
            return 0
        if task == CALL_HANDLE:
            procedure = handle_value(self, subject)
        elif task == CALL_LIBRARY and in_python and python_entry(vm, subject) != FALSE:
            procedure = python_entry(vm, subject)
        elif task != EVALUATE:
            in_python &= task != CALL_LIBRARY
            name = symbol_from_python(vm, subject)
            procedure = global_value(vm, twin_of(vm, name) if task == CALL_LIBRARY else name)
            if procedure == UNBOUND:
                call_with_one(vm, global_primitive, name)   # which raises the error
                return 0
        return self.prepare_arguments(procedure, arguments, in_python)

    @cython.final
    cdef int prepare_arguments(self, Value procedure, tuple arguments, bint for_python) except -1:
        cdef Machine* vm = self.vm
        cdef int64_t index, count = len(arguments)
        if count > FIRST_LIMIT - ARGUMENTS and for_python:
            vm.frame[ARGUMENTS], vm.frame[ARGUMENTS + 1] = procedure, guest_from_host(self, arguments, 0)
            vm.frame[ARGUMENTS + 2], procedure, count = NONE, builtin_value(vm, "_apply"), 3
        elif count > FIRST_LIMIT - ARGUMENTS:
            vm.frame[ARGUMENTS], vm.frame[ARGUMENTS + 1] = procedure, list_from_python(self, arguments, 0)
            procedure, count = apply_primitive, 2
        else:
            for index in range(count):
                vm.frame[ARGUMENTS + index] = from_host(self, arguments[index], for_python)
        call_instead(vm, procedure, count)
        return 0

    @cython.final
    cdef object advance(self):
        """Runs on, and returns None at the end, or else an awaitable or `...` to be called again after."""
        cdef Status status
        while True:
            check_limits(self.vm)
            status = run_protected(self.vm)
            if status == FINISHED:
                if unlikely(self.calls is not None):
                    self.calls.finish(self.vm.suspended)
                return None
            if status == HOST_CALL:
                awaitable = call_host(self)
                if awaitable is not None:
                    return awaitable
            elif status == MEMORY_PRESSURE:
                self.make_do()
            elif status == SLICE_ENDED:
                return ...
            else:
                raise uncaught_error(self) if status == RAISED else limit_error(self.vm, status)

    cpdef result(self):
        """The value of the finished turn. It is gone once the turn is prepared."""
        if self.vm == NULL:
            raise RuntimeError("the turn has not finished")
        self.copied_words = 0
        value = to_python(self, self.vm.registers.value, 0)
        if not self.vm.suspended:
            return value
        return face.Suspended(value if self.calls is None else self.calls.approvals or value)


cdef inline Registers* parked_registers(Value parked) noexcept:
    return <Registers*>(slots(parked) + PARKED_REGISTERS)

cdef inline Turn new_turn(Environment environment, context):
    cdef Turn turn = Turn.__new__(Turn)
    turn.environment, turn.context = environment, context
    return turn

cdef inline Turn turn_for(Environment environment, Task task, subject, tuple arguments, Limits limits):
    cdef Turn turn = new_turn(environment, None)
    turn.task, turn.subject, turn.arguments, turn.limits = task, subject, arguments, limits
    return turn

cdef Turn asynchronous_turn(Environment environment, Task task, subject, tuple arguments, Limits limits):
    cdef Turn turn = turn_for(environment, task, subject, arguments, limits)
    turn.asynchronous = True
    return turn

cdef object run_turn(Environment environment, Task task, subject, tuple arguments, Limits limits, bint keep, finish):
    """Takes a whole turn on the calling thread. `finish(result)` runs before the commit, and gives what is returned."""
    cdef Turn turn = turn_for(environment, task, subject, arguments, limits)
    if task == CALL_HANDLE and turn.hosted_by is None:
        join_open_call(turn, (<Handle>subject).host_call)
    try:
        if task >= BIND_GLOBAL:
            wait_for_admission(turn)
            turn.start(turn.parent, limits, None)
            result = access_binding(turn, task, subject, arguments)
        else:
            turn.step()
            result = turn.result()
        if finish is not None:
            result = finish(result)
        if keep:
            turn.prepare()
    except Exception as error:
        recording = turn.conclude(error) if keep and task < BIND_GLOBAL else None
        if recording is not None:
            recording.commit()
        raise
    else:
        if keep:
            turn.commit()
        return result
    finally:
        turn.close()
