# Natives that belong to a module of the library, and read its globals and the slots of its instances.

cdef void module_native(Machine* vm, bint binds, const char* signature, PrimitiveFunction function,
                        int which) noexcept nogil:
    """Defines the built-in `_module_name`, which calls itself `name`. One that binds can be a method of any class."""
    cdef Value made = make_native(vm, OBJECT_CLASS if binds else KNOWN_CLASSES, binds, signature, function, which)
    cdef const char* name = strchr(signature + 1, c'_') + 1
    set_global(vm, builtin_name(vm, native_of(made).name), made)
    native_of(made).name = static_text(vm, name, strchr(name, c'(') - name)

cdef Value find_library_global(Machine* vm, Literal* entry) noexcept nogil:
    cdef Value symbol = symbol_of_text(vm, entry.text)
    if symbol_of(symbol).twin == NULL:
        unbound_variable(vm, symbol)
    entry.symbol = twin_of(vm, symbol)
    return entry.symbol

cdef inline Value library_global(Machine* vm, const char* name) noexcept nogil:
    """Returns a global of a module that has loaded, named by a string literal `module:name`. It may overwrite `vm.text`."""
    cdef Literal* entry = find_literal(vm, name)
    return bound_value(vm, entry.symbol if likely(entry.symbol) else find_library_global(vm, entry))

cdef inline Value named_slot(Machine* vm, Value value, const char* name) noexcept nogil:
    """Returns one of the `__slots__` of any value, or ABSENT."""
    return fixed_field(vm, value, literal(vm, name)) if has_kind(value, INSTANCE) else ABSENT

cdef inline bint is_plain_class(Value value) noexcept nogil:
    """Says whether compiled code may make instances of a global's value, which a forged snapshot could have replaced."""
    return has_kind(value, CLASS) and is_bare_class(value)
