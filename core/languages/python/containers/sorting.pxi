# A stable merge sort, for keys that need no guest code to compare.
#
# Each key gets a *rank*: a word that orders it as far as a word can, made from the key or from a tuple's first item. Only
# keys of equal rank are looked at again, so the sort seldom leaves its own array.

cdef enum:
    INSERTION_RUN = 8

cdef enum Ranking:
    RANK_INTEGERS = 1
    RANK_FLOATS = 2
    RANK_TEXTS = 4
    RANK_OTHERS = 8

cdef struct Ranked:
    int64_t rank
    int64_t index

cdef struct Sorter:
    Value* keys                 # NULL if equal ranks mean equal keys
    Ranked* spare
    bint failed                 # two keys need guest code, or one is a NaN


cdef inline Value leading_part(Value key) noexcept nogil:
    return items(key)[0] if has_kind(key, TUPLE) and length_of(key) else key

cdef inline int ranking_of(Value part) noexcept nogil:
    if is_fixnum(part):
        return RANK_INTEGERS
    return RANK_TEXTS if is_text(part) else RANK_FLOATS if is_float(part) and not isnan(float_of(part)) else RANK_OTHERS

cdef inline int64_t rank_of_float(double number) noexcept nogil:
    cdef int64_t bits
    number += 0.0               # so that there is one zero
    memcpy(&bits, &number, sizeof(bits))
    return bits ^ <int64_t>(<uint64_t>(bits >> 63) >> 1)

cdef inline int64_t rank_of_text(Value text) noexcept nogil:
    cdef uint64_t bits = 0
    cdef int index
    for index in range(min(text_length(text), 8)):
        bits |= <uint64_t>min(char_at(text, index), 255) << 56 - 8 * index
        if char_at(text, index) >= 255:
            break
    return bits ^ 1ULL << 63

cdef inline int64_t rank_of_part(Value part, int rankings) noexcept nogil:
    if rankings == RANK_INTEGERS:
        return part
    if rankings < RANK_TEXTS:
        return rank_of_float(<double>integer_of(part) if is_fixnum(part) else float_of(part))
    return rank_of_text(part) if rankings == RANK_TEXTS else 0

cdef bint key_precedes(Machine* vm, Sorter* sorter, int64_t left, int64_t right) noexcept nogil:
    cdef int order = SAME if sorter.failed else quick_order(vm, sorter.keys[left], sorter.keys[right])
    vm.fuel -= 2
    sorter.failed |= order <= 0
    return order == LESS

cdef inline bint ranked_before(Machine* vm, Sorter* sorter, Ranked* left, Ranked* right) noexcept nogil:
    if unlikely(sorter.keys != NULL and left.rank == right.rank):
        return key_precedes(vm, sorter, left.index, right.index)
    return left.rank < right.rank

cdef void sort_ranked(Machine* vm, Sorter* sorter, Ranked* run, int64_t count) noexcept nogil:
    cdef int64_t index, at, half = count >> 1
    cdef Ranked moving
    if count <= INSERTION_RUN:
        charge(vm, 3 * count)
        for index in range(1, count):
            moving, at = run[index], index
            while at and ranked_before(vm, sorter, &moving, run + at - 1):
                run[at] = run[at - 1]
                at -= 1
            run[at] = moving
        return
    sort_ranked(vm, sorter, run, half)
    sort_ranked(vm, sorter, run + half, count - half)
    if sorter.failed or not ranked_before(vm, sorter, run + half, run + half - 1):
        return
    charge(vm, count)
    cdef Ranked* left = <Ranked*>memcpy(sorter.spare, run, half * sizeof(Ranked))
    cdef Ranked* left_end = left + half
    cdef Ranked* right = run + half
    cdef Ranked* right_end = run + count
    cdef int64_t takes_right
    while left < left_end and right < right_end:
        takes_right = ranked_before(vm, sorter, right, left)
        run[0] = (right if takes_right else left)[0]
        run, right, left = run + 1, right + takes_right, left + 1 - takes_right
    memcpy(run, left, (left_end - left) * sizeof(Ranked))

cdef Value sorted_by(Machine* vm, Value values, Value keys, bint descending) noexcept nogil:
    """Returns a new list of the values in the order of as many keys, or ABSENT if guest code must compare those."""
    cdef int64_t index, source, tuples = 0, count = sequence_size(vm, values)
    cdef Value made = copy_sequence(vm, LIST, keys), holder = item_holder(vm, values)
    cdef Value* plain = fresh_items(made)
    cdef Ranked* order = <Ranked*>items(make_long(vm, BYTEVECTOR, (count + (count >> 1)) * sizeof(Ranked)))
    cdef int rankings = 0
    for index in range(count):
        if has_kind(plain[index], INSTANCE):
            plain[index] = ordered_value(vm, plain[index])
        tuples += has_kind(plain[index], TUPLE)
        rankings |= ranking_of(leading_part(plain[index]))
    rankings |= RANK_OTHERS * (0 < tuples < count)
    # Equal keys keep their order in a descending sort too, so that reverses the items before and after.
    for index in range(count):
        source = count - 1 - index if descending else index
        order[index] = Ranked(rank_of_part(leading_part(plain[source]), rankings), source)
    cdef Sorter sorter = Sorter(plain, order + count, False)
    if not tuples and (rankings == RANK_INTEGERS or rankings == RANK_FLOATS):
        sorter.keys = NULL
    sort_ranked(vm, &sorter, order, count)
    if sorter.failed:
        return ABSENT
    for index in range(count):
        plain[count - 1 - index if descending else index] = item_at(vm, holder, order[index].index)
    return made


cdef inline Value sort_direction(Value* args, int64_t count) noexcept nogil:
    return FALSE if given(args, count, 2) == ABSENT else args[2]

cdef Value hand_over_sort(Machine* vm, const char* name, Value source, Value* args, int64_t count) noexcept nogil:
    cdef Value call[3]
    call[0], call[1], call[2] = source, args[1] if is_given(args, count, 1) else NONE, sort_direction(args, count)
    return hand_over(vm, name, call, 3)

cdef Value sorted_without_key(Machine* vm, Value values, Value* args, int64_t count) noexcept nogil:
    cdef Value descending = sort_direction(args, count)
    if is_given(args, count, 1) or descending != TRUE and descending != FALSE:
        return ABSENT
    return sorted_by(vm, values, values, descending == TRUE)

cdef Value py_sorted(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value values = take_items(vm, args[0])
    if values == ABSENT:
        return hand_over_sort(vm, "_sorted", args[0], args, count)
    cdef Value made = sorted_without_key(vm, values, args, count)
    return hand_over_sort(vm, "_sorted", values, args, count) if made == ABSENT else made

cdef Value py_list_sort(Machine* vm, Value* args, int64_t count) noexcept nogil:
    cdef Value array = receiver_of(vm, args), made = sorted_without_key(vm, array, args, count)
    if made == ABSENT:
        return hand_over_sort(vm, "_sort_in_place", array, args, count)
    adopt_items(vm, array, made)
    return NONE

cdef Value py_sorted_by(Machine* vm, Value* args, int64_t _) noexcept nogil:
    if array_size(vm, expect_kind(vm, args[0], LIST)) != array_size(vm, expect_kind(vm, args[1], LIST)):
        return ABSENT
    return sorted_by(vm, args[0], args[1], args[2] == TRUE)

cdef void install_sorting(Machine* vm) noexcept nogil:
    native_function(vm, "sorted(iterable, /, *, key=, reverse=)", py_sorted, 0)
    native_method(vm, LIST_CLASS, "sort(*, key=, reverse=)", py_list_sort, 0)
    native_function(vm, "_sorted_by(values, keys, descending, /)", py_sorted_by, 0)
