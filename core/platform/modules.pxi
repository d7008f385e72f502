# Python's modules, for the core to use without making start-up wait for them.

cdef dict modules = __import__("sys").modules


cdef object import_module(str name):
    """Returns the top-level module, importing it at its first use."""
    return modules.get(name) or __import__(name)
