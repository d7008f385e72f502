"""What bytes and bytearray need beyond their compiled parts. The rare and the long is in `_binary`."""


def _make_bytes(source, encoding, errors, name):
    if encoding is _absent and errors is _absent:
        data = b"" if source is _absent else _bytes_of(source)
        if data is not None and (name == "bytearray" or not isinstance(source, bytes) or type(source) is bytes):
            return data
    import _binary

    return _binary.convert(source, encoding, errors, name)


def _assign_bytes(array, where, items):
    import _binary

    bytearray.__setitem__(array, where, _binary.assigned(items))


def _hex(self, /, sep=_absent, bytes_per_sep=1):
    if sep is _absent:
        return _hexadecimal(self)
    import _binary

    return _binary.separated(_hexadecimal(self), sep, _index(bytes_per_sep))


def _fromhex(cls, string, /):
    import _binary

    return cls(_binary.from_hexadecimal(string))


def _byte_table(frm, to, /):
    import _binary

    return _binary.table(frm, to)


@_extend
class bytes:
    expandtabs = _expand_tabs
    hex = _hex
    fromhex = classmethod(_fromhex)
    maketrans = staticmethod(_byte_table)

    @staticmethod
    def _construct(source=_absent, encoding=_absent, errors=_absent):
        return _make_bytes(source, encoding, errors, "bytes")

    def __new__(cls, /, *args, **kwargs):
        return _wrap(cls, _bytes_of(bytes(*args, **kwargs)))

    def __getnewargs__(self):
        return (_bytes_of(self),)

    def __rmod__(self, value, /):
        return bytes.__mod__(value, self) if isinstance(value, bytes) else NotImplemented


@_extend
class bytearray:
    __hash__ = None
    expandtabs = _expand_tabs
    hex = _hex
    fromhex = classmethod(_fromhex)
    maketrans = staticmethod(_byte_table)

    @staticmethod
    def _construct(source=_absent, encoding=_absent, errors=_absent):
        return _new_bytearray(_make_bytes(source, encoding, errors, "bytearray"))

    def __new__(cls, /, *args, **kwargs):
        return _wrap(cls, _new_bytearray(b""))

    def __init__(self, /, source=_absent, encoding=_absent, errors=_absent):
        bytearray.clear(self)
        bytearray.__iadd__(self, _make_bytes(source, encoding, errors, "bytearray"))

    def __mod__(self, value, /):
        return _new_bytearray(bytes.__mod__(_bytes_of(self), value))

    def __imul__(self, value, /):
        repeated = bytearray.__mul__(self, value)
        if repeated is NotImplemented:
            return repeated
        bytearray.__setitem__(self, slice(None), repeated)
        return self

    def clear(self):
        bytearray.__delitem__(self, slice(None))

    def copy(self):
        return _new_bytearray(self)

    def extend(self, iterable_of_ints, /):
        data = _bytes_of(iterable_of_ints)
        if data is None:
            import _binary

            data = _binary.from_items(iterable_of_ints, "can't extend bytearray with {}", "byte")
        bytearray.__iadd__(self, data)

    def insert(self, index, item, /):
        index = _index(index)
        bytearray.__setitem__(self, slice(index, index), [item])

    def pop(self, index=-1, /):
        index, size = _index(index), bytearray.__len__(self)
        if not -size <= index < size:
            raise IndexError("pop index out of range" if size else "pop from empty bytearray")
        item = bytearray.__getitem__(self, index)
        bytearray.__delitem__(self, index)
        return item

    def remove(self, value, /):
        index = bytearray.find(self, _index(value))
        if index < 0:
            raise ValueError("value not found in bytearray")
        bytearray.__delitem__(self, index)

    def reverse(self):
        bytearray.__setitem__(self, slice(None), _bytes_of(self)[::-1])
