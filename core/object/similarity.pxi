# Python values that are equal to those that resemble them, such as embedded text.

cdef class SimilarValue:
    """
    A subclass defines `__eq__`, and `_indexed(index, row)`, which returns a new index and leaves the old one as it was;
    `_search(index)`, which gives at least the rows that are equal to it; and `_to_bytes()`, for snapshots.
    """

    cdef public int64_t _words      # what holding one is taken to cost
    cdef uint64_t hash              # of its bytes, or 0 until that is first needed


cdef PyTypeObject* similar_type = <PyTypeObject*>SimilarValue

cdef inline bint is_similar_value(Value value) noexcept nogil:
    return is_host(value) and PyType_IsSubtype(host_of(value).ob_type, similar_type)
