# Primitives for calls, multiple values, continuations, parameters and errors. The library builds
# `dynamic-wind`, handlers and `parameterize` on the machine's registers, which a continuation saves.

cdef enum:
    # Of a parameter.
    PARAMETER_VALUE = 0
    PARAMETER_CONVERTER = 1

cdef enum:
    WINDS_REGISTER
    HANDLERS_REGISTER
    PARAMETERS_REGISTER
    ANSWER_REGISTER

cdef Primitive parameter_info = Primitive(read_parameter, 0, 0, 0)
cdef Primitive clauses_info = Primitive(choose_clause, 0, 1LL << 60, 0)


cdef Value spread_arguments(Machine* vm, Value procedure, int64_t count, Value rest) noexcept nogil:
    """Calls the procedure on the first `count` arguments of the frame and the items of a list."""
    cdef int64_t index, total = count + expect_list(vm, rest)
    vm.argc = count
    make_room(vm, ARGUMENTS + total)
    for index in range(count, total):
        vm.frame[ARGUMENTS + index], rest = car(vm, rest), cdr(vm, rest)
    return call_instead(vm, procedure, total)

cdef Value apply_procedure(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value procedure = expect_procedure(vm, args[0]), rest = args[count - 1]
    copy_words(args, args + 1, count - 2)
    return spread_arguments(vm, procedure, count - 2, rest)

cdef Value apply_to_values(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if has_kind(args[1], VALUES):
        return spread_arguments(vm, args[0], 0, slots(args[1])[CONTENT])
    return call_with_one(vm, args[0], args[1])


cdef Value call_within(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """(%within k procedure argument) makes the call with k as its continuation."""
    cdef Value receiver = args[0], procedure = args[1], argument = args[2]
    if not is_instance(receiver, &continuation_info):
        return delegate(vm, "%within-procedure")
    if reinstate(vm, receiver):
        return call_with_one(vm, procedure, argument)
    return wind_toward(vm, receiver, procedure, argument)

cdef Value access_register(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Returns the old value."""
    cdef Value* register = &vm.registers.winds + variant(vm)
    cdef Value old = register[0]
    if count:
        register[0] = args[0]
    return old


cdef Value parameter_value(Machine* vm, Value parameter) noexcept nogil:
    """Returns the parameter's present value, or FALSE if it is no parameter."""
    cdef Value binding = find_pair(vm, parameter, vm.registers.parameters)
    if binding != FALSE:
        return cdr(vm, binding)
    return data_of(parameter)[PARAMETER_VALUE] if is_instance(parameter, &parameter_info) else FALSE

cdef Value read_parameter(Machine* vm, Value* _, int64_t __) noexcept nogil:
    return parameter_value(vm, vm.callee)

cdef Value make_parameter(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value made = make_primitive(vm, &parameter_info, intern_ascii(vm, "parameter"), 2)
    data_of(made)[PARAMETER_VALUE], data_of(made)[PARAMETER_CONVERTER] = args[0], args[1]
    return made

cdef Value parameter_converter(Machine* _, Value* args, int64_t __) noexcept nogil:
    return data_of(args[0])[PARAMETER_CONVERTER] if is_instance(args[0], &parameter_info) else FALSE

cdef Value choose_clause(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value rest = data_of(vm.callee)[0]
    cdef int64_t arity
    while rest != NIL:
        arity = prologue_of(entry_of(car(vm, rest))).arity
        if arity == count or arity < 0 and ~arity <= count:
            return call_instead(vm, car(vm, rest), count)
        rest = cdr(vm, rest)
        vm.fuel -= 1
    start_message(vm, FALSE, "case-lambda: no clause takes these arguments:")
    return raise_message(vm, PLAIN_ERROR, list1(vm, list_of(vm, args, count, NIL)))

cdef Value make_clauses(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value made = make_primitive(vm, &clauses_info, FALSE, 1)
    cdef int64_t index
    data_of(made)[0] = list_of(vm, args, count, NIL)
    for index in range(count):
        if not is_closure(args[index]):
            wrong_type(vm, "a lambda", args[index])
    return made


cdef Value raise_object(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return raise_value(vm, args[0])

cdef Value raise_error(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value irritants = list_of(vm, args + 1, count - 1, NIL)
    return raise_value(vm, make_condition(vm, <ErrorKind>variant(vm), args[0], irritants, current_place(vm)))

cdef Value raise_wrong_type(Machine* vm, Value* args, int64_t _) noexcept nogil:
    start_message(vm, args[0], "expected ")
    put_value(vm, args[1], DISPLAY)
    put_ascii(vm, ", got")
    return raise_message(vm, PLAIN_ERROR, list1(vm, args[2]))

cdef Value condition_field(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return slots(expect(vm, args[0], CONDITION))[variant(vm)]


cdef void install_control(Machine* vm) noexcept nogil:
    global values_primitive, apply_primitive, raise_primitive
    values_primitive = define(vm, "values", gather_values, 0, UNLIMITED)
    apply_primitive = define(vm, "apply", apply_procedure, 2, UNLIMITED)
    define(vm, "%apply-values", apply_to_values, 2, 2)
    define_variant(vm, "call-with-current-continuation", call_with_continuation, 1, 1, CAPTURES)
    define_variant(vm, "call/cc", call_with_continuation, 1, 1, CAPTURES)
    define(vm, "%within", call_within, 3, 3)
    define_variant(vm, "%winds", access_register, 0, 1, WINDS_REGISTER)
    define_variant(vm, "%handlers", access_register, 0, 1, HANDLERS_REGISTER)
    define_variant(vm, "%parameters", access_register, 0, 1, PARAMETERS_REGISTER)
    define_variant(vm, "%answer", access_register, 0, 1, ANSWER_REGISTER)
    define(vm, "%make-parameter", make_parameter, 2, 2)
    define(vm, "%parameter-converter", parameter_converter, 1, 1)
    define(vm, "%case-lambda", make_clauses, 0, UNLIMITED)
    raise_primitive = define(vm, "raise", raise_object, 1, 1)
    define_variant(vm, "error", raise_error, 1, UNLIMITED, PLAIN_ERROR)
    define_variant(vm, "%file-error", raise_error, 1, UNLIMITED, FILE_ERROR)
    define_variant(vm, "%read-error", raise_error, 1, UNLIMITED, READ_ERROR)
    define(vm, "%wrong-type", raise_wrong_type, 3, 3)
    define_variant(vm, "error-object-message", condition_field, 1, 1, CONDITION_MESSAGE)
    define_variant(vm, "error-object-irritants", condition_field, 1, 1, CONDITION_IRRITANTS)
    define_variant(vm, "read-error?", test_error_kind, 1, 1, READ_ERROR)
    define_variant(vm, "file-error?", test_error_kind, 1, 1, FILE_ERROR)
