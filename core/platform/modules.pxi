# Python's modules, for the core to use without making start-up wait for them.

cdef dict modules = __import__("sys").modules


cdef object import_module(str name):
    """Returns the top-level module, importing it at its first use or waiting for the thread that is doing so."""
    return __import__(name)
