# The names by which snapshots know the objects of Python's library. A name is a path from a global, such as `enum:Flag`,
# `builtins:list.append` or `builtins:type.__mro__.fget`.
#
# Only the module that made an object names it, so a name does not depend on what else has been loaded. Of several paths,
# it takes the one with the fewest detours, and then the shortest: a detour is a step by position, or to a class or a
# function by a name other than its own. Modules are named when a snapshot is next saved or loaded.

cdef dict unnamed_modules = {}      # the environment of each that has loaded since then
cdef dict shared_objects = {}       # by every name that leads to one, as bytes, which the maps of `named_modules` point into
cdef set needed_modules = set()


cdef list named_items(Value table):
    """Returns the entries of a frozen dict whose keys are texts."""
    cdef Value* entry = items(slots(table)[DICT_ENTRIES])
    cdef list found = []
    for _ in range(integer_of(slots(table)[DICT_USED])):
        if is_text(entry[DICT_KEY]):
            found.append((host_text(entry[DICT_KEY]), entry[DICT_VALUE]))
        entry += DICT_ENTRY_WORDS
    return found

cdef list attributes_in(Value table):
    return [(f".{name}", value) for name, value in named_items(table)] + [("/dict", table)] if has_kind(table, DICT) else []

cdef list steps_from(Value value):
    """Returns what a frozen object holds, each with the step of a path that leads there."""
    cdef Value* cell = cells(value)
    cdef Value* values
    cdef int64_t index
    if has_kind(value, CLASS):
        return attributes_in(cell[CLASS_DICT]) + [("/bases", cell[CLASS_BASES]), ("/class", cell[CLASS_META])]
    if has_kind(value, INSTANCE):
        values = items(slots(cell[INSTANCE_CLASS])[CLASS_LAYOUT])
        return attributes_in(cell[INSTANCE_EXTRA]) + [("/class", cell[INSTANCE_CLASS])] + [
            (f".{host_text(values[index])}" if is_text(values[index]) else "/value", cell[INSTANCE_FIELDS + index])
            for index in range(min(length_of(slots(cell[INSTANCE_CLASS])[CLASS_LAYOUT]), size_of(cell) - INSTANCE_FIELDS))]
    if is_function(value):
        values = slots(function_of(value))
        return attributes_in(values[FUNCTION_DICT]) + [
            ("/defaults", values[FUNCTION_DEFAULTS]), ("/keywords", values[FUNCTION_KEYWORD_DEFAULTS])] + [
            (f"/{index - CLOSURE_SLOTS}", slots(cell[index])[CONTENT] if has_kind(cell[index], BOX) else cell[index])
            for index in range(CLOSURE_SLOTS + 1, size_of(cell))]
    if has_kind(value, METHOD):
        return [(".__func__", cell[METHOD_FUNCTION]), (".__self__", cell[METHOD_SELF])]
    if has_kind(value, DICT):
        return [(f"[{name}]", item) for name, item in named_items(value)]
    if has_kind(value, TUPLE) or has_kind(value, LIST):
        values = items(value if has_kind(value, TUPLE) else cell[ARRAY_STORE])
        return [(f"/{index}", values[index]) for index in range(integer_of(cell[LENGTH]))]
    return []

cdef bint is_detour(str step, Value value) except -1:
    if step.startswith("/"):
        return True
    if has_kind(value, CLASS):
        return step[1:] != host_text(slots(value)[CLASS_NAME])
    if is_function(value):
        return step[1:] != host_text(signature_of(value)[SIGNATURE_NAME])
    return is_native(value) and step[1:] != host_text(native_of(value).name)

cdef bint is_plain_data(Value value) noexcept:
    """Says whether a copy would do. Such a value is named only where the library gives it a name of its own."""
    return is_number(value) or kind_of(value) in (TEXT, ROPE, BYTES, TUPLE, FROZEN_SET, RANGE)

cdef bint is_made_by(str module, Segment segment, Value value) noexcept:
    if is_native(value):
        return module == "builtins"
    while segment is not None and not segment.cells <= cells(value) < segment.cells + segment.words:
        segment = segment.parent
    return segment is not None

cdef int name_objects(Machine* vm, str module, Environment made, WordMap* names) except -1:
    heapq = import_between_forks("heapq")
    cdef list paths = []
    cdef set seen = set()
    cdef Value value
    for (symbol, _), value in definitions_of(made).items():
        name = name_to_python(symbol)
        if name.startswith(f"{module}:") and is_pointer(value):
            heapq.heappush(paths, (is_detour(name[len(module):], value), 0, name, value, not name.endswith("__")))
    while paths:
        detours, depth, name, value, is_own_name = heapq.heappop(paths)
        spelling = name.encode("utf-8", "surrogatepass")
        if is_own_name or not is_plain_data(value):
            spelling, meant = shared_objects.setdefault(spelling, (spelling, value))
            if meant == value and is_made_by(module, made.segment, value) and not map_get(names, value):
                map_put(vm, names, value, <Value><char*><bytes>spelling)
        if value not in seen and is_made_by(module, made.segment, value):
            seen.add(value)
            for step, part in steps_from(value):
                if is_pointer(part):
                    is_named_member = has_kind(value, CLASS) and step.startswith(".") and not step.endswith("__")
                    heapq.heappush(paths, (detours + is_detour(step, part), depth + 1, name + step, part, is_named_member))
    return 0

cdef int name_modules(Machine* vm) except -1:
    """Names the objects of each module that has loaded. Two threads may both do one, and then give the same names."""
    cdef NamedModule* named
    for module, made in list(unnamed_modules.items()):
        named = <NamedModule*>calloc(1, sizeof(NamedModule))
        if named == NULL:
            raise MemoryError
        name_objects(vm, module, made, &named.names)
        named.earlier = named_modules
        publish_word(<int64_t*>&named_modules, <int64_t>named)
        unnamed_modules.pop(module, None)
    return 0


cdef int need_module(Machine* vm, str module) except -1:
    """Loads a module that a snapshot mentions, if the library has it, and readies the machine for its code."""
    if module not in needed_modules and python_library().load("builtins") and python_library().load(module):
        name_modules(vm)
        needed_modules.add(module)
    if vm.globals_capacity < global_count:
        grow_global_cache(vm)
    if vm.dispatch_count != opcodes_in_use:
        update_dispatch(vm)
    return 0

cdef Value shared_object(Machine* vm, bytes name) except -1:
    text = name.decode("utf-8", "replace")
    need_module(vm, text.partition(":")[0])
    if name not in shared_objects:
        raise face.SnapshotError(f"the snapshot needs a name that this version's library lacks: {text[:200]}")
    return shared_objects[name][1]
