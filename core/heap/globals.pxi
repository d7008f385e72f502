# Global bindings and their history.
#
# An environment has a few layers, each a trie of bindings keyed by global id, above the standard
# library's flat table. A fork writes to the first layer that its parent left empty, so its first
# definitions cost one small branch however many it inherits. The machine reads through a flat cache,
# which is emptied after each turn and at each collection.

cdef enum:
    BINDING_NAME = 2
    BINDING_VALUE = 3           # then its turn, and then older values, each with its turn
    BINDING_TURN = 4
    HISTORY = 8

cdef Value* standard_values = NULL
cdef int64_t standard_count = 0
# For each of those, whether any environment has had a binding of its own. Most never do, and need no search.
cdef uint8_t* was_shadowed = NULL

# What an environment of Python has in place of those. It grows as modules load, while other threads read it, so one that
# has been outgrown is never freed.
cdef struct SharedGlobals:
    int64_t count
    Value values[1]

cdef SharedGlobals* python_globals = NULL


cdef inline void forget_global(CachedGlobal* cached) noexcept nogil:
    cached.value, cached.binding, cached.arity = UNBOUND, 0, NOT_CALLED

cdef void grow_global_cache(Machine* vm) noexcept nogil:
    cdef int64_t index, capacity = global_count + (global_count >> 1) + 1024
    cdef void* grown = realloc(vm.globals, capacity * sizeof(CachedGlobal))
    if grown == NULL:
        throw(vm, OUT_OF_MEMORY)
    vm.globals = <CachedGlobal*>grown
    for index in range(vm.globals_capacity, capacity):
        forget_global(vm.globals + index)
    vm.globals_capacity = capacity

cdef inline void forget_globals(Machine* vm) noexcept nogil:
    cdef int64_t index
    for index in range(vm.cached_ids.count):
        forget_global(vm.globals + vm.cached_ids.data[index])
    vm.cached_ids.count = 0

cdef inline void forget_attributes(Machine* vm) noexcept nogil:
    while vm.cached_lines.count:
        (<CachedAttribute*>pop(&vm.cached_lines)).owner = 0

cdef inline Value find_binding(Machine* vm, uint32_t identifier) noexcept nogil:
    cdef int layer = vm.layer
    cdef Value binding = NIL
    if identifier < standard_count and not was_shadowed[identifier]:
        return NIL
    while layer >= 0 and binding == NIL:
        binding = trie_find(vm.roots.layers[layer], identifier)
        layer -= 1
    return binding

cdef void put_binding(Machine* vm, Value binding) noexcept nogil:
    if integer_of(slots(binding)[KEY]) < standard_count:
        was_shadowed[integer_of(slots(binding)[KEY])] = True
    vm.roots.layers[vm.layer] = trie_put(vm, vm.roots.layers[vm.layer], binding)

cdef inline Value standard_value(uint32_t identifier) noexcept nogil:
    return standard_values[identifier] if identifier < standard_count else UNBOUND

cdef inline bint speaks_python(Roots* roots) noexcept nogil:
    return roots.redefined >> IN_PYTHON & 1

cdef inline Value python_value(uint32_t identifier) noexcept nogil:
    cdef SharedGlobals* table = python_globals
    return table.values[identifier] if table != NULL and identifier < table.count else UNBOUND

cdef inline Value library_default(Roots* roots, uint32_t identifier) noexcept nogil:
    """Returns the value that a global has in an environment that has not bound it, or UNBOUND."""
    return python_value(identifier) if speaks_python(roots) else standard_value(identifier)

cdef Value fetch_global(Machine* vm, uint32_t identifier) noexcept nogil:
    """Returns the global's value, which it caches, or UNBOUND if it has none."""
    cdef Value binding = find_binding(vm, identifier)
    cdef Value value = library_default(&vm.roots, identifier) if binding == NIL else slots(binding)[BINDING_VALUE]
    if unlikely(has_kind(value, ALIAS)):
        return imported_value(vm, value)
    if value != UNBOUND:
        push(vm, &vm.cached_ids, identifier)
        vm.globals[identifier].value = value
    return value

cdef Value imported_value(Machine* vm, Value link) noexcept nogil:
    """Returns the value of the library's variable that an imported name is linked to. It is never cached."""
    cdef uint32_t identifier = global_id(vm, bare_name(link))
    cdef Value binding = find_binding(vm, identifier)
    cdef Value value = library_default(&vm.roots, identifier) if binding == NIL else slots(binding)[BINDING_VALUE]
    vm.fuel -= 4
    return UNBOUND if has_kind(value, ALIAS) else value

cdef inline Value original_name(Machine* vm, Value name) noexcept nogil:
    cdef Value binding = find_binding(vm, symbol_of(name).global_id)
    if binding != NIL and has_kind(slots(binding)[BINDING_VALUE], ALIAS):
        return bare_name(slots(binding)[BINDING_VALUE])
    return name

cdef inline Value global_value(Machine* vm, Value name) noexcept nogil:
    cdef uint32_t identifier = global_id(vm, name)
    cdef Value value = vm.globals[identifier].value
    return fetch_global(vm, identifier) if value == UNBOUND else value

cdef Value library_value(Machine* vm, Value name) noexcept nogil:
    return global_value(vm, twin_of(vm, name))


cdef Value own_binding(Machine* vm, Value name, uint32_t identifier) noexcept nogil:
    """Returns a binding of the name that this turn may write in place."""
    cdef Value old = find_binding(vm, identifier)
    cdef Value standard[2]
    cdef Value* past = standard
    cdef Value* cell
    cdef int64_t words = 0
    if old != NIL and not has_flag(old, COMMITTED):
        return old
    if old != NIL:
        past, words = slots(old) + BINDING_VALUE, size_of(slots(old)) - BINDING_VALUE
        # A savepoint has frozen this turn's earlier write, which is no part of history.
        if slots(old)[BINDING_TURN] == fixnum(vm.roots.turn):
            past, words = past + 2, words - 2
    elif library_default(&vm.roots, identifier) != UNBOUND:
        standard[0], standard[1], words = library_default(&vm.roots, identifier), fixnum(0), 2
    # Nobody can ask for the library's past, which would keep finished continuations alive.
    words = 0 if symbol_of(name).is_twin else min(words, 2 * (HISTORY - 1))
    cell = new_object(vm, BINDING, BINDING_TURN + words)
    cell[KEY], cell[BINDING_NAME] = fixnum(identifier), name
    cell[BINDING_VALUE], cell[BINDING_TURN] = UNBOUND, fixnum(vm.roots.turn)
    memcpy(cell + BINDING_TURN + 1, past, words * sizeof(Value))
    put_binding(vm, object_at(cell))
    note_rebinding(vm, name)
    return object_at(cell)

cdef inline void set_global(Machine* vm, Value name, Value value) noexcept nogil:
    cdef uint32_t identifier = global_id(vm, name)
    cdef CachedGlobal* cached = vm.globals + identifier
    if unlikely(cached.binding == 0):
        push(vm, &vm.cached_ids, identifier)
        cached.binding = own_binding(vm, name, identifier)
    store_own(vm, slots(cached.binding), BINDING_VALUE, value)
    cached.value, cached.arity = UNBOUND if unlikely(has_kind(value, ALIAS)) else value, NOT_CALLED

cdef Value history_of(Machine* vm, Value name) noexcept nogil:
    """Returns the name's values as a list of (value turn), oldest first."""
    cdef uint32_t identifier = global_id(vm, name)
    cdef Value value, binding = find_binding(vm, identifier), past = NIL
    cdef int64_t slot
    if binding == NIL:
        value = library_default(&vm.roots, identifier)
        return NIL if value == UNBOUND else list1(vm, list2(vm, value, 0))
    for slot in range(BINDING_VALUE, size_of(slots(binding)), 2):
        value = imported_value(vm, slots(binding)[slot]) if has_kind(slots(binding)[slot], ALIAS) else slots(binding)[slot]
        if value != UNBOUND:
            past = cons(vm, list2(vm, value, slots(binding)[slot + 1]), past)
    return past


cdef int publish_standard_library(Machine* vm) except -1:
    """Turns what the library has defined into the standard table. Names that start with % stay private."""
    global standard_values, standard_count, was_shadowed, loading_library
    cdef int64_t index
    cdef Value name, value
    vm.work.count = 0
    push_leaves(vm, vm.roots.layers[0])
    for index in range(vm.work.count):
        global_id(vm, public_name(slots(vm.work.data[index])[BINDING_NAME]))
    standard_values = <Value*>resize(vm, NULL, global_count * sizeof(Value))
    was_shadowed = <uint8_t*>resize(vm, NULL, global_count)
    for index in range(global_count):
        standard_values[index], was_shadowed[index] = UNBOUND, False
    for index in range(vm.work.count):
        name, value = slots(vm.work.data[index])[BINDING_NAME], slots(vm.work.data[index])[BINDING_VALUE]
        standard_values[symbol_of(name).global_id] = value
        if symbol_of(name).name[0] != c'%':
            standard_values[symbol_of(public_name(name)).global_id] = value
    standard_count, loading_library = global_count, False
    return 0

cdef void share_python_global(Machine* vm, Value name, Value value) noexcept nogil:
    """Gives a global a value in every environment of Python. The caller holds the lock of Python's library."""
    global python_globals
    cdef int64_t index, identifier = global_id(vm, name), count = 2 * max(identifier, standard_count)
    cdef SharedGlobals* table = python_globals
    if table == NULL or identifier >= table.count:
        table = <SharedGlobals*>resize(vm, NULL, sizeof(SharedGlobals) + count * sizeof(Value))
        table.count = count
        for index in range(count):
            table.values[index] = python_value(index)
        # Scheme's library stays within reach of its own procedures.
        for index in range(1, standard_count if python_globals == NULL else 0):
            if is_symbol(global_name(index)) and symbol_of(global_name(index)).is_twin:
                table.values[index] = standard_values[index]
        publish_word(<int64_t*>&python_globals, <int64_t>table)
    symbol_of(name).immortal = True
    publish_word(table.values + identifier, value)
