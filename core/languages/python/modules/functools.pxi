# A hit in the cache of `functools.lru_cache`.

cdef Value recall_result(Machine* vm, Value* args, int64_t _) noexcept nogil:
    """
    Gives the result that is kept for a tuple of arguments, or ABSENT if there is none or guest code must search. If there
    is a `maxsize`, its entry becomes the last.
    """
    cdef Value results = expect_kind(vm, args[0], DICT), key = expect_kind(vm, args[1], TUPLE), bits
    if length_of(key) == 1 and (is_exact_integer(items(key)[0]) or is_str(items(key)[0])):
        key = items(key)[0]
    cdef int64_t entry = find_simple(vm, results, key) if is_fixnum(key) else find_key(vm, results, key)
    if entry < 0:
        return ABSENT
    cdef Value result = entry_part(vm, results, entry, DICT_VALUE)
    if args[2] != NONE and entry != dict_used(vm, results) - 1:
        bits, key = entry_part(vm, results, entry, DICT_HASH), entry_part(vm, results, entry, DICT_KEY)
        remove_entry(vm, results, entry)
        add_entry(vm, results, bits, key, result)
        vm.fuel -= 4
    return result


cdef void install_functools(Machine* vm) noexcept nogil:
    module_native(vm, False, "_functools_recall(results, arguments, maxsize, /)", recall_result, 0)
