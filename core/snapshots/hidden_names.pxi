# Hidden globals in a rebase. The expander numbers them as it goes, as in `(macro 3) count`, so the same name can mean
# different things in two bases, and in a conversation and its next base.
#
# Those that have no counterpart in the new base are numbered on from its last.

cdef const char* HIDDEN_PREFIX = "(macro "


cdef int64_t end_of_hidden_number(Value value, int64_t* number) noexcept nogil:
    """Returns where the rest of a hidden global's name starts, or 0 if the value is no such name."""
    cdef int64_t at = strlen(HIDDEN_PREFIX), first = at
    if not is_symbol(value) or symbol_of(value).length <= at or not spells(symbol_of(value).name, at, HIDDEN_PREFIX):
        return 0
    cdef Symbol* symbol = symbol_of(value)
    number[0] = 0
    while at < min(symbol.length - 1, first + 15) and c'0' <= symbol.name[at] <= c'9':
        number[0], at = 10 * number[0] + symbol.name[at] - c'0', at + 1
    return at if at > first and symbol.name[at] == c')' else 0

cdef inline bint is_hidden(Value value) noexcept nogil:
    cdef int64_t number
    return end_of_hidden_number(value, &number) != 0

cdef int64_t hidden_count_in(Machine* vm, Roots* roots) noexcept nogil:
    cdef Value binding = binding_in(roots, twin_of(vm, names.hidden_count))
    return integer_of(slots(binding)[BINDING_VALUE]) if binding != NIL and is_fixnum(slots(binding)[BINDING_VALUE]) else 0

cdef void write_hidden_name(Archive* archive, Value name) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef int64_t number, index, rest = end_of_hidden_number(name, &number)
    start_message(vm, FALSE, HIDDEN_PREFIX)
    put_integer(vm, number + hidden_count_in(vm, archive.next), 10)
    for index in range(rest, symbol_of(name).length):
        put_char(vm, symbol_of(name).name[index])
    write_text(archive, SAVED_SYMBOL, vm.text.data, vm.text.count)

cdef void write_hidden_count(Archive* archive) noexcept nogil:
    """Binds the expander's count, after any earlier entry for it, beyond every name that `write_hidden_name` gives."""
    cdef Machine* vm = archive.vm
    cdef Value name = twin_of(vm, names.hidden_count)
    cdef int64_t first, count = hidden_count_in(vm, &vm.roots)
    if count:
        first = start_root(archive, name)
        add_field(archive, name)
        add_field(archive, fixnum(count + hidden_count_in(vm, archive.next)))
        add_field(archive, 0)
        finish_root(archive, SAVED_BINDING, first)
