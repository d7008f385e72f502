# What the expander and the primitives guarantee of the objects that they make, checked for objects that were loaded.
# `archive.numbers` holds what is known of each.
#
# Forms are a tree, but that a lambda which has been compiled may be part of any number of other procedures, which then
# bind the same variables. That happens when the base has a closure and the version has the procedure that made it. So each
# outermost lambda is compiled as soon as it has been checked.

cdef enum:
    HAS_PARENT = 1              # a form that is part of another
    CHECKED = 2
    ON_PATH = 3
    # A variable's state is one of these, plus 4 times the outermost lambda in which it was bound.
    IN_SCOPE = 1
    OUT_OF_SCOPE = 2

# The loops that a form is in tail position of.
cdef struct Loops:
    Value label
    int64_t operands
    Loops* outer


cdef bint fits_field(Value value, char kind) noexcept nogil:
    if kind in b"uvw":
        return not is_form_node(value) and not has_kind(value, NOTE) and (value != UNBOUND or kind == c'u')
    if kind == c'f':
        return not has_kind(value, NOTE) and value != UNBOUND
    if kind in b"YXb" and value == FALSE or kind in b"yYdg" and is_symbol(value):
        return True
    if kind in b"xXmgk" and has_kind(value, VARIABLE):
        return True
    if kind in b"GHB":
        return value == NIL or has_kind(value, GOALS if kind == c'G' else CHOICE if kind == c'H' else BOUND)
    if kind in b"RK":
        return has_kind(value, RELATION if kind == c'R' else CLAUSE)
    return (is_fixnum(value) if kind == c'n'
            else is_fixnum(value) and 0 <= integer_of(value) < 1LL << POSITION_BITS if kind == c'p'
            else is_exact_integer(value) if kind == c'i'
            else is_real(value) if kind == c'r'
            else value == TRUE if kind == c'b'
            else has_kind(value, ALIAS) if kind == c'd'
            else is_scope(value) if kind == c's'
            else has_kind(value, RECORD_TYPE) if kind == c't'
            else has_kind(value, TABLE) if kind == c'T'
            else is_closure(value) if kind == c'c'
            else is_keyword(value) if kind == c'm'
            else has_kind(value, LAMBDA_FORM) if kind == c'l'
            else has_kind(value, CALL_FORM) or kind == c'k' and has_kind(value, LOOP_FORM) if kind in b"Ck"
            else kind == c'F' and (value == NIL or has_kind(value, NOTE)))

cdef void check_chain(Archive* archive, Value first, Kind kind) noexcept nogil:
    """Checks that a chain of scopes, or of aliases, through their first slots comes to an end."""
    cdef Value link = first
    while has_kind(link, kind) and not has_flag(link, COMMITTED) and map_get(&archive.numbers, link) != CHECKED:
        insist(archive, map_get(&archive.numbers, link) != ON_PATH, "a scope or an alias is inside itself")
        map_put(archive.vm, &archive.numbers, link, ON_PATH)
        link = slots(link)[1]
    while first != link:
        map_put(archive.vm, &archive.numbers, first, CHECKED)
        first = slots(first)[1]

cdef void check_object(Archive* archive, int tag, Value made, Value* fields, int64_t count) noexcept nogil:
    cdef int64_t index, other
    if tag == SAVED_RATIO:
        insist(archive, fields[0] != 0 and fields[1] != ONE and integer_sign(fields[1]) > 0, "a ratio is malformed")
    elif tag == SAVED_COMPLEX:
        insist(archive, fields[1] != 0 and is_float(fields[0]) == is_float(fields[1]), "a complex number is malformed")
    elif tag == SAVED_RECORD:
        insist(archive, count - 1 == field_count(fields[0]), "a record does not fit its type")
    elif tag == SAVED_RECORD_TYPE:
        insist(archive, field_count(made) <= MAX_SLOTS, "a record type is too large")
    elif tag == SAVED_SCOPE or tag == SAVED_ALIAS:
        check_chain(archive, made, kind_of(made))
    elif tag == SAVED_LAMBDA:
        insist(archive, count > 8 or fields[1] == FALSE, "a lambda has no rest parameter")
    for index in range(2, count if SAVED_CONSTRUCTOR <= tag <= SAVED_MODIFIER else 0):
        insist(archive, 0 <= integer_of(fields[index]) - RECORD_FIELDS < field_count(fields[1]), "a field is out of range")
        for other in range(2, index):
            insist(archive, fields[other] != fields[index], "a constructor names a field twice")
    for index in range(count if is_form_node(made) else 0):
        if is_form_node(fields[index]):
            insist(archive, has_kind(fields[index], LAMBDA_FORM)
                   or not has_flag(fields[index], COMMITTED) and not map_get(&archive.numbers, fields[index]),
                   "a form is part of two others")
            map_put(archive.vm, &archive.numbers, fields[index], HAS_PARENT)

cdef inline bint is_outermost(Archive* archive, Value form) noexcept nogil:
    return not map_get(&archive.numbers, form)


cdef void enter_scope(Archive* archive, Value variable, bint is_label) noexcept nogil:
    insist(archive, has_kind(variable, VARIABLE) and map_get(&archive.numbers, variable) >> 2 != archive.written
           and variable_is(variable, IS_LABEL) == is_label, "a variable is bound twice, or as what it is not")
    map_put(archive.vm, &archive.numbers, variable, 4 * archive.written + IN_SCOPE)
    push(archive.vm, &archive.vm.work, variable)

cdef void check_parameters(Archive* archive, Value form) noexcept nogil:
    cdef Value rest = slots(form)[LAMBDA_PARAMETERS]
    insist(archive, not has_flag(form, COMMITTED) and map_get(&archive.numbers, form) != CHECKED,
           "a form is part of two others")
    map_put(archive.vm, &archive.numbers, form, CHECKED)
    while rest != NIL:
        enter_scope(archive, car(archive.vm, rest), False)
        rest = cdr(archive.vm, rest)

cdef void check_use(Archive* archive, Value variable, bint needs_box) noexcept nogil:
    """
    Checks a use of a variable. One that is not in scope is taken to be captured, unless its register has been given back.
    """
    insist(archive, map_get(&archive.numbers, variable) != 4 * archive.written + OUT_OF_SCOPE
           and not variable_is(variable, IS_LABEL) and (is_boxed(variable) or not needs_box),
           "a variable is used where or as it cannot be")
    # Code depends on the count, so it stays once the variable has a register. A free variable may have uses elsewhere.
    if not has_flag(variable, COMMITTED) and slots(variable)[VARIABLE_OWNER] == TRUE:
        slots(variable)[VARIABLE_USES] += fixnum(1 if map_get(&archive.numbers, variable) >> 2 == archive.written else 2)

cdef void check_mutable_variables(Archive* archive, Value form) noexcept nogil:
    """Checks that each variable that is assigned in its register is not a lambda's own name, nor captured by it."""
    cdef Value rest = cons(archive.vm, slots(form)[LAMBDA_ITSELF], slots(form)[LAMBDA_CAPTURED])
    while is_pair(rest):
        insist(archive, car(archive.vm, rest) == FALSE or not variable_is(car(archive.vm, rest), MUTABLE),
               "a variable is assigned outside its frame")
        rest = cdr(archive.vm, rest)

cdef void check_captured(Archive* archive, Value form) noexcept nogil:
    cdef Value rest = slots(form)[LAMBDA_CAPTURED]
    while rest != NIL:
        check_use(archive, car(archive.vm, rest), False)
        rest = cdr(archive.vm, rest)

cdef void check_call(Archive* archive, Value form, Loops* loops) noexcept nogil:
    cdef int64_t index, first = OPERATOR
    while loops != NULL and loops.label != items(form)[OPERATOR]:
        loops = loops.outer
    if loops != NULL:
        insist(archive, loops.operands == operand_count(form), "a loop gets the wrong number of values")
        first = OPERANDS
    for index in range(first, length_of(form)):
        check_form(archive, items(form)[index], NULL)

cdef Loops* check_loop_entry(Archive* archive, Value form, Loops* outer) noexcept nogil:
    """Checks all of a loop but its body, and returns the loops that the body is in tail position of."""
    cdef Value procedure = items(form)[LOOP_LAMBDA]
    cdef Loops* loops = <Loops*>allocate(archive.vm, sizeof(Loops) // sizeof(Value))
    cdef int64_t index
    loops[0] = Loops(items(form)[LOOP_LABEL], operand_count(form), outer)
    insist(archive, slots(procedure)[LAMBDA_ARITY] == fixnum(loops.operands), "a loop gets the wrong number of values")
    for index in range(OPERANDS, length_of(form)):
        check_form(archive, items(form)[index], NULL)
    enter_scope(archive, loops.label, True)
    check_parameters(archive, procedure)
    return loops

cdef void check_steps(Archive* archive, Value form) noexcept nogil:
    cdef int64_t index
    insist(archive, length_of(form) & 1, "a sequence has no body")
    for index in range(0, length_of(form) - 1, 2):
        if items(form)[index] != FALSE:
            enter_scope(archive, items(form)[index], False)
    for index in range(1, length_of(form), 2):
        check_form(archive, items(form)[index], NULL)

cdef void check_form(Archive* archive, Value form, Loops* loops) noexcept nogil:
    """Recurses only where the compiler does, so that no procedure which was compiled is too deep to load."""
    cdef Machine* vm = archive.vm
    cdef int64_t first_variable = vm.work.count
    cdef int depth = vm.depth
    cdef Value* cell
    if is_form_node(form):
        descend(vm)
    while is_form_node(form) and not is_compiled(form):
        if not has_kind(form, LAMBDA_FORM):
            map_put(vm, &archive.numbers, form, CHECKED)
        cell = slots(form)
        if has_kind(form, IF_FORM) and is_constant(cell[OTHERWISE]) and not is_form_node(cell[OTHERWISE]):
            check_form(archive, cell[TEST], NULL)
            form = cell[THEN]
        elif has_kind(form, IF_FORM):
            check_form(archive, cell[TEST], NULL)
            check_form(archive, cell[THEN], loops)
            form = cell[OTHERWISE]
        elif has_kind(form, OR_FORM):
            check_form(archive, cell[OR_FIRST], NULL)
            form = cell[OR_OTHERWISE]
        elif has_kind(form, BIND_FORM):
            check_steps(archive, form)
            form = body_of(form)
        elif has_kind(form, LOOP_FORM):
            loops = check_loop_entry(archive, form, loops)
            form = slots(items(form)[LOOP_LAMBDA])[LAMBDA_BODY]
        elif has_kind(form, LAMBDA_FORM):
            check_parameters(archive, form)
            form, loops = cell[LAMBDA_BODY], NULL
        elif has_kind(form, ASSIGN_FORM) or has_kind(form, DEFINE_FORM):
            if has_kind(cell[TARGET], VARIABLE):
                check_use(archive, cell[TARGET], not variable_is(cell[TARGET], MUTABLE))
            form, loops = cell[NEW_VALUE], NULL
        elif has_kind(form, TRY_FORM):
            check_form(archive, cell[BLOCK_BODY], NULL)
            enter_scope(archive, cell[BLOCK_LABEL], False)
            form, loops = cell[TRY_HANDLER], NULL
        elif has_kind(form, BLOCK_FORM) or has_kind(form, EXIT_FORM):   # the compiler refuses an exit outside its block
            form, loops = cell[BLOCK_BODY], NULL
        else:
            if has_kind(form, CALL_FORM):
                check_call(archive, form, loops)
            elif has_kind(form, LOCATION_FORM):
                check_use(archive, cell[CONTENT], True)
            form = FALSE
    if has_kind(form, VARIABLE):
        check_use(archive, form, False)
    elif is_compiled(form):
        check_captured(archive, form)
    while vm.work.count > first_variable:
        map_put(vm, &archive.numbers, pop(&vm.work), 4 * archive.written + OUT_OF_SCOPE)
    vm.depth = depth

cdef void check_outermost(Archive* archive, Value form) noexcept nogil:
    cdef Value itself = slots(form)[LAMBDA_ITSELF]
    archive.written += 1
    check_form(archive, form, NULL)
    if itself != FALSE:
        insist(archive, not is_boxed(itself), "a procedure's own name is assigned")
        check_use(archive, itself, False)
