# Procedures that are written in C.
#
# A procedure is a closure or a PRIMITIVE: a C function, a name, and any data. Continuations, parameters,
# record procedures and host functions are all primitives. A primitive never calls a procedure; it rewrites
# its frame into that call and returns CALL_AGAIN, so nothing recurses on the C stack.

cdef enum:
    PRIMITIVE_INFO = 1          # an aligned pointer, which the collector takes for a fixnum
    PRIMITIVE_NAME = 2
    PRIMITIVE_DATA = 3

# The data of a host function.
cdef enum:
    HOST_FUNCTION = 0
    # TRUE if the host bound it to its name, by which it can be granted again. Otherwise it is FALSE if Python's code was
    # given it, and NIL if Scheme's was, which says whose values it answers with.
    IS_GRANTED = 1

cdef Primitive host_info = Primitive(NULL, 0, 1LL << 60, 0)     # host/conversion.pxi supplies the function
cdef Value values_primitive, apply_primitive, raise_primitive


cdef inline Primitive* primitive_of(Value primitive) noexcept nogil:
    return <Primitive*>slots(primitive)[PRIMITIVE_INFO]

cdef inline bint is_instance(Value value, Primitive* info) noexcept nogil:
    return has_kind(value, PRIMITIVE) and primitive_of(value) == info

cdef inline Value* data_of(Value primitive) noexcept nogil:
    return slots(primitive) + PRIMITIVE_DATA

cdef inline int variant(Machine* vm) noexcept nogil:
    return primitive_of(vm.callee).variant

cdef inline Value make_primitive(Machine* vm, Primitive* info, Value name, int64_t data_count) noexcept nogil:
    """Allocates a primitive with room for `data_count` values of its own, which the caller fills."""
    cdef Value* cell = new_object(vm, PRIMITIVE, PRIMITIVE_NAME + data_count)
    cell[PRIMITIVE_INFO], cell[PRIMITIVE_NAME] = <Value>info, name
    return object_at(cell)

cdef Value* immortal_object(Machine* vm, Kind kind, int64_t count) noexcept nogil:
    """Allocates a zeroed object outside any segment. It is only for start-up."""
    cdef Value* cell = <Value*>memset(resize(vm, NULL, (count + 1) * sizeof(Value)), 0, (count + 1) * sizeof(Value))
    vm.roots.serial += 1
    cell[0] = with_serial(make_header(kind, count + 1), vm.roots.serial) | COMMITTED
    return cell

cdef Value define_variant(Machine* vm, const char* name, PrimitiveFunction function, int64_t least, int64_t most,
                          int which) noexcept nogil:
    cdef Primitive* info = <Primitive*>resize(vm, NULL, sizeof(Primitive))
    cdef Value* cell = immortal_object(vm, PRIMITIVE, PRIMITIVE_NAME)
    info[0] = Primitive(function, least, most, which)
    cell[PRIMITIVE_INFO], cell[PRIMITIVE_NAME] = <Value>info, intern_ascii(vm, name)
    set_global(vm, twin_of(vm, cell[PRIMITIVE_NAME]), object_at(cell))
    return object_at(cell)

cdef Value define(Machine* vm, const char* name, PrimitiveFunction function, int64_t least, int64_t most) noexcept nogil:
    return define_variant(vm, name, function, least, most, 0)


cdef inline Value call_instead(Machine* vm, Value procedure, int64_t count) noexcept nogil:
    vm.frame[CALLEE], vm.argc = procedure, count
    return CALL_AGAIN

cdef inline Value call_with_one(Machine* vm, Value procedure, Value argument) noexcept nogil:
    vm.frame[ARGUMENTS] = argument
    return call_instead(vm, procedure, 1)

cdef Value delegate(Machine* vm, const char* name) noexcept nogil:
    """Leaves this call to a procedure of the library."""
    return call_instead(vm, library_value(vm, intern_ascii(vm, name)), vm.argc)
