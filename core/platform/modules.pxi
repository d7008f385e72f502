# Python's modules, for the core to use without making start-up wait for them.

cdef dict modules = __import__("sys").modules
cdef dict imported_in_full = {}
# Held while a module loads for Python's guests, be it the host's or theirs. `os.fork` waits for it.
loading_lock = __import__("_thread").RLock()


cdef object import_module(str name):
    """Returns the top-level module, importing it at its first use or waiting for the thread that is doing so."""
    return __import__(name)

cdef object import_between_forks(str name):
    """Returns the module, importing it at its first use. A child would wait for ever for an import that was under way."""
    if name not in imported_in_full:
        with loading_lock:
            __import__(name)
            imported_in_full[name] = modules[name]
    return imported_in_full[name]
