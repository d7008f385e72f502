# Text on its way to a file. It waits in the host's own object, so it is written even if the turn fails.

cdef enum:
    SPOOL_LENGTH = 2048


cdef class Spool:
    cdef Char text[SPOOL_LENGTH]
    cdef int64_t count

    def take(self):
        """What has been added since the last call."""
        cdef int64_t count = self.count
        self.count = 0
        return text_to_python(self.text, count)


cdef PyTypeObject* spool_type = <PyTypeObject*>Spool

cdef bint add_to_spool(Machine* vm, Value spool, const Char* codes, int64_t length) noexcept nogil:
    """False if it is no spool, or has no room."""
    if not is_host(spool) or not PyType_IsSubtype(host_of(spool).ob_type, spool_type):
        return False
    cdef int64_t start = (<Spool>host_of(spool)).count
    if start + length > SPOOL_LENGTH:
        return False
    charge(vm, length >> 3)
    memcpy((<Spool>host_of(spool)).text + start, codes, length * sizeof(Char))
    (<Spool>host_of(spool)).count = start + length
    return True
