# A society's one lock. It is taken several times for every message, and is nearly always free.
#
# The GIL guards its fields, so a thread that finds it free makes no call to the system. Other threads wait at a *gate*,
# which the holder opens for one of them as it leaves. While the gate is open, that is the only way in.

cdef extern from "pythread.h":
    enum:
        PY_LOCK_ACQUIRED
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int is_interruptible) nogil
    void PyThread_free_lock(PyThread_type_lock lock)


@cython.final
cdef class SocietyLock:
    """A reentrant lock, which tells the society's observers their news whenever it becomes free."""

    cdef Audience audience
    cdef PyThread_type_lock gate
    cdef unsigned long holder
    cdef int depth, waiters
    cdef bint is_open

    def __cinit__(self, Audience audience not None):
        self.audience, self.gate = audience, PyThread_allocate_lock()
        if self.gate == NULL:
            raise MemoryError
        PyThread_acquire_lock(self.gate, WAIT_LOCK)

    def __dealloc__(self):
        if self.gate != NULL:
            PyThread_free_lock(self.gate)

    cpdef bint is_owned(self) noexcept:
        """Whether the calling thread holds it."""
        return self.depth != 0 and self.holder == <unsigned long>PyThread_get_thread_ident()

    cdef inline int acquire(self) except -1:
        if not self.is_owned():
            if unlikely(self.depth != 0 or self.is_open):
                self.wait_at_gate()
            self.holder = PyThread_get_thread_ident()
        self.depth += 1
        return 0

    cdef int wait_at_gate(self) except -1:
        """A signal's handler may run meanwhile, and may raise or take the lock itself."""
        cdef int status
        self.waiters += 1
        try:
            while True:
                with nogil:
                    status = PyThread_acquire_lock_timed(self.gate, -1, True)
                if status == PY_LOCK_ACQUIRED:
                    self.is_open = False
                    return 0
                PyErr_CheckSignals()
        finally:
            self.waiters -= 1

    cdef inline int release(self) except -1:
        if unlikely(not self.is_owned()):
            raise RuntimeError("this thread does not hold the society's lock")
        self.depth -= 1
        if self.depth == 0:
            if unlikely(self.waiters != 0):
                self.is_open = True
                PyThread_release_lock(self.gate)
            if self.audience.pending:
                self.audience.tell(self.audience.take_pending())
        return 0

    def __enter__(self):
        self.acquire()

    def __exit__(self, kind, error, traceback):
        self.release()
