# Records, and their constructors, predicates, accessors and modifiers.
#
# A type is known by a number made from its name, its fields and its serial, so a record that has been to
# Python and back is still of its type. Types whose names start with % are the library's, and are opaque.

cdef enum:
    RECORD_OF = 1
    RECORD_FIELDS = 2
    TYPE_NAME = 1
    TYPE_FIELDS = 2             # a vector of symbols
    TYPE_NUMBER = 3
    # The data of a record procedure.
    OWN_TYPE = 0
    OWN_SLOT = 1                # for a constructor, a vector of slots
    ON_ONE_RECORD = -1          # a variant that no other primitive has

cdef Primitive constructor_info = Primitive(construct_record, 0, 1LL << 60, 0)
cdef Primitive predicate_info = Primitive(recognise_record, 1, 1, ON_ONE_RECORD)
cdef Primitive accessor_info = Primitive(access_field, 1, 1, ON_ONE_RECORD)
cdef Primitive modifier_info = Primitive(access_field, 2, 2, ON_ONE_RECORD)


cdef inline bint is_open_record(Value value) noexcept nogil:
    return has_kind(value, RECORD) and symbol_of(slots(slots(value)[RECORD_OF])[TYPE_NAME]).name[0] != c'%'

cdef inline bint is_record_of(Value value, Value record_type) noexcept nogil:
    return has_kind(value, RECORD) and (
        likely(slots(value)[RECORD_OF] == record_type)
        or slots(slots(value)[RECORD_OF])[TYPE_NUMBER] == slots(record_type)[TYPE_NUMBER]
        and is_open_record(value) and size_of(slots(value)) == RECORD_FIELDS + field_count(record_type))

cdef inline Value use_record(Machine* vm, Value procedure, Value* args, int64_t count) noexcept nogil:
    """Runs a record's own accessor, modifier or predicate without a call. Returns UNBOUND for any other procedure."""
    if count == 0 or not has_kind(args[0], RECORD) or not has_kind(procedure, PRIMITIVE):
        return UNBOUND
    cdef Primitive* info = primitive_of(procedure)
    if info.variant != ON_ONE_RECORD or count != info.least or slots(args[0])[RECORD_OF] != data_of(procedure)[OWN_TYPE]:
        return UNBOUND
    if likely(info == &accessor_info):
        return load(vm, slots(args[0]), integer_of(data_of(procedure)[OWN_SLOT]))
    if info == &predicate_info:
        return TRUE
    assign(vm, args[0], integer_of(data_of(procedure)[OWN_SLOT]), args[1])
    return UNSPECIFIED

cdef inline int64_t field_count(Value record_type) noexcept nogil:
    return length_of(slots(record_type)[TYPE_FIELDS])

cdef Value construct_record(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value* own = data_of(vm.callee)
    cdef int64_t index, fields = field_count(own[OWN_TYPE])
    cdef Value* cell
    if count != length_of(own[OWN_SLOT]):
        wrong_count(vm, vm.callee, length_of(own[OWN_SLOT]), length_of(own[OWN_SLOT]))
    cell = new_object(vm, RECORD, RECORD_OF + fields)
    cell[RECORD_OF] = own[OWN_TYPE]
    for index in range(fields if count < fields else 0):
        cell[RECORD_FIELDS + index] = FALSE
        vm.fuel -= 1
    for index in range(count):
        cell[integer_of(items(own[OWN_SLOT])[index])] = args[index]
    return object_at(cell)

cdef Value recognise_record(Machine* vm, Value* args, int64_t _) noexcept nogil:
    return boolean(is_record_of(args[0], data_of(vm.callee)[OWN_TYPE]))

cdef Value access_field(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value* own = data_of(vm.callee)
    cdef Symbol* name
    if unlikely(not is_record_of(args[0], own[OWN_TYPE])):
        name = symbol_of(slots(own[OWN_TYPE])[TYPE_NAME])
        start_message(vm, name_of(vm.callee), "expected a record of type ")
        put_chars(vm, name.name + (name.name[0] == c'%'), name.length - (name.name[0] == c'%'))
        put_ascii(vm, ", got")
        raise_message(vm, PLAIN_ERROR, list1(vm, args[0]))
    if count == 1:
        return load(vm, slots(args[0]), integer_of(own[OWN_SLOT]))
    assign(vm, args[0], integer_of(own[OWN_SLOT]), args[1])
    return UNSPECIFIED
