# Fast attributes for the compiled types that the agent layer reads at every message.
#
# Cython shows a field to Python through a getter. CPython reads a member, which is what `__slots__` makes, in one
# instruction and several times faster.

cdef extern from "structmember.h":
    ctypedef struct PyMemberDef:
        const char* name
        int type
        Py_ssize_t offset
        int flags
    enum:
        T_OBJECT_EX
        READONLY
    object PyDescr_NewMember(PyTypeObject* kind, PyMemberDef* member)
    void PyType_Modified(PyTypeObject* kind)
    int PyDict_SetItem(PyObject* mapping, object key, object value) except -1


cdef int turn_into_members(kind, str names, int flags) except -1:
    """Each name is that of a `cdef public object` field. Cython does not give its offset, so a marker is looked for."""
    cdef PyMemberDef* member
    cdef Py_ssize_t index
    sample = kind.__new__(kind)
    for name in names.split():
        marker, index, encoded = object(), 0, name.encode()
        setattr(sample, name, marker)
        while (<PyObject**><void*>sample)[index] != <PyObject*>marker:
            index += 1
        setattr(sample, name, None)
        member = <PyMemberDef*>calloc(1, sizeof(PyMemberDef))
        if member == NULL:
            raise MemoryError
        Py_INCREF(encoded)      # the type lasts as long as the process
        member.name, member.type, member.offset, member.flags = encoded, T_OBJECT_EX, index * sizeof(PyObject*), flags
        PyDict_SetItem((<PyTypeObject*>kind).tp_dict, name, PyDescr_NewMember(<PyTypeObject*>kind, member))
    PyType_Modified(<PyTypeObject*>kind)
    return 0
