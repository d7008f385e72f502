# Core forms: what the expander makes and the compiler takes. They know nothing of Scheme's syntax.
#
#   a symbol       a global variable           IF_FORM       test, then, otherwise
#   VARIABLE       a local variable            OR_FORM       first, otherwise
#   QUOTE_FORM     a constant such as those     ASSIGN_FORM   variable or symbol, value, position
#   LAMBDA_FORM    see below                   DEFINE_FORM   symbol, value
#   LOCATION_FORM  the box of a variable
#   CALL_FORM      position, operator, operands ...
#   BIND_FORM      variable or FALSE, value, ... body: evaluates in order, so it is also the sequence
#   LOOP_FORM      label, lambda, first values ...: the label is only ever called in tail position
#   BLOCK_FORM     label, body: it has no value
#   TRY_FORM       variable, body, handler: if the body raises, the handler runs with what was raised in the variable
#   EXIT_FORM      where, value: leaves the block with that label; or enters the handler of the try with that variable,
#                  from its body; or, if `where` is FALSE, returns from the procedure
#
# Anything else is a constant.

cdef enum:
    TEST = 1
    THEN = 2
    OTHERWISE = 3
    OR_FIRST = 1
    OR_OTHERWISE = 2
    TARGET = 1
    NEW_VALUE = 2
    ASSIGN_POSITION = 3
    BLOCK_LABEL = 1             # also a try's variable, and where an exit leads
    BLOCK_BODY = 2
    TRY_HANDLER = 3
    EXIT_VALUE = 2
    # Among the items of long forms.
    CALL_POSITION = 0
    OPERATOR = 1
    OPERANDS = 2
    LOOP_LABEL = 0
    LOOP_LAMBDA = 1

cdef enum:
    LAMBDA_NAME = 1
    LAMBDA_PARAMETERS = 2
    LAMBDA_ARITY = 3            # the number required; its complement if a rest list follows
    LAMBDA_BODY = 4
    LAMBDA_SOURCE = 5           # (formals . body), as written
    LAMBDA_SCOPE = 6
    LAMBDA_POSITION = 7
    # The compiler's.
    LAMBDA_ITSELF = 8           # the variable that it is bound to, which it need not capture; or FALSE
    LAMBDA_CAPTURED = 9         # the variables in its closures; until then NIL, or a loaded closure to use for the next
    LAMBDA_CODE = 10            # a closure without them

cdef enum:
    VARIABLE_NAME = 1
    VARIABLE_FLAGS = 2
    VARIABLE_USES = 3
    # The compiler's.
    VARIABLE_OWNER = 4
    VARIABLE_REGISTER = 5
    LABEL_ADDRESS = VARIABLE_USES

cdef enum:
    ASSIGNED = 1
    RECURSIVE = 2               # in scope in its own definition
    UNREADY = 4                 # the expander has not yet passed its definition
    USED_EARLY = 8              # so it may be read before it has a value
    IS_LABEL = 16
    MUTABLE = 32                # assigned, but in its register: no closure has it, and no frame of it is resumed twice

cdef Value located_symbol = 0   # a call of this global, which is the identity, is compiled as its operand at its position


cdef inline Value make_variable(Machine* vm, Value name, int flags) noexcept nogil:
    cdef Value* cell = new_object(vm, VARIABLE, VARIABLE_REGISTER)
    cell[VARIABLE_NAME], cell[VARIABLE_FLAGS] = name, fixnum(flags)
    cell[VARIABLE_USES], cell[VARIABLE_OWNER], cell[VARIABLE_REGISTER] = 0, FALSE, 0
    return object_at(cell)

cdef inline bint variable_is(Value variable, int flags) noexcept nogil:
    return slots(variable)[VARIABLE_FLAGS] & fixnum(flags) != 0

cdef inline void mark_variable(Value variable, int flags) noexcept nogil:
    slots(variable)[VARIABLE_FLAGS] |= fixnum(flags)

cdef inline bint is_boxed(Value variable) noexcept nogil:
    return variable_is(variable, ASSIGNED | USED_EARLY)

cdef inline bint is_settled(Value variable) noexcept nogil:
    """Says whether the variable's binding has been compiled. Only reflection meets one that has, and must not change it."""
    return slots(variable)[VARIABLE_OWNER] != FALSE or variable_is(variable, IS_LABEL)


cdef inline bint is_form_node(Value value) noexcept nogil:
    return is_object(value) and has_trait(kind_of(value), FORM)

cdef inline bint is_constant(Value form) noexcept nogil:
    return not is_symbol(form) and not (is_object(form) and has_trait(kind_of(form), EVALUATED))

cdef inline Value constant_form(Machine* vm, Value value) noexcept nogil:
    return make1(vm, QUOTE_FORM, value) if is_symbol(value) or has_kind(value, VARIABLE) else value

cdef inline Value constant_of(Value form) noexcept nogil:
    return slots(form)[CONTENT] if has_kind(form, QUOTE_FORM) else form

cdef inline Value call_form(Machine* vm, Value called, Value operands) noexcept nogil:
    return long_from_list(vm, CALL_FORM, cons(vm, fixnum(vm.form_position), cons(vm, called, operands)))

cdef inline Value library_call(Machine* vm, Value name, Value operands) noexcept nogil:
    return call_form(vm, twin_of(vm, name), operands)

cdef inline int64_t operand_count(Value form) noexcept nogil:
    return length_of(form) - OPERANDS

cdef inline Value unlocated(Value form) noexcept nogil:
    """Returns the operand of a call that only gives it a position, and any other form as it is."""
    if has_kind(form, CALL_FORM) and operand_count(form) == 1 and items(form)[OPERATOR] == located_symbol != 0:
        return items(form)[OPERANDS]
    return form

cdef inline Value body_of(Value bind) noexcept nogil:
    return items(bind)[length_of(bind) - 1]

cdef inline void add_binding(Machine* vm, ListBuilder* steps, Value variable, Value value) noexcept nogil:
    add_item(vm, steps, variable)
    add_item(vm, steps, value)

cdef Value bind_form(Machine* vm, ListBuilder* steps, Value body) noexcept nogil:
    if steps.head == NIL:
        return body
    add_item(vm, steps, body)
    return long_from_list(vm, BIND_FORM, steps.head)

cdef Value bind_one(Machine* vm, Value variable, Value value, Value body) noexcept nogil:
    return long_from_list(vm, BIND_FORM, cons(vm, variable, list2(vm, value, body)))

cdef Value lambda_form(Machine* vm, Value parameters, int64_t arity, Value body, Value source,
                       Value scope) noexcept nogil:
    cdef Value* cell = new_object(vm, LAMBDA_FORM, LAMBDA_CODE)
    cell[LAMBDA_NAME], cell[LAMBDA_PARAMETERS], cell[LAMBDA_ARITY] = FALSE, parameters, fixnum(arity)
    cell[LAMBDA_BODY], cell[LAMBDA_SOURCE], cell[LAMBDA_SCOPE] = body, source, scope
    cell[LAMBDA_POSITION] = fixnum(vm.form_position)
    cell[LAMBDA_ITSELF], cell[LAMBDA_CAPTURED], cell[LAMBDA_CODE] = FALSE, NIL, FALSE
    return object_at(cell)

cdef inline bint is_compiled(Value form) noexcept nogil:
    """Says whether the form is a lambda that has code. The lambda of a loop never has."""
    return has_kind(form, LAMBDA_FORM) and slots(form)[LAMBDA_CODE] != FALSE

cdef Value name_of(Value procedure) noexcept nogil:
    """Returns a procedure's name as a symbol, or FALSE if it has none."""
    return lambda_of(procedure)[LAMBDA_NAME] if is_closure(procedure) else slots(procedure)[PRIMITIVE_NAME]

cdef inline Value named(Value form, Value name) noexcept nogil:
    """Gives the name to the form if that is a lambda that has none yet, and returns the form."""
    if has_kind(form, LAMBDA_FORM) and slots(form)[LAMBDA_NAME] == FALSE:
        slots(form)[LAMBDA_NAME] = name
    return form


cdef int64_t count_tail_calls(Machine* vm, Value form, Value label, int64_t operands) noexcept nogil:
    cdef int64_t count = 0
    descend(vm)
    while True:
        charge(vm, 1)
        if has_kind(form, IF_FORM):
            count += count_tail_calls(vm, slots(form)[THEN], label, operands)
            form = slots(form)[OTHERWISE]
        elif has_kind(form, OR_FORM):
            form = slots(form)[OR_OTHERWISE]
        elif has_kind(form, BIND_FORM):
            form = body_of(form)
        elif has_kind(form, LOOP_FORM):
            form = slots(items(form)[LOOP_LAMBDA])[LAMBDA_BODY]
        else:
            break
    vm.depth -= 1
    return count + (has_kind(form, CALL_FORM) and items(form)[OPERATOR] == label and operand_count(form) == operands)

cdef Value loop_form(Machine* vm, Value label, Value procedure, Value first_values) noexcept nogil:
    """Binds the label to the lambda and calls it: as a loop, which needs no closure, if that is all it is for."""
    cdef int64_t jumps = count_tail_calls(vm, slots(procedure)[LAMBDA_BODY], label,
                                          integer_of(slots(procedure)[LAMBDA_ARITY]))
    if is_boxed(label) or fixnum(jumps) != slots(label)[VARIABLE_USES]:
        return bind_one(vm, label, named(procedure, slots(label)[VARIABLE_NAME]), call_form(vm, label, first_values))
    mark_variable(label, IS_LABEL)
    return long_from_list(vm, LOOP_FORM, cons(vm, label, cons(vm, procedure, first_values)))
