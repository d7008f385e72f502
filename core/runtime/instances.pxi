# Classes, their instances and functions: their layouts, and the machine's cache of attributes.
#
# A class fixes, when it is made, the names that its instances hold in line: a payload's place, its `__slots__`, and up to
# 15 names that its body assigns. Any other attribute, a deletion or a look at `__dict__` moves those 15 to a dict.
#
# Code is shared and never changes, so what a class says of a name is cached in the machine, by the two addresses. The
# cache is emptied by a collection, the end of a turn and a change to any class.

cdef enum:
    CLASS_META = 1
    CLASS_BASES = 2             # a tuple of classes
    CLASS_MRO = 3               # a tuple of classes, from itself on
    CLASS_DICT = 4
    CLASS_LAYOUT = 5            # a tuple with the name of each field, or None for the payload
    CLASS_FIXED = 6             # how many of those are the payload or in `__slots__`
    CLASS_FLAGS = 7
    CLASS_PAYLOAD = 8           # the `Known` built-in type whose value its instances hold, or OBJECT_CLASS
    CLASS_HASH = 9              # of its first name. It is negated if the class is hashed by its identity instead
    CLASS_NAME = 10             # the slots from here on can change
    CLASS_QUALIFIED_NAME = 11
    CLASS_SUBCLASSES = 12       # a tuple

cdef enum:
    HAS_DICT = 1
    IS_BUILT_IN = 2             # one of `Known`
    IS_FINAL = 4
    IS_EXCEPTION = 8
    IS_METACLASS = 16

cdef enum:
    INSTANCE_CLASS = 1
    INSTANCE_EXTRA = 2          # its dict; or until then a fixnum, with a hexadecimal digit for each field as it was set
    INSTANCE_FIELDS = 3         # each ABSENT until it is set
    LOOSE_FIELDS = 15

# A function is a closure whose first captured value is a FUNCTION, which holds all that is not its code.
cdef enum:
    FUNCTION_SIGNATURE = 1
    FUNCTION_DEFAULTS = 2       # a tuple
    FUNCTION_KEYWORD_DEFAULTS = 3   # these three are each a dict or None
    FUNCTION_DICT = 4
    FUNCTION_SPECIALS = 5       # its `__annotations__`, and what was assigned to `__name__` and its kin
    SIGNATURE_NAMES = 1         # a tuple of texts: the positional parameters, the keyword-only, `*` and `**`
    SIGNATURE_POSITIONAL_ONLY = 2
    SIGNATURE_POSITIONAL = 3
    SIGNATURE_FLAGS = 4
    SIGNATURE_NAME = 5
    SIGNATURE_QUALIFIED_NAME = 6
    SIGNATURE_MODULE = 7
    SIGNATURE_DOC = 8           # a text or None
    SIGNATURE_START = 9         # the offsets of its source in its code's origin
    SIGNATURE_END = 10
    METHOD_FUNCTION = 1
    METHOD_SELF = 2             # or ABSENT for one that drops its first argument, which no program sees
    MODULE_NAME = 1
    MODULE_NAMES = 2            # a tuple of those that guests see

cdef enum:
    TAKES_STAR = 1
    TAKES_STARS = 2
    YIELDS = 4
    IS_ASYNC = 8
    AS_BUILT_IN = 16            # a function of the library that is compiled in CPython, and so is no method of any class

# A generator, a coroutine or an asynchronous generator.
cdef enum:
    GENERATOR_SIGNATURE = 1
    GENERATOR_STATE = 2         # a PAUSED_FRAME, which holds its one frame as FRAMES; or FALSE after its end
    GENERATOR_RESULT = 3        # ABSENT before it starts, TRUE while it runs, None in between, and then what it returned

cdef Value known[KNOWN_CLASSES]
cdef Value tuple_field         # a native, which bound to an index is the getter of a named tuple's field
cdef uint8_t class_of_kind[MAX_KINDS]
cdef CachedAttribute no_attributes[ATTRIBUTE_CACHE]


cdef inline bint is_function(Value value) noexcept nogil:
    return (is_closure(value) and size_of(closure_cells(value)) > CLOSURE_SLOTS
            and has_kind(closure_cells(value)[CLOSURE_SLOTS], FUNCTION))

cdef inline Value function_of(Value closure) noexcept nogil:
    return closure_cells(closure)[CLOSURE_SLOTS]

cdef inline Value* signature_of(Value closure) noexcept nogil:
    return slots(slots(function_of(closure))[FUNCTION_SIGNATURE])

cdef inline bint is_ordinary_function(Value value) noexcept nogil:
    return is_function(value) and not signature_of(value)[SIGNATURE_FLAGS] & fixnum(AS_BUILT_IN)

cdef inline bint class_is(Value owner, int flags) noexcept nogil:
    return slots(owner)[CLASS_FLAGS] & fixnum(flags) != 0

cdef inline Value instance_class(Machine* vm, Value instance) noexcept nogil:
    return load(vm, slots(instance), INSTANCE_CLASS)

cdef Value class_of_other(Value value) noexcept nogil:
    cdef Value flags
    if is_rope(value):      # not in `class_of_kind`, by which a native takes its receiver as it is
        return known[<int>STR_CLASS]
    if has_kind(value, CLASS):
        return slots(value)[CLASS_META]
    if has_kind(value, ITERATOR):
        return known[integer_of(slots(value)[ITERATOR_CLASS])]
    if has_kind(value, GENERATOR):
        flags = integer_of(slots(slots(value)[GENERATOR_SIGNATURE])[SIGNATURE_FLAGS])
        return known[<int>(GENERATOR_CLASS if not flags & IS_ASYNC else ASYNC_GENERATOR_CLASS if flags & YIELDS
                           else COROUTINE_CLASS)]
    return known[<int>(BOOL_CLASS if value == TRUE or value == FALSE else NONE_CLASS if value == NONE
                       else FUNCTION_CLASS if is_ordinary_function(value) else NATIVE_CLASS if is_function(value)
                       else NOT_IMPLEMENTED_CLASS if value == NOT_IMPLEMENTED
                       else ELLIPSIS_CLASS if value == ELLIPSIS else OPAQUE_CLASS)]

cdef inline Value class_of(Machine* vm, Value value) noexcept nogil:
    """Returns the class of any value at all. What is not one of Python's is opaque."""
    if not is_object(value):
        return known[<int>INT_CLASS] if is_fixnum(value) else class_of_other(value)
    if kind_of(value) == INSTANCE:
        return instance_class(vm, value)
    cdef int number = class_of_kind[<int>kind_of(value)]
    return known[number] if number else class_of_other(value)

cdef inline Value payload_of(Machine* vm, Value value) noexcept nogil:
    """Returns the built-in value in an instance of a subclass of its type, the text of a rope, or else the value."""
    if likely(not has_kind(value, INSTANCE) and not is_rope(value)):
        return value
    return flat_copy(vm, value) if is_rope(value) else instance_payload(vm, value)

cdef inline Value instance_payload(Machine* vm, Value value) noexcept nogil:
    if size_of(slots(value)) <= INSTANCE_FIELDS or slots(instance_class(vm, value))[CLASS_PAYLOAD] == fixnum(OBJECT_CLASS):
        return value
    return load(vm, slots(value), INSTANCE_FIELDS)


cdef inline CachedAttribute* cache_line(Machine* vm, Value owner, Value name) noexcept nogil:
    return vm.attributes + ((owner >> 5 ^ name >> 3) & (ATTRIBUTE_CACHE - 1))

cdef inline CachedAttribute* spare_line(Machine* vm, CachedAttribute* line) noexcept nogil:
    """Returns where a line's earlier entry is kept, so that two names that share it need not be looked up by turns."""
    return vm.attributes + (line - vm.attributes ^ ATTRIBUTE_CACHE - 1)

cdef inline CachedAttribute* either_line(Machine* vm, Value owner, Value name) noexcept nogil:
    """Returns the line or the spare that has the name, or NULL."""
    cdef CachedAttribute* line = cache_line(vm, owner, name)
    if likely(line.owner == owner and line.name == name):
        return line
    line = spare_line(vm, line)
    return line if line.owner == owner and line.name == name else NULL

cdef inline Value cached_field(Machine* vm, Value instance, Value name) noexcept nogil:
    """Returns an attribute that an instance holds in line, or ABSENT if it takes more to find."""
    if not has_kind(instance, INSTANCE):
        return ABSENT
    cdef Value owner = instance_class(vm, instance)
    cdef CachedAttribute* line = either_line(vm, owner, name)
    if likely(line != NULL and line.read_slot < short_size(slots(instance))):
        return load(vm, slots(instance), line.read_slot)
    return ABSENT

cdef inline Value as_receiver(Value owner) noexcept nogil:
    """Returns the cache's key for the attributes of a class itself."""
    return owner + 8

cdef inline int64_t find_attribute_entry(Machine* vm, Value table, Value name) noexcept nogil:
    """Is `find_name`, with a hint. The instances of a class mostly have their attributes in one order."""
    cdef uint8_t* hint = vm.entry_hints + (name >> 3 & 255)
    cdef int64_t entry = hint[0]
    cdef Value key = entry_part(vm, table, entry, DICT_KEY) if entry < dict_used(vm, table) else ABSENT
    if key != name and not (is_text(key) and items(key)[0] == items(name)[0] and texts_equal(vm, key, name)):
        entry = find_name(vm, table, name)
        hint[0] = entry
    return entry

cdef inline Value cached_tuple_field(Machine* vm, Value instance, Value member) noexcept nogil:
    """Returns what a property gives if it is the field of a named tuple, or else ABSENT."""
    if not has_kind(instance, INSTANCE) or min(short_size(slots(member)), short_size(slots(instance))) <= INSTANCE_FIELDS:
        return ABSENT
    cdef Value getter = load(vm, slots(member), INSTANCE_FIELDS)
    if not has_kind(getter, METHOD) or slots(getter)[METHOD_FUNCTION] != tuple_field:
        return ABSENT
    return field_of_tuple(instance_payload(vm, instance), slots(getter)[METHOD_SELF])

cdef inline Value field_of_tuple(Value values, Value index) noexcept nogil:
    if has_kind(values, TUPLE) and is_fixnum(index) and <uint64_t>integer_of(index) < <uint64_t>length_of(values):
        return items(values)[integer_of(index)]
    return ABSENT

cdef Value cached_attribute(Machine* vm, Value value, Value name) noexcept nogil:
    """
    Returns an attribute in a dict, a plain member of a class, a named tuple's field or a module's global; or ABSENT if it
    takes more to find.
    """
    cdef Value found, owner = value, extra = 0
    cdef int64_t entry
    if has_kind(value, INSTANCE):
        owner, extra = instance_class(vm, value), load(vm, slots(value), INSTANCE_EXTRA)
    elif not has_kind(value, MODULE):
        owner = as_receiver(value) if has_kind(value, CLASS) else ONE
    cdef CachedAttribute* line = either_line(vm, owner, name)
    if line == NULL:
        return ABSENT
    if line.use & AS_PROPERTY:
        return cached_tuple_field(vm, value, line.found)
    if not is_fixnum(extra) and line.use & READS_DICT:
        entry = find_attribute_entry(vm, extra, name)
        if entry >= 0:
            return entry_part(vm, extra, entry, DICT_VALUE)
    if not line.use & AS_CONSTANT:
        return ABSENT
    found = global_value(vm, line.found) if owner == value else line.found
    return ABSENT if found == UNBOUND else found

cdef bint set_in_dict(Machine* vm, Value instance, CachedAttribute* line, Value value) noexcept nogil:
    cdef Value extra = load(vm, slots(instance), INSTANCE_EXTRA)
    cdef int64_t entry = (find_attribute_entry(vm, extra, line.name) if line.use & WRITES_DICT and not is_fixnum(extra)
                          else -1)
    if entry >= 0:
        set_entry_part(vm, extra, entry, DICT_VALUE, value)
    return entry >= 0

cdef inline bint set_field(Machine* vm, Value instance, CachedAttribute* line, Value value) noexcept nogil:
    """Assigns an attribute in line, and says whether it could."""
    cdef Value* cell = slots(instance)
    cdef Value extra
    if unlikely(line.write_slot >= short_size(cell)):
        return False
    if line.digit and load(vm, cell, line.write_slot) == ABSENT:
        extra = load(vm, cell, INSTANCE_EXTRA)
        if not is_fixnum(extra):
            return False
        store(vm, cell, INSTANCE_EXTRA, extra << 4 | fixnum(line.digit))
    store(vm, cell, line.write_slot, value)
    return True

cdef inline bint set_cached_field(Machine* vm, Value instance, Value name, Value value) noexcept nogil:
    if not has_kind(instance, INSTANCE) or unlikely(is_frozen(instance)):
        return False
    cdef CachedAttribute* line = either_line(vm, instance_class(vm, instance), name)
    return line != NULL and (likely(set_field(vm, instance, line, value)) or set_in_dict(vm, instance, line, value))

cdef inline Value cached_method(Machine* vm, Value receiver, Value name) noexcept nogil:
    """Returns the function that a call of the method should pass the receiver to, or ABSENT if it takes more to find."""
    cdef CachedAttribute* line = either_line(vm, class_of(vm, receiver), name)
    if unlikely(line == NULL or not line.use & AS_METHOD):
        return ABSENT
    cdef Value extra = load(vm, slots(receiver), INSTANCE_EXTRA) if has_kind(receiver, INSTANCE) else 0
    return line.found if likely(is_fixnum(extra)) or find_name(vm, extra, name) < 0 else ABSENT
