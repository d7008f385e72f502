# Reading, writing and deleting attributes, with descriptors.
#
# A look-up that is given `may_call` hands over to a descriptor's code. Without that it returns NEEDS_CALL instead, so that
# the library can make the same look-up inside a `try`.

cdef enum:
    NEEDS_CALL = UNBOUND


cdef inline Value bind_method(Machine* vm, Value function, Value receiver) noexcept nogil:
    return make2(vm, METHOD, function, receiver)

cdef inline Value own_dict(Machine* vm, Value value) noexcept nogil:
    """Returns the dict that an instance or a function has so far, or something that is no dict."""
    if has_kind(value, INSTANCE):
        return load(vm, slots(value), INSTANCE_EXTRA)
    return load(vm, slots(function_of(value)), FUNCTION_DICT) if is_function(value) else NONE

cdef Value through_descriptor(Machine* vm, Value found, Value instance, Value owner, bint may_call) noexcept nogil:
    """Returns what a member of `owner` gives for an instance, or for the class itself if that is ABSENT."""
    cdef Value call[3]
    if not has_kind(found, INSTANCE):
        return bind_method(vm, found, instance) if instance != ABSENT and binds_as_method(found) else found
    cdef Value kind = instance_class(vm, found), first = field_at(vm, found, INSTANCE_FIELDS)
    if kind == known[<int>STATICMETHOD_CLASS] and first != ABSENT:
        return first
    if kind == known[<int>CLASSMETHOD_CLASS] and first != ABSENT:
        return bind_method(vm, first, owner)
    if kind == known[<int>MEMBER_CLASS] and is_text(first):
        return found if instance == ABSENT else fixed_field(vm, instance, first) if has_kind(instance, INSTANCE) else ABSENT
    if kind == known[<int>PROPERTY_CLASS] and instance == ABSENT:
        return found
    if kind == known[<int>PROPERTY_CLASS] and is_procedure(first):
        if not may_call:
            return NEEDS_CALL
        return call_method(vm, first, &instance, 1) if is_native(first) and native_of(first).binds else hand_to(
            vm, first, &instance, 1)
    cdef Value getter = class_member(vm, kind, "__get__")
    if getter == ABSENT:
        return found
    call[0], call[1], call[2] = found, NONE if instance == ABSENT else instance, owner
    return hand_to_method(vm, getter, call, 3) if may_call else NEEDS_CALL

cdef inline bint overrides_instance(Machine* vm, Value found) noexcept nogil:
    return is_data_descriptor(vm, found) and special(vm, found, "__get__") != ABSENT

cdef Value object_attribute(Machine* vm, Value value, Value owner, Value name, bint may_call) noexcept nogil:
    cdef CachedAttribute line = line_for(vm, owner, name)[0]
    cdef Value table, own = ABSENT
    if not overrides_instance(vm, line.found):
        table = own_dict(vm, value)
        if has_kind(table, DICT):
            own = get_name(vm, table, name)
        elif line.digit and has_kind(value, INSTANCE):
            own = field_at(vm, value, line.slot)
    return own if own != ABSENT or line.found == ABSENT else through_descriptor(vm, line.found, value, owner, may_call)

cdef Value class_attribute(Machine* vm, Value owner, Value name, bint may_call) noexcept nogil:
    cdef Value meta = slots(owner)[CLASS_META], of_meta = line_for(vm, meta, name).found, found = ABSENT
    if not overrides_instance(vm, of_meta):
        found = line_for(vm, owner, name).found
    if (found != ABSENT and not is_descriptor(vm, found)
            and class_member(vm, meta, "__getattribute__") == object_getattribute):
        claim_line(vm, as_receiver(owner), name, found).use = AS_CONSTANT
    if found != ABSENT:
        return through_descriptor(vm, found, ABSENT, owner, may_call)
    return ABSENT if of_meta == ABSENT else through_descriptor(vm, of_meta, owner, meta, may_call)

cdef Value super_attribute(Machine* vm, Value proxy, Value name, bint may_call) noexcept nogil:
    cdef Value after = field_at(vm, proxy, INSTANCE_FIELDS), receiver = field_at(vm, proxy, INSTANCE_FIELDS + 1)
    cdef Value found = ABSENT, owner = field_at(vm, proxy, INSTANCE_FIELDS + 2), order
    cdef int64_t index = 0
    if has_kind(owner, CLASS) and not text_spells(name, "__class__"):
        order = slots(owner)[CLASS_MRO]
        while index < length_of(order) and items(order)[index] != after:
            index += 1
        vm.fuel -= index >> 2
        found = look_along(vm, order, index + 1, name)
    if found == ABSENT:
        return object_attribute(vm, proxy, instance_class(vm, proxy), name, may_call)
    return through_descriptor(vm, found, ABSENT if receiver == owner else receiver, owner, may_call)

cdef inline bint is_private_name(Value name) noexcept nogil:
    cdef int64_t length = text_length(name)
    return (length == 0 or char_at(name, 0) == c'_'
            and not (length > 4 and char_at(name, 1) == char_at(name, length - 1) == c'_'))

cdef Value module_symbol(Machine* vm, Value module, Value name) noexcept nogil:
    """Returns the symbol of a module's global, or FALSE. Only the library's own code, whose texts are frozen, sees all."""
    cdef CachedAttribute* line = cache_line(vm, module, name)
    cdef Value symbol = FALSE, shown = slots(module)[MODULE_NAMES]
    if line.owner == module and line.name == name:
        return line.found
    if (is_library_text(name) and text_length(name) > 1 or is_loading(vm)
            or index_of_name(vm, items(shown), length_of(shown), name) >= 0):
        symbol = module_global(vm, slots(module)[MODULE_NAME], name)
    line = claim_line(vm, module, name, symbol)
    line.use = 0 if symbol == FALSE else AS_CONSTANT
    return symbol

cdef Value find_attribute(Machine* vm, Value value, Value name, bint may_call) noexcept nogil:
    """Does what `object.__getattribute__` does for any value, but returns ABSENT if there is no such attribute."""
    cdef Value found, owner = class_of(vm, value)
    if has_kind(value, CLASS):
        return class_attribute(vm, value, name, may_call)
    if owner == known[<int>SUPER_CLASS] and has_kind(value, INSTANCE):
        return super_attribute(vm, value, name, may_call)
    if has_kind(value, MODULE):
        found = module_symbol(vm, value, name)
        found = UNBOUND if found == FALSE else global_value(vm, found)
        if found != UNBOUND:
            return found
    return object_attribute(vm, value, owner, name, may_call)

cdef Value refuse_attribute(Machine* vm, Value value, Value name) noexcept nogil:
    if has_kind(value, CLASS):
        raise_as(vm, ATTRIBUTE_ERROR, "type object '%t' has no attribute '%t'", class_name(vm, value), name)
    return raise_as(vm, ATTRIBUTE_ERROR, "'%T' object has no attribute '%t'", value, name)

cdef inline Value attribute_name(Machine* vm, Value name) noexcept nogil:
    cdef Value text = payload_of(vm, name)
    return text if is_text(text) else raise_as(vm, TYPE_ERROR, "attribute name must be string, not '%T'", name)

cdef inline Value plain_attribute(Machine* vm, Value value, Value name) noexcept nogil:
    """Returns the attribute; ABSENT if it is certain that there is none; or NEEDS_CALL."""
    if special(vm, value, "__getattribute__") != object_getattribute:
        return NEEDS_CALL
    cdef Value found = find_attribute(vm, value, name, False)
    return NEEDS_CALL if found == ABSENT and special(vm, value, "__getattr__") != ABSENT else found

cdef Value get_attribute(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value name = attribute_name(vm, args[1]), found = ABSENT
    cdef CachedAttribute* line = line_for(vm, class_of(vm, args[0]), name)
    if line.use & AS_PROPERTY and count == 2:
        return through_descriptor(vm, line.found, args[0], line.owner, True)
    if has_kind(args[0], INSTANCE):
        found = field_at(vm, args[0], line.read_slot)
    found = plain_attribute(vm, args[0], name) if found == ABSENT else found
    if found == ABSENT:
        return args[2] if count > 2 else refuse_attribute(vm, args[0], name)
    if found != NEEDS_CALL:
        return found
    if count > 2:
        return hand_over(vm, "_getattr_or", args, 3)
    if special(vm, args[0], "__getattr__") == ABSENT and special(vm, args[0], "__getattribute__") == object_getattribute:
        return get_attribute_plainly(vm, args, 2)
    return hand_over(vm, "_getattr_by_hooks", args, 2)

cdef Value get_attribute_plainly(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value name = attribute_name(vm, args[1]), found = find_attribute(vm, args[0], name, True)
    return refuse_attribute(vm, args[0], name) if found == ABSENT else found

cdef Value has_attribute(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value found = plain_attribute(vm, args[0], attribute_name(vm, args[1]))
    return hand_over(vm, "_hasattr", args, count) if found == NEEDS_CALL else boolean(found != ABSENT)

cdef Value take_receiver(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_taking(callable, receiver)` gives what does the same when it is called with the receiver first."""
    if has_kind(args[0], METHOD) and slots(args[0])[METHOD_SELF] == args[1]:
        return slots(args[0])[METHOD_FUNCTION]
    return bind_method(vm, args[0], ABSENT)

cdef Value get_method(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """For `receiver.name(...)`: gives what to call with the receiver first, so that no bound method need be made."""
    cdef Value call[2]
    cdef Value name = attribute_name(vm, args[1])
    cdef CachedAttribute* line
    call[0] = cached_attribute(vm, args[0], name)
    if call[0] == ABSENT:
        line = line_for(vm, class_of(vm, args[0]), name)
        if line.use & AS_METHOD and not has_kind(own_dict(vm, args[0]), DICT):
            return line.found
        call[0] = plain_attribute(vm, args[0], name)
    if call[0] == NEEDS_CALL:
        return hand_over(vm, "_method_by_hooks", args, count)
    call[1] = args[0]
    return refuse_attribute(vm, args[0], name) if call[0] == ABSENT else take_receiver(vm, call, 2)

cdef inline Value global_or_absent(Machine* vm, Value symbol) noexcept nogil:
    cdef Value value = UNBOUND if symbol == FALSE else global_value(vm, symbol)
    return ABSENT if value == UNBOUND else value


cdef bint change_dict(Machine* vm, Value table, Value name, Value value) noexcept nogil:
    """Sets a name, or removes it if the value is ABSENT. Returns false if there was none to remove."""
    cdef int64_t entry
    if value != ABSENT:
        put_named(vm, table, name, value)
        return True
    entry = find_name(vm, table, name)
    if entry >= 0:
        remove_entry(vm, table, entry)
    return entry >= 0

cdef Value attribute_dict(Machine* vm, Value value) noexcept nogil:
    """Returns the `__dict__` of an instance or a function, making it if need be, or ABSENT if the value has none."""
    if has_kind(value, INSTANCE) and class_is(instance_class(vm, value), HAS_DICT):
        return instance_dict(vm, value)
    if not is_function(value):
        return ABSENT
    if own_dict(vm, value) == NONE and is_frozen(function_of(value)):
        return new_dict(vm, 0)
    if own_dict(vm, value) == NONE:
        store(vm, slots(function_of(value)), FUNCTION_DICT, new_dict(vm, 0))
    return own_dict(vm, value)

cdef Value change_through_descriptor(Machine* vm, Value found, Value target, Value name, Value value) noexcept nogil:
    cdef Value call[3]
    cdef Value method = special(vm, found, "__delete__" if value == ABSENT else "__set__")
    if instance_class(vm, found) == known[<int>MEMBER_CLASS] and has_kind(target, INSTANCE):
        if value == ABSENT and fixed_field(vm, target, name) == ABSENT or not set_fixed_field(vm, target, name, value):
            refuse_attribute(vm, target, name)
        return NONE
    if method == ABSENT:
        raise_as(vm, ATTRIBUTE_ERROR, "__delete__" if value == ABSENT else "__set__")
    call[0], call[1], call[2] = found, target, value
    return hand_to_method(vm, method, call, 2 + (value != ABSENT))

cdef void refuse_frozen(Machine* vm, Value target, Value name) noexcept nogil:
    if has_kind(target, CLASS):
        raise_as(vm, TYPE_ERROR, "cannot set '%t' attribute of immutable type '%t'", name, class_name(vm, target))
    raise_as(vm, ATTRIBUTE_ERROR, "cannot set '%t' of this '%T' object, which is part of the standard library", name, target)

cdef Value change_attribute_plainly(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `object.__setattr__` and, with one argument fewer, `object.__delattr__`."""
    cdef Value table, target = args[0], name = attribute_name(vm, args[1]), value = given(args, count, 2)
    cdef CachedAttribute line = line_for(vm, class_of(vm, target), name)[0]
    if has_kind(target, MODULE):
        table = module_symbol(vm, target, name)
        if table == FALSE or value == ABSENT:
            refuse_frozen(vm, target, name)
        set_global(vm, table, value)
        return NONE
    if (has_kind(target, CLASS) or has_kind(target, INSTANCE) or is_function(target)) and is_frozen(target):
        refuse_frozen(vm, target, name)
    if is_data_descriptor(vm, line.found):
        return change_through_descriptor(vm, line.found, target, name, value)
    if line.digit and value != ABSENT and has_kind(target, INSTANCE):
        line.write_slot = line.slot
        if set_field(vm, target, &line, value):
            return NONE
    if has_kind(target, CLASS):
        forget_attributes(vm)
    table = slots(target)[CLASS_DICT] if has_kind(target, CLASS) else attribute_dict(vm, target)
    if table == ABSENT and line.found != ABSENT:
        raise_as(vm, ATTRIBUTE_ERROR, "'%T' object attribute '%t' is read-only", target, name)
    return NONE if table != ABSENT and change_dict(vm, table, name, value) else refuse_attribute(vm, target, name)

cdef Value change_attribute(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """Is `setattr` and, with one argument fewer, `delattr`."""
    attribute_name(vm, args[1])
    return call_method(vm, special(vm, args[0], "__setattr__" if count > 2 else "__delattr__"), args, count)

cdef Value store_attribute(Machine* vm, Value* args, int64_t count) noexcept nogil:
    """The instruction's form of `setattr`, whose name comes last."""
    args[1], args[2] = args[2], args[1]
    return change_attribute(vm, args, count)

cdef Value get_through(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """`_bind(member, instance, owner)` gives what the member does for the instance, or for the class if that is None."""
    cdef Value found = through_descriptor(vm, args[0], ABSENT if args[1] == NONE else args[1], args[2], True)
    return found if found != ABSENT else refuse_attribute(vm, args[1], field_at(vm, args[0], INSTANCE_FIELDS))

cdef Value change_member(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value name = attribute_name(vm, field_at(vm, receiver_of(vm, args), INSTANCE_FIELDS))
    if not has_kind(args[1], INSTANCE):
        refuse_attribute(vm, args[1], name)
    return change_through_descriptor(vm, args[0], args[1], name, given(args, count, 2))

cdef Value get_tuple_field(Machine* vm, Value* args, int64_t _) noexcept nogil:
    cdef Value item = field_of_tuple(expect_kind(vm, payload_of(vm, args[1]), TUPLE), args[0])
    return raise_as(vm, INDEX_ERROR, "tuple index out of range") if item == ABSENT else item


cdef void install_attributes(Machine* vm) noexcept nogil:
    global object_getattribute, object_setattr, tuple_field
    tuple_field = native_function(vm, "_tuple_field(index, instance, /)", get_tuple_field, 0)
    object_getattribute = native_method(vm, OBJECT_CLASS, "__getattribute__(name, /)", get_attribute_plainly, 0)
    object_setattr = native_method(vm, OBJECT_CLASS, "__setattr__(name, value, /)", change_attribute_plainly, 0)
    native_method(vm, OBJECT_CLASS, "__delattr__(name, /)", change_attribute_plainly, 0)
    native_method(vm, MEMBER_CLASS, "__set__(instance, value, /)", change_member, 0)
    native_method(vm, MEMBER_CLASS, "__delete__(instance, /)", change_member, 0)
    native_function(vm, "getattr(obj, name, default=, /)", get_attribute, 0)
    native_function(vm, "hasattr(obj, name, /)", has_attribute, 0)
    native_function(vm, "setattr(obj, name, value, /)", change_attribute, 0)
    native_function(vm, "delattr(obj, name, /)", change_attribute, 0)
    native_function(vm, "_taking(function, receiver, /)", take_receiver, 0)
    native_function(vm, "_bind(member, instance, owner, /)", get_through, 0)
    inline_named(vm, "_attribute(obj, name, /)", get_attribute, COMPUTES, OP_ATTRIBUTE)
    inline_named(vm, "_method_of(obj, name, /)", get_method, COMPUTES, OP_METHOD)
    inline_named(vm, "_set_attribute(obj, value, name, /)", store_attribute, CHANGES, OP_SET_ATTRIBUTE)
