# The objects that a snapshot names and does not hold: those of Scheme's library, and those of Python's.

# The names of the objects that one module of Python's library has made. It never changes once it is in the list, so
# threads read it without a lock. host/python_names.pxi chooses the names.
cdef struct NamedModule:
    WordMap names               # from an object to a C string
    NamedModule* earlier

cdef NamedModule* named_modules = NULL
cdef WordMap standard_names     # from an object to the name that Scheme's library has for it
cdef Buffer standard_state      # those of them that can change


cdef inline const char* shared_name(Value value) noexcept nogil:
    """Returns the name of an object of Python's library, or NULL for any value that has none."""
    cdef NamedModule* module = named_modules
    if module == NULL or not is_pointer(value) or not is_frozen(value):
        return NULL
    while module.earlier != NULL and not map_get(&module.names, value):
        module = module.earlier
    return <const char*>map_get(&module.names, value)

cdef inline bint goes_by_name(Value value) noexcept nogil:
    """Says whether the loader will find this very object in a library."""
    return (map_get(&standard_names, value) != 0 or shared_name(value) != NULL
            or is_pointer(value) and (value == empty_tuple or value == empty_store))

cdef inline bint is_never_numbered(Value value) noexcept nogil:
    """
    Says whether the value goes by name even if the base or the chain has an entry for it. A procedure's entry may be a copy,
    made for a frame that is inside it.
    """
    return map_get(&standard_names, value) != 0 or is_closure(value) and shared_name(value) != NULL

cdef bint is_module_global(Value name) noexcept nogil:
    """Says whether the symbol is spelt `module:name`, and is not one that Scheme's library defines."""
    cdef Symbol* symbol = symbol_of(name)
    cdef int64_t index
    if symbol.twin == NULL or standard_value(symbol.twin.global_id) == UNBOUND:
        for index in range(symbol.length):
            if symbol.name[index] == c':':
                return True
    return False
