# Python values that are equal to those that resemble them, such as embedded text.

cdef class SimilarValue:
    """
    A subclass defines `__eq__`, and `_indexed(index, row)`, which returns a new index and leaves the old one as it was;
    `_search(index)`, which gives at least the rows that are equal to it; and `_to_bytes()`, for snapshots.
    To be ranked, it defines `similarity(other)`, and `_nearest(index, count, eligible)`, which takes a byte for each row
    and gives eligible rows that include the `count` nearest, and a score that the rest are below.
    """

    cdef public int64_t _words      # what holding one is taken to cost
    cdef public int64_t _row_cost   # the fuel for a search to pass over one row
    cdef uint64_t hash              # of its bytes, or 0 until that is first needed


cdef PyTypeObject* similar_type = <PyTypeObject*>SimilarValue

cdef inline bint is_similar_value(Value value) noexcept nogil:
    return is_host(value) and PyType_IsSubtype(host_of(value).ob_type, similar_type)

cdef inline int64_t row_cost(Value similar) noexcept nogil:
    return (<SimilarValue>host_of(similar))._row_cost
