# Prolog in a snapshot. Clauses and goals are saved as terms, and code and indexes are made again.
#
# Saved goals are a clause, the node of its body at which they resume, and its variables by number: see steps.pxi. A
# saved choice point lists the clauses that it has still to try.

cdef enum:
    SPARE_CLAUSE_PARTS = 1 << 14


cdef void add_remaining(Archive* archive, Cursor* cursor) noexcept nogil:
    while cursor.upcoming:
        add_field(archive, clause_at(archive.vm, cursor.clauses, take_row(archive.vm, cursor)))

cdef void add_goals(Archive* archive, Value goals) noexcept nogil:
    cdef Value* point = point_of(goals)
    cdef int64_t index
    add_field(archive, slots(goals)[GOALS_NEXT])
    add_field(archive, items(slots(goals)[GOALS_CODE])[CODE_CLAUSE])
    add_field(archive, point[POINT_NODE])
    for index in range(integer_of(point[POINT_COUNT])):
        add_field(archive, fixnum(field_b(point + POINT_VARIABLES + index)))
        add_field(archive, slots(goals)[GOALS_VALUES + index])

cdef void add_choice(Archive* archive, Value choice) noexcept nogil:
    cdef Value* cell = slots(choice)
    cdef Attempt attempt
    cdef int64_t slot
    add_field(archive, cell[CHOICE_EARLIER])
    add_field(archive, cell[CHOICE_TRAIL])
    add_field(archive, fixnum(age_of(cell[CHOICE_STAMP])))
    add_field(archive, cell[CHOICE_GOALS])
    if has_clauses(choice):
        load_attempt(cell, &attempt)
        add_field(archive, fixnum(attempt.purpose))
        add_field(archive, attempt.cursor.relation if attempt.purpose == RETRACT_CLAUSE else FALSE)
        add_field(archive, fixnum(attempt.width))
        for slot in range(CHOICE_ARGUMENTS, CHOICE_ARGUMENTS + attempt.width):
            add_field(archive, cell[slot])
        add_remaining(archive, &attempt.cursor)

cdef void add_logic_object(Archive* archive, Value value) noexcept nogil:
    cdef Value* cell = slots(value)
    cdef Kind kind = kind_of(value)
    cdef Cursor cursor
    cdef int slot
    if kind == GOALS:
        add_goals(archive, value)
    elif kind == CHOICE:
        add_choice(archive, value)
    elif kind == BOUND:
        for slot in range(1, size_of(cell)):
            if slot != BOUND_STAMP:
                add_field(archive, cell[slot])
    else:
        for slot in range(1, size_of(cell) if kind == PROOF else 4):
            value = load(archive.vm, cell, slot)
            add_field(archive, fixnum(age_of(value)) if kind == PROOF and slot == PROOF_CLOCK else value)
    if kind == RELATION:
        list_clauses(archive.vm, &cursor, object_at(cell))
        add_remaining(archive, &cursor)


cdef Value empty_logic_object(Archive* archive, Kind kind, int64_t count) noexcept nogil:
    """Allocates an object of Prolog's. Goals and choice points get more room than they need, and give it back."""
    need_logic_library(archive.vm)
    if kind == CHOICE:
        count = CHOICE_ARGUMENTS + min(count, MAX_ARITY) + CURSOR_WORDS
    elif kind == GOALS:
        count = GOALS_POINT + (count - GOALS_POINT) // 2
        insist(archive, count <= GOALS_POINT + MAX_SLOTS, "an object is too large")
    elif kind == BOUND:
        count += 1      # for its stamp
        insist(archive, count <= BOUND_OLD, "an object is too large")
    else:
        count = RELATION_EXTENT if kind == RELATION else CLAUSE_CODE if kind == CLAUSE else PROOF_RESUMPTION
    return object_at(new_object(archive.vm, kind, count))

cdef Value loaded_stamp(Archive* archive, Value age) noexcept nogil:
    insist(archive, 0 <= integer_of(age) < 1LL << 50, "a choice point's age is out of range")
    return stamp_of(integer_of(age))

cdef bint can_be_undone(Value entry) noexcept nogil:
    cdef Value target = slots(entry)[BOUND_VAR]
    if not has_flag(entry, ASSIGNMENT):
        return is_var(target)
    cdef int64_t slot = integer_of(slots(entry)[BOUND_SLOT])
    if is_var(target):
        return has_flag(target, ATTRIBUTED) and slot in (VAR_ATTRIBUTES, VAR_DOMAIN, VAR_WATCHERS)
    return is_compound(target) and argument_slot(target, 0) <= slot < size_of(cells(target))

cdef void restore_stamps(Value var) noexcept nogil:
    """Gives a loaded variable the oldest stamp wherever it had one."""
    cdef int64_t slot
    for slot in range(1, size_of(slots(var))):
        if slots(var)[slot] == UNBOUND:
            slots(var)[slot] = FIRST_STAMP

cdef void fill_logic_object(Archive* archive, Value made, Value* fields) noexcept nogil:
    """Fills those slots of an object of Prolog's that need no other object to be ready."""
    cdef Value* cell = slots(made)
    cdef Kind kind = kind_of(made)
    copy_words(cell + 1, fields,
               PROOF_RESUMPTION if kind == PROOF else CHOICE_GOALS if kind == CHOICE else 2 + (kind != BOUND))
    if kind == BOUND:
        cell[BOUND_STAMP] = FIRST_STAMP
        copy_words(cell + BOUND_SLOT, fields + 2, size_of(cell) - BOUND_SLOT)
        insist(archive, can_be_undone(made), "a step of the trail does not fit its object")
    elif kind == CHOICE:
        cell[CHOICE_STAMP] = loaded_stamp(archive, cell[CHOICE_STAMP])
    elif kind == PROOF:
        cell[PROOF_CLOCK] = loaded_stamp(archive, cell[PROOF_CLOCK])
        insist(archive, 0 <= integer_of(cell[PROOF_RESUMPTION]) & ~(WATCHES_CUTS | ASSIGNS | WATCHES_CLOCK) <= AT_YIELD,
               "a query has stopped nowhere")
    elif kind == CLAUSE:
        insist(archive, not integer_of(cell[CLAUSE_FLAGS]) & ~(IN_LIBRARY | TRANSIENT), "a clause has unknown flags")
    elif kind == RELATION:
        insist(archive, 0 <= integer_of(cell[RELATION_ARITY]) <= MAX_ARITY, "a predicate's arity is out of range")
        cell[RELATION_FLAGS], cell[RELATION_EXTENT] = cell[RELATION_FLAGS] & fixnum(DYNAMIC), 0
        give_arrays(archive.vm, made, 1, 0)

cdef Value fitting_clause(Archive* archive, Value clause, int64_t arity) noexcept nogil:
    insist(archive, is_callable(head_of(clause)) and arity_of(head_of(clause)) == arity,
           "a clause does not fit its predicate")
    return clause

cdef void check_clause_size(Archive* archive, Value clause) noexcept nogil:
    """
    Refuses clauses that take far longer to compile than to read, because their terms are circular or much repeated. A true
    clause is a copy, which shares nothing. Of a transient one, only the control constructs are copied and compiled.
    """
    cdef Machine* vm = archive.vm
    cdef bint is_transient = integer_of(slots(clause)[CLAUSE_FLAGS]) & TRANSIENT
    cdef int64_t index, base = vm.work.count
    cdef Value term
    push(vm, &vm.work, head_of(clause))
    push(vm, &vm.work, slots(clause)[CLAUSE_BODY])
    while vm.work.count > base:
        term = pop(&vm.work)
        if is_control(term) if is_transient else is_compound(term):
            archive.spare_parts += -arity_of(term) if map_get(&archive.numbers, term) else 4 * arity_of(term)
            insist(archive, archive.spare_parts >= 0, "a clause contains itself, or repeats its parts too often")
            map_put(vm, &archive.numbers, term, CHECKED)
            for index in range(arity_of(term)):
                push(vm, &vm.work, arguments_of(term)[index])

cdef void fill_goals(Archive* archive, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef Value code = slots(fields[1])[CLAUSE_CODE]
    cdef int64_t index, at = GOALS_POINT, offset = integer_of(items(code)[CODE_LAST_POINT])
    while offset and items(code)[offset + POINT_NODE] != fields[2]:
        offset = integer_of(items(code)[offset + POINT_EARLIER])
    insist(archive, offset, "goals resume at no point of their clause")
    slots(made)[GOALS_CODE], slots(made)[GOALS_POINT] = code, fixnum(offset)
    cdef Value* point = point_of(made)
    insist(archive, GOALS_VALUES + integer_of(point[POINT_COUNT]) <= size_of(slots(made)), "goals lack a variable")
    for index in range(integer_of(point[POINT_COUNT])):
        for _ in range(count):
            if fields[at] == fixnum(field_b(point + POINT_VARIABLES + index)):
                break
            at = at + 2 if at + 2 < count else GOALS_POINT
        else:
            invalid(archive, "goals lack a variable")
        slots(made)[GOALS_VALUES + index] = fields[at + 1]
    slots(made)[0] = make_header(GOALS, GOALS_VALUES + integer_of(point[POINT_COUNT]))

cdef void fill_choice(Archive* archive, Value made, Value* fields, int64_t count) noexcept nogil:
    """Gives a choice point its remaining clauses, from the fields that follow its goals."""
    cdef Machine* vm = archive.vm
    cdef Attempt attempt
    cdef int64_t index, arity
    cdef Value selection
    if count == 0:
        slots(made)[0] = make_header(CHOICE, CHOICE_GOALS + 1)
        return
    insist(archive, count >= 3 and fields[0] in (fixnum(RUN_CLAUSE), fixnum(INSPECT_CLAUSE), fixnum(RETRACT_CLAUSE))
           and is_fixnum(fields[2]) and 0 <= integer_of(fields[2]) <= count - 3, "a choice point is malformed")
    attempt.purpose, arity = integer_of(fields[0]), integer_of(fields[2]) - (fields[0] != fixnum(RUN_CLAUSE))
    attempt.width = integer_of(fields[2])
    insist(archive, 0 <= arity <= MAX_ARITY and (attempt.purpose != RETRACT_CLAUSE or has_kind(fields[1], RELATION)),
           "a choice point is malformed")
    selection = make_relation(vm, names.nil, arity, count)
    for index in range(3 + attempt.width, count):
        add_row(vm, selection, fitting_clause(archive, fields[index], arity), FALSE, LAST_PLACE)
    list_clauses(vm, &attempt.cursor, selection)
    attempt.cursor.relation = fields[1]
    store_attempt(slots(made), &attempt, fields + 3)
    slots(made)[0] = make_header(CHOICE, attempt_words(&attempt))

cdef void load_logic_entry(Archive* archive, int stage, int tag, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef int64_t index
    if stage == FILLING:
        fill_logic_object(archive, made, fields)
    elif stage == COMPILING and tag == SAVED_CLAUSE:
        check_clause_size(archive, made)
        give_code(archive.vm, made)
    elif stage == FRAMING and tag == SAVED_GOALS:
        fill_goals(archive, made, fields, count)
    elif stage == FRAMING and tag == SAVED_CHOICE:
        fill_choice(archive, made, fields + CHOICE_GOALS, count - CHOICE_GOALS)
    elif stage == FRAMING and tag == SAVED_RELATION:
        for index in range(3, count):
            insert_clause(archive.vm, made, fitting_clause(archive, fields[index], integer_of(fields[1])), LAST_PLACE)
