# What the registers of a frame mean, in terms of core forms. Snapshots need that; running code does not, so it
# is found by compiling a procedure again, in a mode that writes nothing to its forms.
#
# A meaning is (register, form, part): the register holds that item of a call or a loop, or it holds the form
# itself, a variable. Later meanings hide earlier ones. A site is a call that a frame can be waiting for.

cdef enum:
    THE_VARIABLE = -1
    MEANING_REGISTER = 1
    MEANING_FORM = 2
    MEANING_PART = 3
    SITE_FORM = 1
    SITE_INDEX = 2              # as SAVED_INDEX has it
    SITE_REGISTERS = 3          # those below this one are in use
    SITE_MEANINGS = 4


cdef inline bint is_mapping(Function* function) noexcept nogil:
    return unlikely(function.meanings != FALSE)

cdef void note_meaning(Function* function, int64_t register, Value form, int64_t part) noexcept nogil:
    function.meanings = cons(function.vm, make3(function.vm, NOTE, fixnum(register), form, fixnum(part)), function.meanings)

cdef inline void note_part(Function* function, Value form, int64_t part, int64_t register) noexcept nogil:
    if is_mapping(function):
        note_meaning(function, register, form, part)

cdef void forget_registers(Function* function, int64_t count) noexcept nogil:
    cdef int64_t register
    for register in range(function.free_register, function.free_register + count):
        note_meaning(function, register, FALSE, 0)

cdef inline void note_site(Function* function, Value form, int64_t index, int64_t registers, bint negated) noexcept nogil:
    cdef Value* site
    if is_mapping(function):
        site = new_object(function.vm, NOTE, SITE_MEANINGS)
        site[SITE_FORM], site[SITE_INDEX] = form, fixnum(2 * index + negated)
        site[SITE_REGISTERS], site[SITE_MEANINGS] = fixnum(registers), function.meanings
        function.sites = cons(function.vm, object_at(site), function.sites)


cdef Value map_call_sites(Machine* vm, Value form) noexcept nogil:
    """Returns the call sites of a lambda that has been compiled, each with what its registers mean."""
    cdef Function function = start_function(vm, slots(form)[LAMBDA_ITSELF])
    cdef uint64_t redefined = vm.roots.redefined
    function.meanings = NIL
    vm.roots.redefined = integer_of(slots(code_at(entry_of(slots(form)[LAMBDA_CODE])))[CODE_REDEFINED])
    compile_body(&function, form)
    vm.roots.redefined = redefined
    end_function(&function)
    return function.sites

cdef Value meanings_at(Machine* vm, Value site) noexcept nogil:
    """Returns a vector with the meaning of each register at the call site, or FALSE for one that has none."""
    cdef Value rest = slots(site)[SITE_MEANINGS], found = make_long(vm, VECTOR, integer_of(slots(site)[SITE_REGISTERS]))
    cdef int64_t register
    memset(items(found), 0, length_of(found) * sizeof(Value))
    while rest != NIL:
        register = integer_of(slots(car(vm, rest))[MEANING_REGISTER])
        if 0 < register < length_of(found) and items(found)[register] == 0:
            items(found)[register] = car(vm, rest)
        rest = cdr(vm, rest)
    for register in range(length_of(found)):
        if items(found)[register] == 0 or slots(items(found)[register])[MEANING_FORM] == FALSE:
            items(found)[register] = FALSE
    return found
