# Python's scopes, and what a name means in each.
#
# A scope's names are collected from its own statements before it is lowered. A function's are variables of core forms, made
# as they are first met. Such a variable stays in its register unless it is both assigned again and captured. Reading one
# checks that it has a value, unless every way to that place has assigned it.

cdef enum NamespaceKind:
    MODULE_SCOPE
    FUNCTION_SCOPE
    CLASS_SCOPE
    COMPREHENSION_SCOPE

# What a scope knows of a name: a leaf of its trie.
cdef enum:
    LOCAL_FLAGS = 2
    LOCAL_VARIABLE = 3          # FALSE until it is first met
    LOCAL_NAME = 4

cdef enum:
    IS_ASSIGNED_HERE = 1
    IS_GLOBAL = 2
    IS_NONLOCAL = 4
    IS_DELETED = 8
    IS_CAPTURED = 16
    IS_REASSIGNED = 32
    IS_CERTAIN = 64             # to have a value, at the place that is being lowered
    IS_ASSIGNED_INSIDE = 128    # an expression

cdef struct Namespace:
    NamespaceKind kind
    Namespace* outer
    Namespace* owner            # the scope whose frame runs this one's code
    Value names
    ListBuilder ordered         # the same leaves, in the order of the text
    ListBuilder undeclared      # variables that must be bound before the present statement
    Value prefix                # of the qualified names of what it defines, or FALSE
    Value private_to            # the name of the innermost class, for mangling, or FALSE
    Value mapping               # the variable that holds a class's namespace or the locals of `exec`, or FALSE
    Value cell                  # a class's `__class__` variable, or FALSE until it is needed
    Value assigned_names        # a list of the attributes that a class's methods assign
    Value receiver              # the name of a function's first parameter, or FALSE
    Value generator             # the variable that holds the running generator, or FALSE
    int flags                   # YIELDS and IS_ASYNC
    bint is_annotation          # of type parameters, a bound or a type alias: it sees the names of a class around it

# A loop, a `finally` or an `except*` that the place being lowered is inside.
cdef struct Enclosing:
    Enclosing* outer
    Value after                 # a loop's label for `break`; for a `finally`, the variable of its try; else FALSE
    Value again                 # a loop's label for `continue`; FALSE for a `finally`
    Value result                # a `finally`'s variable for the value being returned
    int used                    # a bit for each kind of jump that has left through it

# One text that is being lowered.
cdef enum:
    MOST_OUTSIDE_NAMES = 32     # that a unit notes
    MOST_RESERVED = 3           # of those, since each costs every instance a word

cdef struct Unit:
    Machine* vm
    Value origin
    Value module                # the name of a module of the library, or FALSE
    Value globals               # the variable that holds the globals of `exec`, or FALSE for the environment's own
    Namespace* scope
    Namespace* top
    Enclosing* enclosing
    Value certain               # the leaves that are IS_CERTAIN, latest first
    Value loops                 # each test that could advance straight into a variable, with its body
    Value captures              # each name of the pattern being lowered, with the variable that holds its value meanwhile
    Value classes               # the form that finishes each class
    Value outside_names         # the attributes that it assigns to anything but a method's own instance
    bint may_await              # at the top level
    bint is_unreachable
    bint keeps_annotations      # as text: `from __future__ import annotations`


cdef Value refuse_syntax(Unit* unit, const char* message, Value name) noexcept nogil:
    return python_syntax_error(unit.vm, unit.origin, unit.vm.form_position, message, name)

cdef void open_scope(Unit* unit, Namespace* scope, NamespaceKind kind, bint has_frame) noexcept nogil:
    cdef Namespace* outer = unit.scope
    scope[0] = Namespace(kind, outer, scope, NIL, start_list(), start_list(),
                         FALSE if outer == NULL else outer.prefix, FALSE if outer == NULL else outer.private_to,
                         FALSE, FALSE, FALSE, FALSE, FALSE, 0, False)
    if not has_frame:
        scope.owner = outer.owner
    unit.scope = scope

cdef Value mangled(Unit* unit, Value name) noexcept nogil:
    """Returns the symbol that a name stands for, which inside a class differs if it starts with two underscores."""
    cdef Symbol* symbol = symbol_of(name)
    cdef int64_t start = 0, last = symbol.length - 1
    if (unit.scope.private_to == FALSE or last < 2 or symbol.name[0] != c'_' or symbol.name[1] != c'_'
            or symbol.name[last] == symbol.name[last - 1] == c'_'):
        return name
    cdef Symbol* owner = symbol_of(unit.scope.private_to)
    charge(unit.vm, owner.length >> 2)
    while start < owner.length and owner.name[start] == c'_':
        start += 1
    if start == owner.length:
        return name
    unit.vm.text.count = 0
    put_char(unit.vm, c'_')
    put_chars(unit.vm, owner.name + start, owner.length - start)
    put_chars(unit.vm, symbol.name, symbol.length)
    return intern(unit.vm, unit.vm.text.data, unit.vm.text.count)

cdef inline bint is_spelt(Value name, const char* spelling) noexcept nogil:
    return is_symbol(name) and spells(symbol_of(name).name, symbol_of(name).length, spelling)


cdef inline Value local_in(Namespace* scope, Value name) noexcept nogil:
    return trie_find(scope.names, name >> 4)

cdef inline bint local_is(Value local, int flags) noexcept nogil:
    return local != NIL and slots(local)[LOCAL_FLAGS] & fixnum(flags) != 0

cdef Value note_name(Unit* unit, Namespace* scope, Value name, int flags) noexcept nogil:
    name = mangled(unit, name)
    cdef Value local = local_in(scope, name)
    cdef Value* cell
    if local == NIL:
        cell = new_object(unit.vm, NOTE, LOCAL_NAME)
        cell[KEY], cell[LOCAL_FLAGS], cell[LOCAL_VARIABLE], cell[LOCAL_NAME] = fixnum(name >> 4), 0, FALSE, name
        local = object_at(cell)
        scope.names = trie_put(unit.vm, scope.names, local)
        add_item(unit.vm, &scope.ordered, local)
    slots(local)[LOCAL_FLAGS] |= fixnum(flags)
    return local

cdef void collect_target(Unit* unit, Value node, int flags) noexcept nogil:
    cdef Syntax kind = syntax_of(node)
    cdef Value rest = fields_of(node)[0]
    if kind == NAME_NODE:
        note_name(unit, unit.scope, rest, flags)
    elif kind == STARRED_NODE:
        collect_target(unit, rest, flags)
    while kind in (TUPLE_NODE, LIST_NODE) and rest != NIL:
        collect_target(unit, car(unit.vm, rest), flags)
        rest = cdr(unit.vm, rest)

cdef void collect_declaration(Unit* unit, Value node, int flag) noexcept nogil:
    cdef Value local, rest = fields_of(node)[0]
    unit.vm.form_position = node_position(node)
    if flag == IS_NONLOCAL and unit.scope.kind == MODULE_SCOPE:
        refuse_syntax(unit, "nonlocal declaration not allowed at module level", FALSE)
    while rest != NIL:
        local = local_in(unit.scope, mangled(unit, car(unit.vm, rest)))
        if local_is(local, (IS_GLOBAL | IS_NONLOCAL) ^ flag):
            refuse_syntax(unit, "name '%s' is nonlocal and global", car(unit.vm, rest))
        if local != NIL and slots(local)[LOCAL_VARIABLE] != FALSE:
            refuse_syntax(unit, "name '%s' is parameter and global" if flag == IS_GLOBAL
                          else "name '%s' is parameter and nonlocal", car(unit.vm, rest))
        if local_is(local, IS_ASSIGNED_HERE) and not local_is(local, flag):
            refuse_syntax(unit, "name '%s' is assigned to before global declaration" if flag == IS_GLOBAL
                          else "name '%s' is assigned to before nonlocal declaration", car(unit.vm, rest))
        note_name(unit, unit.scope, car(unit.vm, rest), flag)
        rest = cdr(unit.vm, rest)

cdef Value first_part(Machine* vm, Value dotted) noexcept nogil:
    cdef int64_t length = 0
    while length < symbol_of(dotted).length and symbol_of(dotted).name[length] != c'.':
        length += 1
    return intern(vm, symbol_of(dotted).name, length)

cdef int64_t collect_own_names(Unit* unit, Value node, bint is_nested) noexcept nogil:
    """Notes what the node itself binds. Returns a bit for each field that is not part of the scope."""
    cdef Syntax kind = syntax_of(node)
    cdef Value* fields = fields_of(node)
    cdef Value name = FALSE, rest = NIL
    cdef int flags = IS_ASSIGNED_HERE | (IS_DELETED if kind in (DELETE_NODE, HANDLER_NODE) else 0)
    if is_nested:       # only for what an inner function may delete from this one
        rest = fields[0] if kind == NONLOCAL_NODE else NIL
        while rest != NIL:
            note_name(unit, unit.scope, car(unit.vm, rest), IS_DELETED)
            rest = cdr(unit.vm, rest)
        return 0 if kind <= CONTINUE_NODE or kind in (HANDLER_NODE, CASE_NODE) else -1
    if kind in (ASSIGN_NODE, DELETE_NODE):
        rest = fields[0]
    elif kind in (AUGMENTED_NODE, FOR_NODE, NAMED_NODE) or kind == ANNOTATED_NODE and not fields[2] == fields[3] == FALSE:
        collect_target(unit, fields[0], flags | (IS_ASSIGNED_INSIDE if kind == NAMED_NODE else 0))
    elif kind == WITH_ITEM_NODE and fields[1] != FALSE:
        collect_target(unit, fields[1], flags)
    elif kind in (FUNCTION_NODE, CLASS_NODE, STAR_PATTERN, TYPE_ALIAS_NODE):
        name = fields[0] if not is_object(fields[0]) else fields_of(fields[0])[0]
    elif kind in (HANDLER_NODE, AS_PATTERN, MAPPING_PATTERN):
        name = fields[2 if kind == MAPPING_PATTERN else 1]
    elif kind == ALIAS_NODE and not is_spelt(fields[0], "*"):
        name = first_part(unit.vm, fields[0]) if fields[1] == FALSE else fields[1]
    elif kind in (GLOBAL_NODE, NONLOCAL_NODE):
        collect_declaration(unit, node, IS_GLOBAL if kind == GLOBAL_NODE else IS_NONLOCAL)
    if name != FALSE:
        note_name(unit, unit.scope, name, flags)
    while rest != NIL:
        collect_target(unit, car(unit.vm, rest), flags)
        rest = cdr(unit.vm, rest)
    if kind in (YIELD_NODE, YIELD_FROM_NODE):
        unit.scope.flags |= YIELDS
    if kind in (FUNCTION_NODE, CLASS_NODE) and unit.scope.kind == FUNCTION_SCOPE:
        collect_names(unit, fields[2 if kind == FUNCTION_NODE else 3], True)
    return 4 if kind == FUNCTION_NODE else 8 if kind == CLASS_NODE else 2 if kind == LAMBDA_NODE else 0

cdef void collect_names(Unit* unit, Value tree, bint is_nested) noexcept nogil:
    """Notes the names that a node, or a list of them, binds in the present scope."""
    cdef int64_t index, skipped
    cdef Value last
    descend(unit.vm)
    while is_pair(tree) or has_kind(tree, VECTOR):      # the last part is taken by this loop, for long chains of `elif`
        if is_pair(tree):
            last, tree = car(unit.vm, tree), cdr(unit.vm, tree)
        else:
            last, skipped = NIL, collect_own_names(unit, tree, is_nested)
            for index in range(length_of(tree) - NODE_FIELDS):
                if is_pointer(fields_of(tree)[index]) and not skipped >> index & 1:
                    if last != NIL:
                        collect_names(unit, last, is_nested)
                    last = fields_of(tree)[index]
            tree = NIL
        charge(unit.vm, 2)
        if tree == NIL:
            tree = last
        else:
            collect_names(unit, last, is_nested)
    unit.vm.depth -= 1


cdef inline Value new_variable(Unit* unit, int flags) noexcept nogil:
    return make_variable(unit.vm, FALSE, flags)

cdef void mark_local(Value local, int flags) noexcept nogil:
    slots(local)[LOCAL_FLAGS] |= fixnum(flags)
    if local_is(local, IS_REASSIGNED):
        slots(slots(local)[LOCAL_VARIABLE])[VARIABLE_FLAGS] = fixnum(ASSIGNED if local_is(local, IS_CAPTURED) else MUTABLE)

cdef inline Value declare_local(Unit* unit, Value local) noexcept nogil:
    """Makes the variable of a name, which the caller binds."""
    slots(local)[LOCAL_VARIABLE] = make_variable(unit.vm, FALSE, 0)
    return slots(local)[LOCAL_VARIABLE]

cdef Namespace* class_of_annotation(Unit* unit, Value name) noexcept nogil:
    """Returns the class whose body assigns a name that the present annotation scope reads, or NULL."""
    cdef Namespace* scope = unit.scope
    while scope.is_annotation and local_in(scope, name) == NIL:
        scope = scope.outer
    if scope == unit.scope or scope.kind != CLASS_SCOPE or local_is(local_in(scope, name), IS_GLOBAL | IS_NONLOCAL):
        return NULL
    return scope if local_is(local_in(scope, name), IS_ASSIGNED_HERE) else NULL

cdef Value find_local(Unit* unit, Value name, Namespace** found) noexcept nogil:
    """
    Returns the leaf of a name that is a variable, or NIL for any other, and sets `found` to the scope that has the name.
    """
    cdef Namespace* scope = unit.scope
    cdef Value local = local_in(scope, name)
    while scope.kind != MODULE_SCOPE and not local_is(local, IS_GLOBAL):
        if local_is(local, IS_ASSIGNED_HERE) and not local_is(local, IS_NONLOCAL):
            break
        scope = scope.outer
        while scope.kind == CLASS_SCOPE:
            scope = scope.outer
        local = local_in(scope, name)
        charge(unit.vm, 1)
    found[0] = NULL if local_is(local, IS_GLOBAL) or scope.kind == MODULE_SCOPE and unit.scope.owner != scope else scope
    if scope.kind in (MODULE_SCOPE, CLASS_SCOPE) or local_is(local, IS_GLOBAL):
        return NIL
    if slots(local)[LOCAL_VARIABLE] == FALSE:
        add_binding(unit.vm, &scope.undeclared, declare_local(unit, local), ABSENT)
    mark_local(local, IS_CAPTURED if scope.owner != unit.scope.owner else 0)
    return local


cdef void make_certain(Unit* unit, Value local) noexcept nogil:
    if not local_is(local, IS_CERTAIN | IS_DELETED):
        slots(local)[LOCAL_FLAGS] |= fixnum(IS_CERTAIN)
        unit.certain = cons(unit.vm, local, unit.certain)

cdef Value forget_certainty(Unit* unit, Value before) noexcept nogil:
    """Goes back to an earlier `unit.certain`, and returns a list of the leaves that have become certain since."""
    cdef Value forgotten = NIL
    while unit.certain != before:
        forgotten = cons(unit.vm, car(unit.vm, unit.certain), forgotten)
        slots(car(unit.vm, forgotten))[LOCAL_FLAGS] &= ~fixnum(IS_CERTAIN)
        unit.certain = cdr(unit.vm, unit.certain)
        charge(unit.vm, 1)
    unit.is_unreachable = False
    return forgotten

cdef void join_branches(Unit* unit, Value before, Value first, bint first_leaves) noexcept nogil:
    """After the second of two branches, keeps what both have made certain. `first` is from `forget_certainty`."""
    cdef bint second_leaves = unit.is_unreachable
    cdef Value both = NIL
    if first_leaves:
        return
    while first != NIL:
        if second_leaves or local_is(car(unit.vm, first), IS_CERTAIN):
            both = cons(unit.vm, car(unit.vm, first), both)
        first = cdr(unit.vm, first)
    forget_certainty(unit, before)
    while both != NIL:
        make_certain(unit, car(unit.vm, both))
        both = cdr(unit.vm, both)
