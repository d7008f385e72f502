# Fast attributes and constructors for the small objects that the agent layer makes and reads at every message.
#
# Cython shows a field to Python through a getter. CPython reads a member, which is what `__slots__` makes, in one
# instruction and several times faster. Likewise a dataclass's `__init__` costs several times what filling its slots does.

cdef enum:
    MOST_SLOTS = 16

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

cdef extern from "Python.h":
    ctypedef object (*vectorcallfunc)(PyObject* function, PyObject* const* arguments, size_t flags, PyObject* keywords)
    ctypedef struct CalledType "PyTypeObject":
        vectorcallfunc tp_vectorcall
    ctypedef struct PyMemberDescrObject:
        PyMemberDef* d_member
    Py_ssize_t PyVectorcall_NARGS(size_t flags)
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t items)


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


@cython.final
@cython.internal
cdef class SlotLayout:
    """Where the arguments of a dataclass go in its instances, and the defaults of the last of them."""

    cdef Py_ssize_t count, required
    cdef Py_ssize_t offsets[MOST_SLOTS]
    cdef tuple defaults

cdef dict slot_layouts = {}         # by class


cdef object fill_slots(PyObject* kind, PyObject* const* arguments, size_t flags, PyObject* keywords):
    """Makes an instance. A call with keywords, or with a wrong number of arguments, is left to its `__init__`."""
    cdef SlotLayout layout = <SlotLayout>slot_layouts[<object>kind]
    cdef Py_ssize_t index, given = PyVectorcall_NARGS(flags)
    if unlikely(keywords != NULL or not layout.required <= given <= layout.count):
        names = () if keywords == NULL else <tuple>keywords
        values = [<object>arguments[index] for index in range(given + len(names))]
        return type.__call__(<object>kind, *values[:given], **dict(zip(names, values[given:])))
    made = PyType_GenericAlloc(<PyTypeObject*>kind, 0)
    for index in range(layout.count):
        value = <object>arguments[index] if index < given else layout.defaults[index - layout.required]
        Py_INCREF(value)
        (<PyObject**>(<char*><void*>made + layout.offsets[index]))[0] = <PyObject*>value
    return made


def compiled_init(kind):
    """Decorates a dataclass that has slots and only plain fields, which is then made faster and is otherwise the same."""
    cdef SlotLayout layout = SlotLayout()
    names, fields = kind.__match_args__, kind.__dataclass_fields__.values()
    if (len(names) != len(fields) or len(names) > MOST_SLOTS or hasattr(kind, "__post_init__")
            or any([callable(field.default_factory) for field in fields])):
        raise TypeError(f"{kind.__name__} needs its own __init__")
    layout.defaults = kind.__init__.__defaults__ or ()
    layout.count, layout.required = len(names), len(names) - len(layout.defaults)
    for index, name in enumerate(names):
        member = getattr(kind, name, None)
        if type(member) is not import_module("types").MemberDescriptorType:
            raise TypeError(f"{kind.__name__} has no slot for {name}")
        layout.offsets[index] = (<PyMemberDescrObject*><void*>member).d_member.offset
    slot_layouts[kind] = layout
    (<CalledType*><void*>kind).tp_vectorcall = fill_slots       # which no subclass inherits
    return kind
