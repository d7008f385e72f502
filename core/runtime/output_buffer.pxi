# Text on its way to a file. It waits in the host's own object, so it is written even if the turn fails.

cdef enum:
    OUTPUT_BUFFER_LENGTH = 2048


cdef class OutputBuffer:
    cdef Char text[OUTPUT_BUFFER_LENGTH]
    cdef int64_t count

    def take(self):
        """What has been added since the last call."""
        cdef int64_t count = self.count
        self.count = 0
        return text_to_python(self.text, count)


cdef PyTypeObject* output_buffer_type = <PyTypeObject*>OutputBuffer

cdef bint add_to_output(Machine* vm, Value buffer, const Char* codes, int64_t length) noexcept nogil:
    """Adds text to an output buffer. Returns False if the value is no such buffer, or has no room."""
    if not is_host(buffer) or not PyType_IsSubtype(host_of(buffer).ob_type, output_buffer_type):
        return False
    cdef int64_t start = (<OutputBuffer>host_of(buffer)).count
    if start + length > OUTPUT_BUFFER_LENGTH:
        return False
    charge(vm, length >> 3)
    memcpy((<OutputBuffer>host_of(buffer)).text + start, codes, length * sizeof(Char))
    (<OutputBuffer>host_of(buffer)).count = start + length
    return True
