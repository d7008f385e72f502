# The compiled members of `object`, `type`, `super`, functions and exceptions. builtins/objects.py has the rest.

cdef inline Value expect_class(Machine* vm, Value value) noexcept nogil:
    return value if has_kind(value, CLASS) else raise_as(vm, TYPE_ERROR, "expected a class, not '%T'", value)

cdef inline bint is_bare_class(Value owner) noexcept nogil:
    """Says whether an instance of the class needs nothing but its fields."""
    return slots(owner)[CLASS_PAYLOAD] == fixnum(OBJECT_CLASS) and not class_is(owner, IS_FINAL | IS_METACLASS)

cdef Value new_object_of(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value owner = expect_class(vm, args[0])
    if class_is(owner, IS_FINAL):
        raise_as(vm, TYPE_ERROR, "cannot create '%t' instances", class_name(vm, owner))
    if not is_bare_class(owner):
        raise_as(vm, TYPE_ERROR, "object.__new__(%t) is not safe, use its base's __new__()", class_name(vm, owner))
    if count > 1 and class_member(vm, owner, "__new__") != object_new:
        raise_as(vm, TYPE_ERROR, "object.__new__() takes exactly one argument (the type to instantiate)")
    if count > 1 and class_member(vm, owner, "__init__") == object_init:
        raise_as(vm, TYPE_ERROR, "%t() takes no arguments", class_name(vm, owner))
    if is_abstract(vm, owner):
        return hand_over(vm, "_refuse_abstract", args, 1)
    return make_exception(vm, owner, empty_tuple) if class_is(owner, IS_EXCEPTION) else new_instance(vm, owner)

cdef Value initialise_object(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if count > 1 and (special(vm, args[0], "__init__") != object_init or special(vm, args[0], "__new__") == object_new):
        raise_as(vm, TYPE_ERROR, "object.__init__() takes exactly one argument (the instance to initialize)")
    return NONE

cdef Value new_exception(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if not class_is(expect_class(vm, args[0]), IS_EXCEPTION) or not is_bare_class(args[0]):
        raise_as(vm, TYPE_ERROR, "%t is not a subtype of BaseException", class_name(vm, args[0]))
    return make_exception(vm, args[0], tuple_of(vm, args + 1, count - 1))

cdef Value initialise_exception(Machine* vm, Value* args, int64_t count) noexcept nogil:
    set_fixed_field(vm, receiver_of(vm, args), literal(vm, "args"), tuple_of(vm, args + 1, count - 1))
    return NONE

cdef Value wrap_payload(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_wrap(cls, value)` gives the built-in value as an instance of its type, or of a subclass."""
    cdef Value owner = expect_class(vm, args[0]), plain = class_of(vm, args[1])
    if owner == plain:
        return args[1]
    if (has_kind(args[1], INSTANCE) or slots(owner)[CLASS_PAYLOAD] == fixnum(OBJECT_CLASS) or class_is(owner, IS_FINAL)
            or known[integer_of(slots(owner)[CLASS_PAYLOAD])] != plain or length_of(slots(owner)[CLASS_LAYOUT]) == 0):
        raise_as(vm, TYPE_ERROR, "%t is not a subtype of %t", class_name(vm, owner), class_name(vm, plain))
    cdef Value made = new_instance(vm, owner)
    slots(made)[INSTANCE_FIELDS] = flattened(vm, args[1])
    return made

cdef Value get_class(Machine* vm, Value* args, int64_t count) noexcept nogil:
    return class_of(vm, args[0]) if count == 1 else hand_over(vm, "_type_of_three", args, count)

cdef Value set_class(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value old = class_of(vm, args[0]), new = expect_class(vm, args[1])
    cdef int64_t index
    cdef bint fits = has_kind(args[0], INSTANCE) and not class_is(old, IS_BUILT_IN) and not class_is(new, IS_BUILT_IN)
    for index in range(<int64_t>CLASS_FIXED, CLASS_PAYLOAD + 1):
        fits &= slots(old)[index] == slots(new)[index]
    cdef int64_t first = slots(old)[CLASS_PAYLOAD] != fixnum(OBJECT_CLASS)
    for index in range(first, integer_of(slots(old)[CLASS_FIXED]) if fits else 0):
        fits &= index_of_name(vm, items(slots(new)[CLASS_LAYOUT]) + index, 1,
                              attribute_name(vm, items(slots(old)[CLASS_LAYOUT])[index])) == 0
    if not fits:
        raise_as(vm, TYPE_ERROR, "__class__ assignment: '%t' object layout differs from '%t'", class_name(vm, new),
                 class_name(vm, old))
    charge(vm, 8 + integer_of(slots(old)[CLASS_FIXED]))
    attribute_dict(vm, args[0])
    store(vm, slots(args[0]), INSTANCE_CLASS, new)
    forget_attributes(vm)       # it may be a member, and have become a descriptor
    return NONE

cdef Value access_dict(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """`_dict_of_object(obj, new=)` gives the `__dict__`, or replaces it."""
    cdef Value table = attribute_dict(vm, args[0])
    if table == ABSENT:
        refuse_attribute(vm, args[0], literal(vm, "__dict__"))
    if count > 1:
        table = payload_of(vm, args[1])
        if not has_kind(table, DICT):
            raise_as(vm, TYPE_ERROR, "__dict__ must be set to a dictionary, not a '%T'", args[1])
        if is_function(args[0]):
            store(vm, slots(function_of(args[0])), FUNCTION_DICT, table)
        else:
            store(vm, slots(args[0]), INSTANCE_EXTRA, table)
    return table


cdef Value make_class(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_make_class(metaclass, name, bases, members, slots, has_dict, assigned_names)`. It keeps the dict of members."""
    cdef Value made, base, bases = expect_kind(vm, args[2], TUPLE), fixed = expect_kind(vm, args[4], TUPLE), heirs
    cdef int64_t index, count
    if not class_is(expect_class(vm, args[0]), IS_METACLASS) or length_of(bases) == 0:
        raise_as(vm, TYPE_ERROR, "%t is not a subtype of type", class_name(vm, args[0]))
    for index in range(length_of(bases)):
        base = items(bases)[index]
        if not has_kind(base, CLASS):
            raise_as(vm, TYPE_ERROR, "bases must be types")
        if class_is(base, IS_FINAL):
            raise_as(vm, TYPE_ERROR, "type '%t' is not an acceptable base type", class_name(vm, base))
    fixed = tuple_of(vm, items(fixed), length_of(fixed))
    for index in range(length_of(fixed)):
        items(fixed)[index] = attribute_name(vm, items(fixed)[index])
    made = build_class(vm, args[0], expect_kind(vm, args[1], TEXT), bases, expect_kind(vm, args[3], DICT), fixed,
                       expect_kind(vm, args[6], TUPLE), HAS_DICT * (args[5] == TRUE))
    for index in range(length_of(fixed)):
        add_member(vm, made, items(fixed)[index])
    for index in range(length_of(bases)):
        base = items(bases)[index]
        if not is_frozen(base) and not class_is(base, IS_BUILT_IN):
            heirs = load(vm, slots(base), CLASS_SUBCLASSES)
            count = length_of(heirs)
            store(vm, slots(base), CLASS_SUBCLASSES, new_tuple(vm, count + 1))
            copy_words(items(load(vm, slots(base), CLASS_SUBCLASSES)), items(heirs), count)
            items(load(vm, slots(base), CLASS_SUBCLASSES))[count] = made
    return made

cdef Value class_slot(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value owner = expect_class(vm, args[0])
    if count > 1:
        store(vm, slots(owner), variant(vm), attribute_name(vm, args[1]))
    return load(vm, slots(owner), variant(vm))

cdef Value set_member(Machine* vm, Value* args, int64_t _) noexcept nogil:
    put_named(vm, slots(expect_class(vm, args[0]))[CLASS_DICT], attribute_name(vm, args[1]), args[2])
    forget_attributes(vm)
    return NONE

cdef Value hash_by_identity(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Makes a new class one whose hash is not that of its name."""
    cdef Value* cell = slots(expect_class(vm, args[0]))
    store(vm, cell, CLASS_HASH, fixnum(-text_hash(vm, class_name(vm, args[0]))))
    return NONE

cdef Value look_up_member(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value found = line_for(vm, expect_class(vm, args[0]), attribute_name(vm, args[1])).found
    return found if found != ABSENT else args[2] if count > 2 else NONE

cdef Value extend_class(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """A decorator that adds a class's members to the known class of the same name, and gives that."""
    cdef Value name, table = slots(expect_class(vm, args[0]))[CLASS_DICT]
    cdef int64_t entry, number = 0
    while number < KNOWN_CLASSES and not texts_equal(vm, class_name(vm, known[number]), class_name(vm, args[0])):
        number += 1
    if number == KNOWN_CLASSES or is_frozen(known[number]):
        raise_as(vm, TYPE_ERROR, "cannot extend '%t'", class_name(vm, args[0]))
    for entry in range(dict_used(vm, table)):
        name = entry_part(vm, table, entry, DICT_KEY)
        if is_text(name) and not text_spells(name, "__doc__") and not text_spells(name, "__slots__"):
            put_named(vm, slots(known[number])[CLASS_DICT], name, entry_part(vm, table, entry, DICT_VALUE))
    forget_attributes(vm)
    return known[number]

cdef Value fill_cell(Machine* vm, Value* args, int64_t _) noexcept nogil:
    store(vm, slots(expect_kind(vm, args[0], BOX)), CONTENT, args[1])
    return NONE

cdef int inherits_from(Machine* vm, Value owner, Value bases) noexcept nogil:
    """Says whether a class is a subclass of a plain class or of any in a flat tuple, or else returns UNDECIDED."""
    cdef bint is_tuple = has_kind(bases, TUPLE)
    cdef Value base
    cdef int64_t index
    for index in range(length_of(bases) if is_tuple else 1):
        charge(vm, 1)
        base = items(bases)[index] if is_tuple else bases
        if not has_kind(base, CLASS) or slots(base)[CLASS_META] != known[<int>TYPE_CLASS] and base != owner:
            return UNDECIDED
        if is_subclass(vm, owner, base):
            return True
    return False

cdef Value test_instance(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int answer = inherits_from(vm, class_of(vm, args[0]), args[1])
    return hand_over(vm, "_isinstance", args, count) if answer == UNDECIDED else boolean(answer)

cdef Value test_subclass(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef int answer = inherits_from(vm, args[0], args[1]) if has_kind(args[0], CLASS) else UNDECIDED
    return hand_over(vm, "_issubclass", args, count) if answer == UNDECIDED else boolean(answer)

cdef Value check_subclass(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if variant(vm) and not has_kind(args[1], CLASS):
        raise_as(vm, TYPE_ERROR, "issubclass() arg 1 must be a class")
    return boolean(is_subclass(vm, args[1] if variant(vm) else class_of(vm, args[1]), args[0]))

cdef Value make_super(Machine* vm, Value* args, int64_t count) noexcept nogil:
    if count < 2:
        raise_as(vm, RUNTIME_ERROR, "super(): no arguments" if count == 0 else "super() needs an instance or a subclass")
    if not has_kind(args[0], CLASS):
        raise_as(vm, TYPE_ERROR, "super() argument 1 must be a type, not %T", args[0])
    cdef Value owner = args[1] if has_kind(args[1], CLASS) and is_subclass(vm, args[1], args[0]) else class_of(vm, args[1])
    if not is_subclass(vm, owner, args[0]):
        raise_as(vm, TYPE_ERROR, "super(type, obj): obj must be an instance or subtype of type")
    cdef Value made = new_instance(vm, known[<int>SUPER_CLASS])
    slots(made)[INSTANCE_FIELDS], slots(made)[INSTANCE_FIELDS + 1] = args[0], args[1]
    slots(made)[INSTANCE_FIELDS + 2] = owner
    return made


cdef Value make_function(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """
    `_new_function(signature, defaults=, keyword_defaults=, annotations=)` gives what a function's closure captures first.
    """
    cdef Value specials = NONE
    if is_given(args, count, 3):
        specials = new_dict(vm, 1)
        put_named(vm, specials, literal(vm, "__annotations__"), args[3])
    cdef Value signature = expect_kind(vm, args[0], SIGNATURE)
    cdef Value defaults = expect_kind(vm, args[1], TUPLE) if is_given(args, count, 1) else empty_tuple
    cdef Value by_name = expect_kind(vm, args[2], DICT) if is_given(args, count, 2) else NONE
    cdef Value* cell = new_object(vm, FUNCTION, FUNCTION_SPECIALS)
    cell[FUNCTION_SIGNATURE], cell[FUNCTION_DEFAULTS], cell[FUNCTION_KEYWORD_DEFAULTS] = signature, defaults, by_name
    cell[FUNCTION_DICT], cell[FUNCTION_SPECIALS] = NONE, specials
    return object_at(cell)

cdef Value function_slot(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Gives a slot of a function, or with a second argument sets it."""
    cdef Value* cell = slots(function_of(args[0] if is_function(args[0]) else expect_kind(vm, args[0], KIND_COUNT)))
    if count > 1:
        store(vm, cell, variant(vm), expect_kind(vm, args[1], TUPLE) if variant(vm) == FUNCTION_DEFAULTS
              else NONE if args[1] == NONE else expect_kind(vm, args[1], DICT))
    return load(vm, cell, variant(vm))

cdef Value signature_slot(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives a slot of the signature of a function or a generator, or None for what is compiled."""
    if has_kind(args[0], PRIMITIVE):
        return NONE
    if is_function(args[0]):
        return signature_of(args[0])[variant(vm)]
    return slots(slots(expect_kind(vm, args[0], GENERATOR))[GENERATOR_SIGNATURE])[variant(vm)]

cdef Value make_method(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return bind_method(vm, args[0], args[1])

cdef Value receiver_slot(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return slots(receiver_of(vm, args))[variant(vm)]

cdef Value native_name(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if is_native(args[0]):
        return native_of(args[0]).name
    if is_function(args[0]):
        return signature_of(args[0])[SIGNATURE_NAME]
    cdef Value name = name_of(receiver_of(vm, args))
    return text_of_symbol(vm, name) if is_symbol(name) else literal(vm, "<host>")

cdef Value native_owner(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return known[<int>native_of(args[0]).owner] if is_native(args[0]) and native_of(args[0]).binds else NONE

cdef Value test_shared(Machine* _, Value* args, int64_t __) noexcept nogil:
    return boolean(is_pointer(args[0]) and is_frozen(args[0]))

cdef Value get_identity(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """Gives a number that is the same after a fork or a snapshot. It is even for an object, and odd for any other value."""
    cdef Value value = args[0]
    if is_text(value) and (is_library_text(value) or text_length(value) <= 1):      # a snapshot may copy or share these
        return fixnum(2 * text_hash(vm, value) + 1)
    if is_pointer(value):
        return fixnum(16 * identity_of(vm, value))
    return fixnum(1) if is_host(value) or is_symbol(value) else integer_operation(
        vm, ADD, times(vm, value if is_fixnum(value) else fixnum(value), fixnum(4)), fixnum(1 + 2 * is_fixnum(value)))


cdef void install_objects(Machine* vm) noexcept nogil:
    global object_new, object_init, exception_new, exception_init
    set_global(vm, builtin_name(vm, literal(vm, "NotImplemented")), NOT_IMPLEMENTED)
    set_global(vm, builtin_name(vm, literal(vm, "__debug__")), TRUE)
    object_new = native_method(vm, OBJECT_CLASS, "@staticmethod __new__(cls, *args, **_object_new)", new_object_of, 0)
    object_init = native_method(vm, OBJECT_CLASS, "__init__(*args, **_object_init)", initialise_object, 0)
    exception_new = native_method(vm, BASE_EXCEPTION, "@staticmethod __new__(cls, *args, **_exception_new)", new_exception,
                                  0)
    exception_init = native_method(vm, BASE_EXCEPTION, "__init__(*args)", initialise_exception, 0)
    native_method(vm, TYPE_CLASS, "@staticmethod _construct(*args, **_type_of_three)", get_class, 0)
    native_method(vm, TYPE_CLASS, "@property __mro__()", class_slot, CLASS_MRO)
    native_method(vm, TYPE_CLASS, "@property __bases__()", class_slot, CLASS_BASES)
    native_method(vm, TYPE_CLASS, "__instancecheck__(instance, /)", check_subclass, False)
    native_method(vm, TYPE_CLASS, "__subclasscheck__(subclass, /)", check_subclass, True)
    native_method(vm, SUPER_CLASS, "@staticmethod _construct(cls=, instance=, /)", make_super, 0)
    native_method(vm, METHOD_CLASS, "@staticmethod _construct(function, instance, /)", make_method, 0)
    native_method(vm, METHOD_CLASS, "@property __func__()", receiver_slot, METHOD_FUNCTION)
    native_method(vm, METHOD_CLASS, "@property __self__()", receiver_slot, METHOD_SELF)
    native_method(vm, MODULE_CLASS, "@property __name__()", receiver_slot, MODULE_NAME)
    native_method(vm, MODULE_CLASS, "__dir__()", receiver_slot, MODULE_NAMES)
    native_method(vm, NATIVE_CLASS, "@property __name__()", native_name, 0)
    native_function(vm, "isinstance(obj, class_or_tuple, /)", test_instance, 0)
    native_function(vm, "issubclass(cls, class_or_tuple, /)", test_subclass, 0)
    native_function(vm, "id(obj, /)", get_identity, 0)
    native_function(vm, "_wrap(cls, value, /)", wrap_payload, 0)
    native_function(vm, "_set_class(obj, cls, /)", set_class, 0)
    native_function(vm, "_dict_of_object(obj, new=, /)", access_dict, 0)
    native_function(vm, "_make_class(meta, name, bases, members, slots, has_dict, names, /)", make_class, 0)
    native_function(vm, "_class_name(cls, new=, /)", class_slot, CLASS_NAME)
    native_function(vm, "_class_qualified_name(cls, new=, /)", class_slot, CLASS_QUALIFIED_NAME)
    native_function(vm, "_class_members(cls, /)", class_slot, CLASS_DICT)
    native_function(vm, "_set_member(cls, name, value, /)", set_member, 0)
    native_function(vm, "_hash_by_identity(cls, /)", hash_by_identity, 0)
    native_function(vm, "_class_heirs(cls, /)", class_slot, CLASS_SUBCLASSES)
    native_function(vm, "_lookup(cls, name, default=, /)", look_up_member, 0)
    native_function(vm, "_extend(cls, /)", extend_class, 0)
    native_function(vm, "_fill_cell(cell, value, /)", fill_cell, 0)
    native_function(vm, "_is_shared(obj, /)", test_shared, 0)
    native_function(vm, "_native_owner(function, /)", native_owner, 0)
    native_function(vm, "_new_function(signature, defaults=, by_name=, annotations=, /)", make_function, 0)
    native_function(vm, "_defaults(function, new=, /)", function_slot, FUNCTION_DEFAULTS)
    native_function(vm, "_keyword_defaults(function, new=, /)", function_slot, FUNCTION_KEYWORD_DEFAULTS)
    native_function(vm, "_specials(function, new=, /)", function_slot, FUNCTION_SPECIALS)
    native_function(vm, "_written_name(function, /)", signature_slot, SIGNATURE_NAME)
    native_function(vm, "_written_qualified_name(function, /)", signature_slot, SIGNATURE_QUALIFIED_NAME)
    native_function(vm, "_written_module(function, /)", signature_slot, SIGNATURE_MODULE)
    native_function(vm, "_written_doc(function, /)", signature_slot, SIGNATURE_DOC)
    native_function(vm, "_written_flags(function, /)", signature_slot, SIGNATURE_FLAGS)
    native_function(vm, "_parameter_names(function, /)", signature_slot, SIGNATURE_NAMES)
