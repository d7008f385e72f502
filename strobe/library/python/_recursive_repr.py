"""Printing a container that may hold itself."""

_printing = ()


def guarded_repr(value, describe, placeholder="..."):
    """Returns `describe(value)`, or `placeholder` if this is called from within that."""
    global _printing
    outer = _printing
    for other in outer:
        if other is value:
            return placeholder
    _printing = (*outer, value)
    try:
        return describe(value)
    finally:
        _printing = outer
