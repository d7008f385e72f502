# Python's compiled functions and methods.
#
# A native is a primitive with a signature. Like any primitive it never calls guest code. When it meets something that
# needs a call, such as an instance with its own `__eq__`, it hands its whole job over to a function of the library.
#
# A signature is written as in Python, but that an optional parameter is just `name=`, and a method leaves out `self`:
#
#     "split(sep=, maxsplit=)"     "get(key, default=, /)"     "sort(*, key=, reverse=)"     "@property real()"
#     "max(*args, **_max)"         any number; a call that has keywords goes to the built-in `_max` instead
#
# A native gets its parameters in order, `self` first. One that was left out is ABSENT or beyond `count`: see `given`.

cdef enum:
    MAX_NATIVE_PARAMETERS = 10
    NATIVE_MARK = CALL_HOST     # its one datum, which no snapshot can hold

cdef struct Native:
    Primitive info              # whose counts are those of a call with no keywords
    Value name
    Known owner                 # KNOWN_CLASSES for a function
    bint binds                  # whether it is a method, which takes an instance first
    bint makes_calls            # whether it calls its first argument at once, and so must not itself be called that way
    int count
    int positional_only
    Value names[MAX_NATIVE_PARAMETERS]
    Value with_keywords         # the symbol of the built-in that takes calls with keywords, or FALSE


cdef inline bint is_native(Value value) noexcept nogil:
    return is_object(value) and has_shape(value, PRIMITIVE, PRIMITIVE_DATA + 1) and data_of(value)[0] == NATIVE_MARK

cdef inline Native* native_of(Value value) noexcept nogil:
    return <Native*>primitive_of(value)

cdef inline bint is_compiled_method(Machine* vm, Value member, const char* name) noexcept nogil:
    """Says whether a member is a native method of that name, a string literal, so that its result needs no checking."""
    return is_native(member) and native_of(member).binds and texts_equal(vm, native_of(member).name, literal(vm, name))

cdef const char* read_parameter_of(Machine* vm, Native* native, const char* at, bint* by_keyword) noexcept nogil:
    """Reads one parameter of a signature, and returns where the next starts."""
    cdef const char* end = at
    while end[0] not in b",)=":
        end += 1
    if at[0] == c'/':
        native.positional_only = native.count
    elif at[0] == c'*' and at[1] == c'*':
        native.with_keywords = builtin_name(vm, text_from_latin(vm, <const uint8_t*>at + 2, end - at - 2))
    elif at[0] == c'*':
        by_keyword[0] = True
        native.info.most = UNLIMITED if end - at > 1 else native.info.most
    else:
        native.names[native.count] = static_text(vm, at, end - at)
        native.count += 1
        native.info.least += end[0] != c'='
        native.info.most += not by_keyword[0]
    end += end[0] == c'='
    return end + 2 if end[0] == c',' else end

cdef Value make_native(Machine* vm, Known owner, bint binds, const char* signature, PrimitiveFunction function,
                       int which) noexcept nogil:
    cdef Native* native = <Native*>resize(vm, NULL, sizeof(Native))
    cdef const char* at = strchr(signature, c'(')
    cdef bint by_keyword = False
    native.info, native.name = Primitive(function, binds, binds, which), static_text(vm, signature, at - signature)
    native.owner, native.binds, native.makes_calls, native.with_keywords = owner, binds, False, FALSE
    native.count, native.positional_only, native.names[0] = binds, binds, literal(vm, "self")
    at += 1
    while at[0] != c')':
        at = read_parameter_of(vm, native, at, &by_keyword)
    cdef Value* cell = immortal_object(vm, PRIMITIVE, PRIMITIVE_DATA)
    cell[PRIMITIVE_INFO], cell[PRIMITIVE_NAME] = <Value>native, symbol_of_text(vm, native.name)
    cell[PRIMITIVE_DATA] = NATIVE_MARK
    symbol_of(cell[PRIMITIVE_NAME]).immortal = True
    return object_at(cell)

cdef Value native_function(Machine* vm, const char* signature, PrimitiveFunction function, int which) noexcept nogil:
    """Defines a built-in. `variant(vm)` tells it `which`, so that one function can serve several names."""
    cdef Value made = make_native(vm, KNOWN_CLASSES, False, signature, function, which)
    set_global(vm, builtin_name(vm, native_of(made).name), made)
    return made

cdef Value native_method(Machine* vm, Known owner, const char* signature, PrimitiveFunction function,
                         int which) noexcept nogil:
    """
    Defines a member of a known class. The signature may start with `@property `, `@classmethod ` or `@staticmethod `. A
    static `_construct` takes the place of `__new__` and `__init__` when the class itself is called.
    """
    cdef char decorator = signature[1] if signature[0] == c'@' else 0
    signature = strchr(signature, c' ') + 1 if decorator else signature
    cdef Value made = make_native(vm, owner, decorator != c's', signature, function, which), member = made
    if decorator == c'p' or decorator == c'c':
        member = new_instance(vm, known[<int>(PROPERTY_CLASS if decorator == c'p' else CLASSMETHOD_CLASS)])
        slots(member)[INSTANCE_FIELDS] = made
        for slot in range(<int64_t>INSTANCE_FIELDS + 1, size_of(slots(member))):
            slots(member)[slot] = NONE
    put_named(vm, slots(known[<int>owner])[CLASS_DICT], native_of(made).name, member)
    forget_attributes(vm)
    return made


cdef inline Value given(Value* args, int64_t count, int64_t index) noexcept nogil:
    """Returns an optional argument, or ABSENT."""
    return args[index] if index < count else ABSENT

cdef inline bint is_given(Value* args, int64_t count, int64_t index) noexcept nogil:
    """Says whether an optional argument was given, and is not None."""
    return index < count and args[index] != ABSENT and args[index] != NONE

cdef Value unwrap_receiver(Machine* vm, Value value) noexcept nogil:
    cdef Native* native = native_of(vm.callee)
    cdef Value owner = known[<int>native.owner], payload = payload_of(vm, value)
    if slots(owner)[CLASS_PAYLOAD] == fixnum(OBJECT_CLASS) and is_subclass(vm, class_of(vm, value), owner):
        return value
    if native.owner == INT_CLASS and (value == TRUE or value == FALSE):
        return fixnum(value == TRUE)
    if has_kind(payload, INSTANCE) or class_of(vm, payload) != owner:
        raise_as(vm, TYPE_ERROR, "descriptor '%t' for '%t' objects doesn't apply to a '%T' object", native.name,
                 slots(owner)[CLASS_NAME], value)
    return payload

cdef inline Value receiver_of(Machine* vm, Value* args) noexcept nogil:
    """Returns a native method's `self`, checked. For a subclass of a built-in type, that is the built-in value inside."""
    cdef Known owner = native_of(vm.callee).owner
    if likely(is_object(args[0]) and class_of_kind[<int>kind_of(args[0])] == owner):
        return args[0]
    return args[0] if is_fixnum(args[0]) and owner == INT_CLASS else unwrap_receiver(vm, args[0])

cdef inline Value as_integer(Machine* vm, Value value) noexcept nogil:
    """Returns the exact integer of an int, a bool or an instance of a subclass, and ABSENT for anything else."""
    if likely(is_fixnum(value)):
        return value
    value = payload_of(vm, value)
    return fixnum(value == TRUE) if value == TRUE or value == FALSE else value if is_exact_integer(value) else ABSENT


cdef inline Value hand_to(Machine* vm, Value procedure, Value* args, int64_t count) noexcept nogil:
    """
    Leaves the native's job to a call, whose result is then the native's: return what this returns, at once. `count` may be
    the native's own, or up to 16.
    """
    if vm.argc == AT_INSTRUCTION:
        open_frame_above(vm)
    memmove(vm.frame + ARGUMENTS, args, count * sizeof(Value))
    return call_instead(vm, procedure, count)

cdef Value hand_over(Machine* vm, const char* name, Value* args, int64_t count) noexcept nogil:
    """Like `hand_to`, for the built-in of that name. ABSENT reaches it as `_absent`."""
    return hand_to(vm, builtin_value(vm, name), args, count)

cdef Value hand_to_module(Machine* vm, const char* module, const char* name, Value* args, int64_t count) noexcept nogil:
    """Like `hand_over`, for a function of a library module that has been imported. Both names are string literals."""
    cdef Value symbol = module_global(vm, literal(vm, module), literal(vm, name))
    if symbol == FALSE:
        raise_as(vm, IMPORT_ERROR, "the module '%t' has not been imported", literal(vm, module))
    return hand_to(vm, bound_value(vm, symbol), args, count)

cdef Value hand_over_two(Machine* vm, const char* name, Value first, Value second) noexcept nogil:
    cdef Value args[2]
    args[0], args[1] = first, second
    return hand_over(vm, name, args, 2)

cdef Value retry_with_index(Machine* vm, Value* args, int64_t count, int64_t which) noexcept nogil:
    """For an argument that should be an integer and is not: calls the native again with its `__index__`, or raises."""
    cdef Value call[3]
    call[0], call[1], call[2] = vm.callee, fixnum(which), list_holding(vm, args, count)
    return hand_over(vm, "_retry_with_index", call, 3)

cdef Value retry_with_list(Machine* vm, Value* args, int64_t count, int64_t which) noexcept nogil:
    """For an argument that is any iterable: calls the native again with a list of its items."""
    cdef Value call[3]
    call[0], call[1], call[2] = vm.callee, fixnum(which), list_holding(vm, args, count)
    return hand_over(vm, "_retry_with_list", call, 3)

cdef Value call_method(Machine* vm, Value method, Value* args, int64_t count) noexcept nogil:
    """
    Calls what `special` found, on `args`, of which the first is the instance. A native runs at once, so the result may be a
    value; if `is_signal` says that it is not, return it.
    """
    if is_native(method) and native_of(method).binds and primitive_of(method).least <= count <= primitive_of(method).most:
        vm.callee = method
        return primitive_of(method).function(vm, args, count)
    return hand_to_method(vm, method, args, count)

cdef Value hand_to_method(Machine* vm, Value method, Value* args, int64_t count) noexcept nogil:
    """
    Is `call_method` for a native that is itself a method. A class can give any method the place of any other, so to run one
    at once could recur on the C stack without end.
    """
    cdef Value call[5]
    if binds_as_method(method):
        return hand_to(vm, method, args, count)
    call[0] = method
    copy_words(call + 1, args, count)
    return hand_over(vm, "_call_special", call, count + 1)
