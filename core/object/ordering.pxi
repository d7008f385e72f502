# The outcomes of a comparison, and the order of plain words.

# The result of a comparison. A NaN gives none of them.
cdef enum:
    LESS = 1
    SAME = 2
    MORE = 4


cdef inline int order_of(int64_t left, int64_t right) noexcept nogil:
    return LESS if left < right else SAME if left == right else MORE

cdef int by_number(const void* left, const void* right) noexcept nogil:
    return order_of((<Value*>left)[0], (<Value*>right)[0]) - SAME
