# Calls that the machine cannot just enter: with defaults or keywords, of bound methods, of classes and of instances.
#
# The call is in the machine's frame. `keywords` is a tuple of texts, which name its last arguments.

cdef inline void insert_argument(Machine* vm, Value value) noexcept nogil:
    if unlikely(vm.frame + ARGUMENTS + vm.argc >= vm.stack_limit):
        make_room(vm, ARGUMENTS + vm.argc + 1)
    cdef Value* args = vm.frame + ARGUMENTS
    cdef int64_t index
    for index in range(vm.argc, 0, -1):
        args[index] = args[index - 1]
    args[0], vm.argc = value, vm.argc + 1
    vm.fuel -= vm.argc >> 2

cdef inline Value take_argument(Machine* vm) noexcept nogil:
    """Removes the first argument, of which there must be one, and returns it."""
    cdef Value first = vm.frame[ARGUMENTS]
    vm.argc -= 1
    copy_words(vm.frame + ARGUMENTS, vm.frame + ARGUMENTS + 1, vm.argc)
    return first

cdef Value keywords_as_dict(Machine* vm, Value keywords) noexcept nogil:
    """Takes the arguments that have keywords out of the call."""
    cdef Value table = new_dict(vm, length_of(keywords))
    cdef int64_t index
    vm.argc -= length_of(keywords)
    for index in range(length_of(keywords)):
        put_named(vm, table, items(keywords)[index], vm.frame[ARGUMENTS + vm.argc + index])
    return table


cdef Value called_name(Machine* vm) noexcept nogil:
    """Returns the `__qualname__` of the function that is being called, which may have been assigned."""
    cdef Value specials = load(vm, slots(function_of(vm.frame[CALLEE])), FUNCTION_SPECIALS)
    cdef Value name = get_name(vm, specials, literal(vm, "__qualname__")) if has_kind(specials, DICT) else ABSENT
    return name if is_str(name) else signature_of(vm.frame[CALLEE])[SIGNATURE_QUALIFIED_NAME]

cdef void refuse_missing(Machine* vm, Value* signature, Value* values, int64_t start, int64_t end,
                         const char* sort) noexcept nogil:
    """Raises if any of those parameters has no value."""
    cdef int64_t index, missing = 0, shown = 0
    cdef Value words[2]
    for index in range(start, end):
        missing += values[index] == UNBOUND
    if not missing:
        return
    words[0], words[1], vm.text.count = called_name(vm), missing, 0
    put_format(vm, "%t() missing %d required ", words)
    put_ascii(vm, sort)
    put_ascii(vm, " argument: " if missing == 1 else " arguments: ")
    for index in range(start, end):
        if values[index] == UNBOUND:
            shown += 1
            put_ascii(vm, "" if shown == 1 else ", " if shown < missing else " and " if missing == 2 else ", and ")
            put_format(vm, "'%t'", items(signature[SIGNATURE_NAMES]) + index)
    raise_with(vm, TYPE_ERROR, finish_text(vm))

cdef void refuse_extra(Machine* vm, Value name, int64_t least, int64_t most, int64_t count) noexcept nogil:
    cdef Value words[3]
    words[0], words[1], words[2], vm.text.count = name, least if least < most else most, most, 0
    put_format(vm, "%t() takes from %d to %d" if least < most else "%t() takes %d", words)
    put_ascii(vm, " positional argument but " if least == most == 1 else " positional arguments but ")
    put_integer(vm, count, 10)
    put_ascii(vm, " was given" if count == 1 else " were given")
    raise_with(vm, TYPE_ERROR, finish_text(vm))

cdef void place_keywords(Machine* vm, Value* signature, Value keywords, Value* values, int64_t named,
                         Value extra) noexcept nogil:
    cdef Value* names = items(signature[SIGNATURE_NAMES])
    cdef Value* args = vm.frame + ARGUMENTS + vm.argc - length_of(keywords)
    cdef Value keyword
    cdef int64_t index, place, first = integer_of(signature[SIGNATURE_POSITIONAL_ONLY])
    for index in range(length_of(keywords)):
        charge(vm, 2)
        keyword = items(keywords)[index]
        place = index_of_name(vm, names + first, named - first, keyword)
        if place >= 0 and values[first + place] != UNBOUND:
            raise_as(vm, TYPE_ERROR, "%t() got multiple values for argument '%t'", called_name(vm), keyword)
        elif place >= 0:
            values[first + place] = args[index]
        elif extra != ABSENT:
            put_named(vm, extra, keyword, args[index])
        elif index_of_name(vm, names, first, keyword) >= 0:
            raise_as(vm, TYPE_ERROR, "%t() got some positional-only arguments passed as keyword arguments: '%t'",
                     called_name(vm), keyword)
        else:
            raise_as(vm, TYPE_ERROR, "%t() got an unexpected keyword argument '%t'", called_name(vm), keyword)

cdef void bind_arguments(Machine* vm, Value keywords) noexcept nogil:
    """Replaces the arguments of a call of a function with the values of its parameters."""
    cdef Value* function = slots(function_of(vm.frame[CALLEE]))
    cdef Value* signature = slots(function[FUNCTION_SIGNATURE])
    cdef Value names = signature[SIGNATURE_NAMES], defaults = load(vm, function, FUNCTION_DEFAULTS)
    cdef int64_t flags = integer_of(signature[SIGNATURE_FLAGS]), positional = integer_of(signature[SIGNATURE_POSITIONAL])
    cdef int64_t index, entry, total = length_of(names), count = vm.argc - length_of(keywords)
    cdef int64_t named = total - (flags & TAKES_STAR != 0) - (flags & TAKES_STARS != 0)
    cdef int64_t required = positional - length_of(defaults)
    cdef Value* values = vm.frame + ARGUMENTS
    cdef bint complete = True
    vm.fuel -= 2 + (total >> 1)
    if count == vm.argc and positional == total and required <= count <= total:
        for index in range(count, total):
            values[index] = items(defaults)[index - required]
        return
    if count == vm.argc and positional == named <= count and flags & TAKES_STAR:
        values[named] = tuple_of(vm, values + named, count - named)
        if flags & TAKES_STARS:
            values[named + 1] = new_dict(vm, 0)
        return
    values = allocate(vm, total)
    for index in range(total):
        values[index] = vm.frame[ARGUMENTS + index] if index < min(count, positional) else UNBOUND
    if flags & TAKES_STAR:
        values[named] = tuple_of(vm, vm.frame + ARGUMENTS + positional, max(count - positional, 0))
    if flags & TAKES_STARS:
        values[total - 1] = new_dict(vm, 0)
    place_keywords(vm, signature, keywords, values, named, values[total - 1] if flags & TAKES_STARS else ABSENT)
    if count > positional and not flags & TAKES_STAR:
        refuse_extra(vm, called_name(vm), max(required, 0), positional, count)
    cdef Value by_name = load(vm, function, FUNCTION_KEYWORD_DEFAULTS)
    for index in range(min(count, positional), named):
        if values[index] == UNBOUND and required <= index < positional:
            values[index] = items(defaults)[index - required]
        elif values[index] == UNBOUND and index >= positional and by_name != NONE:
            entry = find_name(vm, by_name, items(names)[index])
            values[index] = UNBOUND if entry < 0 else entry_part(vm, by_name, entry, DICT_VALUE)
        complete &= values[index] != UNBOUND
    if not complete:
        refuse_missing(vm, signature, values, 0, positional, "positional")
        refuse_missing(vm, signature, values, positional, named, "keyword-only")
    copy_words(vm.frame + ARGUMENTS, values, total)

cdef Value enter_function(Machine* vm, Value keywords) noexcept nogil:
    cdef Instruction* entry = entry_of(vm.frame[CALLEE])
    cdef int64_t words = prologue_of(entry).frame_size, arity = prologue_of(entry).arity
    if unlikely(length_of(signature_of(vm.frame[CALLEE])[SIGNATURE_NAMES]) != (arity if arity >= 0 else -arity)):
        raise_as(vm, TYPE_ERROR, "the function does not fit its signature")     # only forged code makes such a one
    if unlikely(vm.frame + words > vm.stack_limit):
        make_room(vm, max(words, ARGUMENTS + vm.argc))
    bind_arguments(vm, keywords)
    vm.fuel -= prologue_of(entry).cost
    vm.pc, vm.argc = entry, AT_INSTRUCTION
    return CALL_AGAIN


cdef void refuse_count(Machine* vm, Native* native, int64_t count) noexcept nogil:
    cdef int64_t least = native.info.least - native.binds, most = native.info.most - native.binds
    count -= native.binds
    if count < 0:
        raise_as(vm, TYPE_ERROR, "unbound method %t.%t() needs an argument", class_name(vm, known[<int>native.owner]),
                 native.name)
    cdef Value name = class_name(vm, known[<int>native.owner]) if text_spells(native.name, "_construct") else native.name
    raise_as(vm, TYPE_ERROR, "%t() takes no arguments (%d given)" if most == 0 else
             "%t() takes exactly one argument (%d given)" if least == most == 1 else
             "%t expected %d arguments, got %d" if least == most else
             "%t expected at most %d arguments, got %d" if count > most else
             "%t expected at least %d argument, got %d" if least == 1 else "%t expected at least %d arguments, got %d",
             name, count if least == most <= 1 else most if count > most else least, count)

cdef Value call_native_with(Machine* vm, Value callee, Value keywords) noexcept nogil:
    cdef Native* native = native_of(callee)
    cdef Value values[MAX_NATIVE_PARAMETERS]
    cdef int64_t index, place, count = vm.argc - length_of(keywords)
    if count > native.info.most or count < min(native.info.least, native.positional_only if count < vm.argc else UNLIMITED):
        refuse_count(vm, native, count)
    vm.callee, vm.fuel = callee, vm.fuel - 2 - (vm.argc >> 1)
    if count == vm.argc:
        return CALL_AGAIN if unlikely(native.makes_calls) else native.info.function(vm, vm.frame + ARGUMENTS, count)
    if native.info.most == UNLIMITED or native.positional_only == native.count:
        raise_as(vm, TYPE_ERROR, "%t() takes no keyword arguments", native.name)
    for index in range(native.count):
        values[index] = vm.frame[ARGUMENTS + index] if index < count else ABSENT
    for index in range(length_of(keywords)):
        place = index_of_name(vm, native.names, native.count, items(keywords)[index])
        if place < native.positional_only:
            raise_as(vm, TYPE_ERROR, "'%t' is an invalid keyword argument for %t()", items(keywords)[index], native.name)
        if values[place] != ABSENT:
            raise_as(vm, TYPE_ERROR, "argument for %t() given by name ('%t') and position (%d)", native.name,
                     items(keywords)[index], place + 1 - native.binds)
        values[place] = vm.frame[ARGUMENTS + count + index]
    for index in range(native.info.least):
        if values[index] == ABSENT:
            raise_as(vm, TYPE_ERROR, "%t() missing required argument '%t'", native.name, native.names[index])
    return native.info.function(vm, values, native.count)


cdef void continue_with(Machine* vm, const char* name, Value argument) noexcept nogil:
    """
    Puts a frame beneath the present call, so that its result goes to a built-in of one parameter. That function starts by
    calling `_pending()`, and the frame waits for that call.
    """
    cdef Value waiter = builtin_value(vm, name)
    cdef Instruction* site = entry_of(waiter) if is_closure(waiter) else NULL
    if unlikely(site == NULL or site.op != OP_CALL_GLOBAL):
        unbound_variable(vm, builtin_symbol(vm, name))
    cdef int64_t index, words = max(<int64_t>prologue_of(site).frame_size, site.a + ARGUMENTS + vm.argc)
    if unlikely(vm.frame + words > vm.stack_limit):
        make_room(vm, words)
    cdef Value* frame = vm.frame
    for index in range(CALLEE + vm.argc, 0, -1):
        frame[site.a + index] = frame[index]
    frame[CALLEE], frame[ARGUMENTS] = waiter, argument
    frame[site.a], vm.frame = address_value(site + CALL_WORDS), frame + site.a

cdef inline bint is_abstract(Machine* vm, Value owner) noexcept nogil:
    if slots(owner)[CLASS_META] == known[<int>TYPE_CLASS]:
        return False
    cdef Value methods = class_member(vm, owner, "__abstractmethods__")
    return methods != ABSENT and plain_truth(vm, methods) != 0

cdef inline Value library_new(Machine* vm, Value new) noexcept nogil:
    """Returns the function in a `__new__` of the library's, or ABSENT."""
    if not has_kind(new, INSTANCE) or instance_class(vm, new) != known[<int>STATICMETHOD_CLASS] or not is_frozen(new):
        return ABSENT
    return field_at(vm, new, INSTANCE_FIELDS)

cdef Value start_instance(Machine* vm, Value owner, Value keywords) noexcept nogil:
    """Returns a finished instance of the class; or else turns the call into one that will give it, and returns ABSENT."""
    cdef Value made, new = class_member(vm, owner, "_construct") if class_is(owner, IS_BUILT_IN) else ABSENT
    if new != ABSENT:
        vm.frame[CALLEE] = fixed_field(vm, new, literal(vm, "__func__")) if has_kind(new, INSTANCE) else new
        return ABSENT
    new = class_member(vm, owner, "__new__")
    cdef Value initialise = class_member(vm, owner, "__init__")
    cdef bint is_plain_object = new == object_new and is_bare_class(owner) and not is_abstract(vm, owner)
    if is_plain_object and initialise == object_init and vm.argc == 0:
        return new_instance(vm, owner)
    if new == exception_new and initialise == exception_init and keywords == empty_tuple:
        return make_exception(vm, owner, tuple_of(vm, vm.frame + ARGUMENTS, vm.argc))
    if is_plain_object and is_ordinary_function(initialise):
        made = new_instance(vm, owner)
        insert_argument(vm, made)
        continue_with(vm, "_after_init", made)
        vm.frame[CALLEE] = initialise
    else:
        insert_argument(vm, owner)
        made = library_new(vm, new) if initialise == object_init else ABSENT
        vm.frame[CALLEE] = builtin_value(vm, "_instantiate") if made == ABSENT else made
    return ABSENT

cdef Value call_object(Machine* vm, Value keywords) noexcept nogil:
    cdef Value found, callee
    while True:
        callee, found = vm.frame[CALLEE], ABSENT
        if is_function(callee):
            return enter_function(vm, keywords)
        charge(vm, 1)
        if has_kind(callee, METHOD):
            vm.frame[CALLEE] = slots(callee)[METHOD_FUNCTION]
            if slots(callee)[METHOD_SELF] != ABSENT:
                insert_argument(vm, slots(callee)[METHOD_SELF])
            elif vm.argc > length_of(keywords):
                take_argument(vm)
        elif callee == type_call and vm.argc > length_of(keywords) and has_kind(vm.frame[ARGUMENTS], CLASS):
            found = start_instance(vm, take_argument(vm), keywords)
        elif is_native(callee) and length_of(keywords) and native_of(callee).with_keywords != FALSE:
            vm.frame[CALLEE] = bound_value(vm, native_of(callee).with_keywords)
        elif is_native(callee):
            return call_native_with(vm, callee, keywords)
        elif is_procedure(callee):
            return call_foreign(vm, callee, keywords)
        elif has_kind(callee, CLASS) and (slots(callee)[CLASS_META] == known[<int>TYPE_CLASS]
                                          or special(vm, callee, "__call__") == type_call):
            found = start_instance(vm, callee, keywords)
        else:
            redirect_to_call_method(vm, callee)
        if found != ABSENT:
            return found

cdef void redirect_to_call_method(Machine* vm, Value callee) noexcept nogil:
    cdef Value method = special(vm, callee, "__call__")
    if method == ABSENT:
        raise_as(vm, TYPE_ERROR, "'%T' object is not callable", callee)
    insert_argument(vm, callee)
    if not binds_as_method(method):
        insert_argument(vm, method)
        method = builtin_value(vm, "_call_special")
    vm.frame[CALLEE] = method

cdef Value call_foreign(Machine* vm, Value callee, Value keywords) noexcept nogil:
    """Calls a host function, whose keywords go as a last argument of the kind VALUES, or a procedure of Scheme's library."""
    cdef Value table
    if length_of(keywords) and is_instance(callee, &host_info):
        table = keywords_as_dict(vm, keywords)
        vm.frame[ARGUMENTS + vm.argc], vm.argc = make1(vm, VALUES, table), vm.argc + 1
    elif (length_of(keywords)
          or not (is_closure(callee) or primitive_of(callee).least <= vm.argc <= primitive_of(callee).most)):
        raise_as(vm, TYPE_ERROR, "the procedure does not take these arguments")
    return CALL_AGAIN

cdef Value call_positionally(Machine* vm) noexcept nogil:
    if vm.frame[CALLEE] == known[<int>TYPE_CLASS] and vm.argc == 1:
        return class_of(vm, vm.frame[ARGUMENTS])
    return call_object(vm, empty_tuple)


cdef Value call_with_keywords(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """`_call_with_keywords(function, *arguments, keywords)`"""
    cdef Value keywords = args[count - 1] if count >= 2 else ABSENT
    cdef int64_t index
    if not has_kind(keywords, TUPLE) or length_of(keywords) > count - 2 or vm.argc != count:
        raise_as(vm, TYPE_ERROR, "keywords must be strings")
    for index in range(length_of(keywords)):
        if not is_text(items(keywords)[index]):
            raise_as(vm, TYPE_ERROR, "keywords must be strings")
    vm.argc -= 1
    vm.frame[CALLEE] = take_argument(vm)
    return call_object(vm, keywords)

cdef Value apply_spread(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """`_apply(function, arguments, keywords)`, for a call with `*` or `**`. The keywords may be None."""
    cdef Value callee = args[0], arguments = args[1], table = args[2], keywords = empty_tuple, key
    if not has_kind(arguments, TUPLE) and not has_kind(arguments, LIST) or table != NONE and not has_kind(table, DICT):
        return hand_over(vm, "_apply_to_any", args, count)
    cdef int64_t entry, size = sequence_size(vm, arguments), used = 0 if table == NONE else dict_used(vm, table), named = 0
    charge(vm, (size >> 1) + 2 * used)
    hand_to(vm, callee, args, 0)
    make_room(vm, ARGUMENTS + size + used)
    copy_words(vm.frame + ARGUMENTS, sequence_items(vm, arguments, 0, size), size)
    cdef Value* names = allocate(vm, used)
    for entry in range(used):
        key = payload_of(vm, entry_part(vm, table, entry, DICT_KEY))
        if key != ABSENT:
            names[named] = key if is_text(key) else raise_as(vm, TYPE_ERROR, "keywords must be strings")
            vm.frame[ARGUMENTS + size + named], named = entry_part(vm, table, entry, DICT_VALUE), named + 1
    vm.argc, keywords = size + named, tuple_of(vm, names, named)
    return call_object(vm, keywords)

cdef Value call_native_again(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_call_native(native, values)` passes a list of values that are already in the order of its parameters."""
    cdef int64_t index, count = sequence_size(vm, expect_kind(vm, args[1], LIST))
    cdef Value values[MAX_NATIVE_PARAMETERS]
    cdef Native* native = native_of(args[0]) if is_native(args[0]) else NULL
    if (native == NULL or native.makes_calls or native.info.most == UNLIMITED
            or not native.info.least <= count <= native.count):
        values[0], values[1], values[2] = args[0], args[1], NONE
        return apply_spread(vm, values, 3)
    for index in range(count):
        values[index] = list_item(vm, args[1], index)
    vm.callee = args[0]
    return native.info.function(vm, values, count)

cdef Value call_class(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if not has_kind(args[0], CLASS):
        raise_as(vm, TYPE_ERROR, "descriptor '__call__' requires a 'type' object but received a '%T'", args[0])
    hand_to(vm, type_call, args, count)
    return call_object(vm, empty_tuple)

cdef Value test_callable(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(is_procedure(args[0]) or has_kind(args[0], METHOD) or special(vm, args[0], "__call__") != ABSENT)


cdef void calling_native(Machine* vm, const char* signature, PrimitiveFunction function) noexcept nogil:
    native_of(native_function(vm, signature, function, 0)).makes_calls = True

cdef void install_calls(Machine* vm) noexcept nogil:
    global type_call
    python_hooks.call = call_positionally
    type_call = native_method(vm, TYPE_CLASS, "__call__(*args)", call_class, 0)
    calling_native(vm, "_call_with_keywords(*args)", call_with_keywords)
    calling_native(vm, "_apply(function, arguments, keywords, /)", apply_spread)
    calling_native(vm, "_call_native(native, values, /)", call_native_again)
    native_function(vm, "callable(obj, /)", test_callable, 0)
