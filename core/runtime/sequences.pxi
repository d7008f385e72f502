# Measuring lists, and turning one kind of sequence into another.

cdef enum:
    IMPROPER = -1
    CIRCULAR = -2


cdef int64_t list_length(Machine* vm, Value rest) noexcept nogil:
    """Returns the length of a proper list, and otherwise IMPROPER or CIRCULAR."""
    cdef int64_t count = 0
    cdef Value landmark = rest
    while is_pair(rest):
        rest = cdr(vm, rest)
        count += 1
        if rest == landmark:
            break
        if count & (count - 1) == 0:
            landmark = rest
    charge(vm, count >> 1)
    return count if rest == NIL else CIRCULAR if is_pair(rest) else IMPROPER

cdef inline Value cadr(Machine* vm, Value pair) noexcept nogil:
    return car(vm, cdr(vm, pair))

cdef inline Value cddr(Machine* vm, Value pair) noexcept nogil:
    return cdr(vm, cdr(vm, pair))

cdef inline Value follow_path(Machine* vm, Value value, int path) noexcept nogil:
    """Returns the part that a path leads to, or UNBOUND. Its bits, from the lowest up to a leading 1, choose cdr or car."""
    while is_pair(value):
        value, path = load(vm, pair_cells(value), CAR + (path & 1)), path >> 1
        if path == 1:
            return value
    return UNBOUND

cdef Value find_pair(Machine* vm, Value key, Value pairs) noexcept nogil:
    """Returns the first pair with that key in an association list, or FALSE. Unlike `assq`, it raises no error."""
    while is_pair(pairs) and is_pair(car(vm, pairs)):
        if car(vm, car(vm, pairs)) == key:
            return car(vm, pairs)
        pairs = cdr(vm, pairs)
        charge(vm, 1)
    return FALSE

cdef inline Value library_entry(Machine* vm, Value name, Value key) noexcept nogil:
    """Returns the value for the key in the library's hash table of that name, or UNBOUND if there is none."""
    cdef Value table = library_value(vm, name)
    return table_get(vm, table, key) if has_kind(table, TABLE) else UNBOUND

cdef Value long_from_list(Machine* vm, Kind kind, Value rest) noexcept nogil:
    """Makes a vector, or another long object of values, from a proper list."""
    cdef Value made = make_long(vm, kind, list_length(vm, rest))
    cdef int64_t index
    for index in range(length_of(made)):
        items(made)[index], rest = car(vm, rest), cdr(vm, rest)
    return made

cdef Value vector_to_list(Machine* vm, Value vector) noexcept nogil:
    cdef Value rest = NIL
    cdef int64_t index
    charge(vm, length_of(vector))
    for index in range(length_of(vector) - 1, -1, -1):
        rest = cons(vm, item_at(vm, vector, index), rest)
    return rest
