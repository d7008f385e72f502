# `_borrow(operation, *values)`, the library's way to the operations that are borrowed from CPython.

cdef Value borrow_builtin(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value call = tuple_of(vm, args, count)
    charge(vm, 100)     # for the way there and back, which a refused call takes too
    cdef Value result = in_python(vm, run_borrowed, &call, 0)
    return raise_with(vm, <Known>integer_of(call), result) if is_fixnum(call) else result


cdef void install_borrowing(Machine* vm) noexcept nogil:
    native_function(vm, "_borrow(operation, *values)", borrow_builtin, 0)
