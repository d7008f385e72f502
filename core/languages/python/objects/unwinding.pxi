# From a raise to its handler, by the tables of the frames in between.
#
# The exception that is being handled is not kept anywhere else: it is in the variable of the innermost frame that is inside
# a handler. An exception's `_<traceback>`, a name that no subclass will choose, is a list of pairs, outermost first, of
# tuples: origin, position and procedure.

cdef enum:
    TRACED_FRAMES = 100         # of one raise
    CONTEXT_SEARCH = 100        # frames, and links of a chain of contexts
    DEEPEST_STACK = 1 << 20     # words, unless `sys.setrecursionlimit` asks for more
    WORDS_IN_A_FRAME = 64       # that it allows


cdef Handler* handler_around(Machine* vm, Walk* walk) noexcept nogil:
    """Returns the innermost try of the walk's frame whose body it is in, or NULL."""
    cdef Value code = code_at(entry_of(walk.frame[CALLEE]))
    cdef Handler* table = handlers_of(code)
    cdef int64_t index
    charge(vm, 4 + (counts_of(code).handlers >> 2))
    for index in range(counts_of(code).handlers):
        if table[index].start <= walk.index < table[index].entry:
            return table + index
    return NULL

cdef Value handled_in(Machine* vm, Walk* walk) noexcept nogil:
    """Returns the exception that the walk's frame is handling, or NONE."""
    cdef Value code = code_at(entry_of(walk.frame[CALLEE]))
    cdef Handler* table = handlers_of(code)
    cdef int64_t index
    charge(vm, 2 + (counts_of(code).handlers >> 2))
    for index in range(counts_of(code).handlers):
        if table[index].entry <= walk.index < table[index].end and is_exception(vm, walk.frame[table[index].register]):
            return walk.frame[table[index].register]
    return NONE

cdef inline bint first_frame(Machine* vm, Walk* walk) noexcept nogil:
    """Starts a walk at the innermost frame that is running code, and says whether there is one."""
    walk[0] = start_walk(vm)
    return walk.index >= 0 or step_out(walk)

cdef Value handled_exception(Machine* vm, int64_t frames) noexcept nogil:
    cdef Walk walk
    cdef bint more = first_frame(vm, &walk)
    cdef Value found = NONE
    while more and frames and found == NONE:
        found, frames = handled_in(vm, &walk), frames - 1
        more = step_out(&walk)
    return found

cdef void note_context(Machine* vm, Value error, int64_t frames) noexcept nogil:
    cdef Value following, name = literal(vm, "__context__"), handled = handled_exception(vm, frames), link = handled
    if handled == NONE or handled == error:
        return
    for _ in range(CONTEXT_SEARCH):
        following, vm.fuel = fixed_field(vm, link, name), vm.fuel - 1
        if following == error:
            set_fixed_field(vm, link, name, NONE)
        if following == error or not is_exception(vm, following):
            break
        link = following
    set_fixed_field(vm, error, name, handled)


cdef Value exception_from(Machine* vm, Value raised) noexcept nogil:
    """Returns an exception for what the machine, the host or Scheme's library has raised."""
    cdef Known kind = RUNTIME_ERROR
    cdef Value made, message = slots(raised)[CONDITION_MESSAGE] if has_kind(raised, CONDITION) else FALSE
    cdef Value rest = slots(raised)[CONDITION_IRRITANTS] if has_kind(raised, CONDITION) else list1(vm, raised)
    cdef int64_t start = 0
    vm.text.count = 0
    if is_error_of(raised, UNBOUND_ERROR) and is_pair(rest):
        made, kind, rest = car(vm, rest), NAME_ERROR, NIL
        put_format(vm, "name '%t' is not defined", &made)
    elif has_kind(message, STRING):
        put_chars(vm, chars_of(vm, message), length_of(message))
    for _ in range(0 if is_error_of(raised, LOGIC_ERROR) else 10):
        if is_pair(rest):
            put_ascii(vm, " " if vm.text.count else "")
            put_value(vm, car(vm, rest), ABBREVIATE)
            rest = cdr(vm, rest)
    if is_error_of(raised, READ_ERROR):
        kind = SYNTAX_ERROR
        for number in range(<int>SYNTAX_ERROR, <int>TAB_ERROR + 1):     # its message starts with its class's name
            made = class_name(vm, known[number])
            if vm.text.count > text_length(made) + 1 and vm.text.data[text_length(made)] == c':':
                kind, start = <Known>number, text_length(made) + 2
    made = text_from_chars(vm, vm.text.data + start, vm.text.count - start)
    made = make_exception(vm, known[<int>kind], tuple_of(vm, &made, 1))
    if kind != NAME_ERROR:
        set_fixed_field(vm, made, literal(vm, "_<condition>"), raised)
    return made

cdef void enter_handler(Machine* vm, Walk* walk, Handler* handler, Value error) noexcept nogil:
    if walk.base != vm.stack:
        vm.registers.below = object_at(walk.base - FRAMES_WORDS - ITEMS)
        vm.registers.below_top = fixnum(walk.callee - walk.base)
        refill(vm, 0)
        walk.frame = vm.stack
    walk.frame[handler.register] = error
    vm.frame, vm.argc, vm.pc = walk.frame, AT_INSTRUCTION, entry_of(walk.frame[CALLEE]) + handler.entry

cdef bint unwind(Machine* vm) noexcept nogil:
    """
    Leaves the machine at the handler of what was raised. If there is none, it leaves it at a call of `_report_uncaught`,
    or returns false for what is not Python's to report: an error of Scheme's library or of reading, outside any program.
    """
    cdef bint is_thrown = has_kind(vm.registers.value, BOX)     # into a generator
    cdef Value raised = slots(vm.registers.value)[CONTENT] if is_thrown else vm.registers.value
    cdef Value traceback, name = literal(vm, "_<traceback>")
    cdef Handler* handler = NULL
    cdef Walk walk
    cdef int64_t traced = 0
    cdef bint more = first_frame(vm, &walk), is_first = True
    if has_kind(raised, VALUES) or not (more or is_exception(vm, raised) or is_error_of(raised, UNBOUND_ERROR)):
        return False
    cdef Value error = raised if is_exception(vm, raised) else exception_from(vm, raised)
    traceback = fixed_field(vm, error, name)
    while more:
        if walk.place.origin != TRUE and traced < TRACED_FRAMES:
            if not is_first or handled_in(vm, &walk) != error:      # or it has this frame from when it was caught
                traceback = cons(vm, tuple_of(vm, <Value*>&walk.place, 3), traceback)
            traced, is_first = traced + 1, False
        handler = handler_around(vm, &walk)
        more = handler == NULL and step_out(&walk)
    if not is_frozen(error):
        note_context(vm, error, 1 if is_thrown else CONTEXT_SEARCH)
        set_fixed_field(vm, error, name, traceback)
    if handler != NULL:
        enter_handler(vm, &walk, handler, error)
    elif error == raised or traced or is_error_of(raised, UNBOUND_ERROR):
        vm.frame, vm.argc, vm.registers.below, vm.registers.answer = vm.stack, 0, NIL, FALSE
        call_with_one(vm, builtin_value(vm, "_report_uncaught"), error)
    else:
        return False
    return True

cdef void check_depth(Machine* vm) noexcept nogil:
    cdef Value below = vm.registers.below, top = vm.registers.below_top, name, asked = 0
    cdef int64_t words = 0
    while below != NIL:
        words, below, top = words + integer_of(top), items(below)[FRAMES_BELOW], items(below)[FRAMES_BELOW_TOP]
        vm.fuel -= 1
    if words > DEEPEST_STACK:
        name = module_global(vm, literal(vm, "sys"), literal(vm, "_recursion_limit"))
        asked = global_or_absent(vm, name)
        if not has_kind(asked, BIGNUM) and words // WORDS_IN_A_FRAME > (integer_of(asked) if is_fixnum(asked) else 0):
            raise_as(vm, RECURSION_ERROR, "maximum recursion depth exceeded")


cdef Value raise_exception(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """`_raise(exception, cause=)`"""
    if count > 1 or not is_exception(vm, args[0]):
        return hand_over(vm, "_raise_any", args, count)
    return raise_value(vm, args[0])

cdef Value raise_again(Machine* vm, Value* _, int64_t __) noexcept nogil:
    cdef Value error = handled_exception(vm, UNLIMITED)
    return raise_as(vm, RUNTIME_ERROR, "No active exception to reraise") if error == NONE else raise_value(vm, error)

cdef Value get_handled(Machine* vm, Value* _, int64_t __) noexcept nogil:
    return handled_exception(vm, UNLIMITED)

cdef Value matches_exception(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef bint found = False, is_tuple = has_kind(args[1], TUPLE)
    cdef Value kind
    cdef int64_t index
    for index in range(length_of(args[1]) if is_tuple else 1):
        charge(vm, 1)
        kind = items(args[1])[index] if is_tuple else args[1]
        if not has_kind(kind, CLASS) or not class_is(kind, IS_EXCEPTION):
            raise_as(vm, TYPE_ERROR, "catching classes that do not inherit from BaseException is not allowed")
        found |= is_subclass(vm, class_of(vm, args[0]), kind)
    return boolean(found)

cdef Value fail_turn(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_fail(report)` ends the turn. The host finds the report inside an object of the kind VALUES."""
    return raise_value(vm, make1(vm, VALUES, args[0]))

cdef Value refuse_unbound(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if variant(vm):
        raise_as(vm, NAME_ERROR,
                 "cannot access free variable '%t' where it is not associated with a value in enclosing scope",
                 args[0])
    return raise_as(vm, UNBOUND_LOCAL_ERROR, "cannot access local variable '%t' where it is not associated with a value",
                    args[0])


cdef void install_unwinding(Machine* vm) noexcept nogil:
    python_hooks.unwind, python_hooks.check_depth = unwind, check_depth
    native_function(vm, "_raise(exception, cause=, /)", raise_exception, 0)
    native_function(vm, "_raise_again()", raise_again, 0)
    native_function(vm, "_handled_exception()", get_handled, 0)
    native_function(vm, "_matches(exception, classes, /)", matches_exception, 0)
    native_function(vm, "_fail(report, /)", fail_turn, 0)
    native_function(vm, "_unbound_local(name, /)", refuse_unbound, False)
    native_function(vm, "_unbound_free(name, /)", refuse_unbound, True)
