# A proof's two continuations: the goals that remain if this one succeeds, and the choice points if it fails.
#
# Both are chains of heap objects that never change, like the trail. So a proof can stop at any call, and be collected,
# parked, forked and saved as any other data is, and a last call leaves nothing behind.

cdef enum:
    GOALS_NEXT = 1
    GOALS_CODE = 2
    GOALS_POINT = 3
    GOALS_VALUES = 4

cdef enum:
    CHOICE_EARLIER = 1
    CHOICE_TRAIL = 2
    CHOICE_STAMP = 3
    CHOICE_GOALS = 4            # the alternative itself, if there are no more slots
    CHOICE_CLAUSES = 5
    CHOICE_UPCOMING = 6         # with the width
    CHOICE_ARGUMENTS = 7
    # After the arguments, unless the cursor is only a mask.
    CURSOR_WORDS = 5

# What a cursor does with each clause. All but the first have the body after the arguments.
cdef enum:
    RUN_CLAUSE
    INSPECT_CLAUSE
    RETRACT_CLAUSE

# A call, from when its clauses are found until it has made its choice point or has no other clause. It is *pending* while
# its cursor has rows left.
cdef struct Attempt:
    Cursor cursor
    Value trail                 # these two as they were at the call
    Value threshold
    uint32_t purpose
    uint32_t width              # of its arguments


cdef inline Value save_goals(Machine* vm, Value* point, Value* r) noexcept nogil:
    """Returns the goals that go on at a point of the running clause."""
    cdef int64_t count = integer_of(point[POINT_COUNT])
    cdef Value* cell = new_object(vm, GOALS, GOALS_POINT + count)
    cell[GOALS_NEXT], cell[GOALS_CODE] = vm.prover.goals, vm.prover.code
    cell[GOALS_POINT] = fixnum(point - items(vm.prover.code))
    while count:
        count -= 1
        cell[GOALS_VALUES + count] = r[field_a(point + POINT_VARIABLES + count)]
    return object_at(cell)

cdef inline Value* point_of(Value goals) noexcept nogil:
    return items(slots(goals)[GOALS_CODE]) + integer_of(slots(goals)[GOALS_POINT])

cdef inline Value* restore_goals(Machine* vm, Value goals, Value* r) noexcept nogil:
    """Makes theirs the running clause, and returns the instruction at which it goes on."""
    cdef Value* point = point_of(goals)
    cdef int64_t count = integer_of(point[POINT_COUNT])
    cdef Value* pc = point + POINT_VARIABLES + count
    vm.prover.goals, vm.prover.code, vm.prover.start = slots(goals)[GOALS_NEXT], slots(goals)[GOALS_CODE], point
    while count:
        count -= 1
        r[field_a(point + POINT_VARIABLES + count)] = slots(goals)[GOALS_VALUES + count]
    return pc


cdef inline Value* push_choice(Machine* vm, int64_t count, Value trail, Value goals) noexcept nogil:
    """Makes a choice point of `count` slots the newest, and returns them. `start_attempt` must come first."""
    cdef Value* cell = new_object(vm, CHOICE, count)
    cell[CHOICE_EARLIER], cell[CHOICE_TRAIL], cell[CHOICE_GOALS] = vm.prover.choice, trail, goals
    cell[CHOICE_STAMP], vm.prover.choice = vm.prover.threshold, object_at(cell)
    return cell

cdef inline Value pack_counts(uint32_t small, uint32_t other) noexcept nogil:
    return <Value>(<uint64_t>other << 32) | fixnum(small)

cdef inline uint32_t small_count(Value packed) noexcept nogil:
    return integer_of(<uint32_t>packed)

cdef inline int64_t attempt_words(Attempt* attempt) noexcept nogil:
    return CHOICE_ARGUMENTS + attempt.width + (CURSOR_WORDS if attempt.cursor.link_cell else 0)

cdef inline void store_attempt(Value* cell, Attempt* attempt, Value* args) noexcept nogil:
    cdef Cursor* cursor = &attempt.cursor
    cdef Value* rest = cell + CHOICE_ARGUMENTS + attempt.width
    cell[CHOICE_CLAUSES], cell[CHOICE_UPCOMING] = cursor.clauses, pack_counts(attempt.width, cursor.upcoming)
    copy_words(cell + CHOICE_ARGUMENTS, args, attempt.width)
    if cursor.link_cell:
        rest[0], rest[1], rest[2] = cursor.relation, cursor.index, pack_counts(cursor.end, cursor.other)
        rest[3] = pack_counts(cursor.erased, cursor.key)
        rest[4] = pack_counts(cursor.row,
                              attempt.purpose | cursor.key_cell << 8 | cursor.link_cell << 16 | cursor.stride << 24)

cdef inline void load_attempt(Value* cell, Attempt* attempt) noexcept nogil:
    cdef Cursor* cursor = &attempt.cursor
    attempt.purpose, attempt.width = RUN_CLAUSE, small_count(cell[CHOICE_UPCOMING])
    start_masked(cursor, FALSE, cell[CHOICE_CLAUSES], cell[CHOICE_UPCOMING] >> 32)
    cdef Value* rest = cell + CHOICE_ARGUMENTS + attempt.width
    if rest < cell + size_of(cell):
        cursor.relation, cursor.index, cursor.end, cursor.other = rest[0], rest[1], small_count(rest[2]), rest[2] >> 32
        cursor.erased, cursor.key, cursor.row = small_count(rest[3]), rest[3] >> 32, small_count(rest[4])
        attempt.purpose, cursor.key_cell = rest[4] >> 32 & 255, rest[4] >> 40 & 255
        cursor.link_cell, cursor.stride = rest[4] >> 48 & 255, rest[4] >> 56

cdef inline bint has_clauses(Value choice) noexcept nogil:
    return not has_shape(choice, CHOICE, CHOICE_GOALS + 1)

cdef inline bint is_pending(Attempt* attempt) noexcept nogil:
    return attempt.cursor.upcoming != 0

cdef inline void put_off_choice(Machine* vm, Attempt* attempt) noexcept nogil:
    attempt.trail, attempt.threshold = vm.prover.trail, start_attempt(vm)

cdef void make_choice_point(Machine* vm, Attempt* attempt, Value* args) noexcept nogil:
    vm.fuel -= 2 + (attempt.width >> 2)
    store_attempt(push_choice(vm, attempt_words(attempt) - 1, attempt.trail, vm.prover.goals), attempt, args)
    attempt.cursor.upcoming = 0

cdef inline void keep_attempt(Machine* vm, Attempt* attempt, Value* args) noexcept nogil:
    if unlikely(is_pending(attempt)):
        make_choice_point(vm, attempt, args)

cdef inline void return_to(Machine* vm, Value choice) noexcept nogil:
    vm.prover.choice, vm.prover.threshold = choice, FIRST_STAMP if choice == NIL else slots(choice)[CHOICE_STAMP]

cdef inline void trim_trail(Machine* vm) noexcept nogil:
    """Drops what no choice point will undo, or a loop that cuts would keep all that it has ever bound."""
    cdef Value trail = vm.prover.trail
    while trail != NIL and slots(trail)[BOUND_STAMP] >= vm.prover.threshold:
        trail = slots(trail)[BOUND_EARLIER]
        charge(vm, 1)
    vm.prover.trail = trail

cdef inline void cut_to(Machine* vm, Value choice) noexcept nogil:
    if likely(choice == NIL or has_kind(choice, CHOICE)):
        return_to(vm, choice)
    trim_trail(vm)

cdef void note_cleanups(Machine* vm, Value choice, Value kept) noexcept nogil:
    """Makes due the cleanups of the choice points from `choice` back to `kept`, which are going. See apply.pl."""
    cdef Attempt attempt
    cdef Value clause
    while choice != kept and choice != NIL:
        charge(vm, 1)
        if has_clauses(choice) and small_count(slots(choice)[CHOICE_UPCOMING]) == 2:
            load_attempt(slots(choice), &attempt)
            clause = clause_at(vm, attempt.cursor.clauses, take_row(vm, &attempt.cursor)) if attempt.cursor.upcoming else NIL
            if (has_kind(clause, CLAUSE) and integer_of(slots(clause)[CLAUSE_FLAGS]) & IN_LIBRARY
                    and is_term(slots(clause)[CLAUSE_HEAD], atoms.cleanup_point, 2)):
                clause = make_term(vm, atoms.minus, slots(choice) + CHOICE_ARGUMENTS, 2)
                vm.prover.cleanups = cons(vm, clause, vm.prover.cleanups)
                request_collection(vm)      # for the poll that comes with it
        choice = slots(choice)[CHOICE_EARLIER]

cdef inline void cut_and_clean(Machine* vm, Value choice) noexcept nogil:
    if unlikely(vm.prover.watches_cuts):
        note_cleanups(vm, vm.prover.choice, choice)
    cut_to(vm, choice)
    if unlikely(vm.prover.assigns):
        drop_needless_assignments(vm)


cdef Builtin* leaving_catch

cdef bint find_catcher(Machine* vm) noexcept nogil:
    """Goes back to the choice point of the nearest `catch/3` whose goal has not exited, and says whether there is one."""
    cdef Value goals = vm.prover.goals
    cdef Value* point
    while goals != NIL:
        charge(vm, 1)
        point = point_of(goals)
        if (point[POINT_COUNT] == ONE and point[POINT_VARIABLES + 1] == instruction(L_BUILTIN, leaving_catch - builtins, 0)
                and has_kind(deref(vm, slots(goals)[GOALS_VALUES]), CHOICE)):
            vm.prover.choice = deref(vm, slots(goals)[GOALS_VALUES])
            return True
        goals = slots(goals)[GOALS_NEXT]
    return False

cdef bint leave_catch(Machine* vm, Value* args) noexcept nogil:
    if args[0] == vm.prover.choice != NIL:
        cut_to(vm, slots(args[0])[CHOICE_EARLIER])
    return True

cdef bint take_ball(Machine* vm, Value* args) noexcept nogil:
    cdef Value ball = vm.prover.ball
    vm.prover.ball = UNBOUND
    return ball != UNBOUND and unify(vm, args[0], ball)

cdef bint throw_ball(Machine* vm, Value* args) noexcept nogil:
    return instantiation_error(vm) if is_var(args[0]) else raise_value(vm, args[0])

cdef bint newest_choice(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[0], vm.prover.choice)

cdef bint cut_back(Machine* vm, Value* args) noexcept nogil:
    cut_and_clean(vm, args[0])
    return True

cdef bint watch_cuts(Machine* vm, Value* _) noexcept nogil:
    vm.prover.watches_cuts = True
    return True

cdef bint watch_clock(Machine* vm, Value* _) noexcept nogil:
    vm.prover.watches_clock = True
    return True

cdef bint query_variable(Machine* vm, Value* args) noexcept nogil:
    return unify(vm, args[0], vm.prover.own_variable)

cdef void install_choices(Machine* vm) noexcept nogil:
    global leaving_catch
    leaving_catch = builtin(vm, "$leave", 1, leave_catch, 0)
    builtin(vm, "$query_variable", 1, query_variable, 0)
    builtin(vm, "$caught", 1, take_ball, 0)
    builtin(vm, "throw", 1, throw_ball, SEALED)
    builtin(vm, "$choice", 1, newest_choice, SEES_CHOICES)
    builtin(vm, "$cut", 1, cut_back, SEES_CHOICES)
    builtin(vm, "$watch_cuts", 0, watch_cuts, 0)
    builtin(vm, "$watch_clock", 0, watch_clock, 0)
