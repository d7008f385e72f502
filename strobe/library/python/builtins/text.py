"""What str and formatting need beyond their compiled parts. The rare and the long is in `_text` and `_formatting`."""


def ascii(obj, /):
    text = repr(obj)
    return text if text.isascii() else text.encode("ascii", "backslashreplace").decode()


def _format_object(value, spec):
    text = _call_special(_lookup(type(value), "__format__"), value, spec)
    if not isinstance(text, str):
        raise TypeError(f"__format__ must return a str, not {type(text).__name__}")
    return text


def _format_with_keywords(template, /, *args, **keywords):
    return _fill_template(template, args, keywords)


def _fill_fields(template, args, keywords=_absent):
    import _formatting

    return _formatting.fill_fields(template, args, {} if keywords is _absent else keywords)


def _finish_interpolation(template, values, stop):
    import _formatting

    return _formatting.finish_interpolation(template, values, stop)


def _split_lines(text, keepends):
    return text.splitlines(bool(keepends))


def _translate(text, table):
    import _text

    return _text.translate(text, table)


def _expand_tabs(self, /, tabsize=8):
    import _text

    return _text.expand_tabs(self, _index(tabsize))


@_extend
class str:
    expandtabs = _expand_tabs

    def __new__(cls, /, *args, **kwargs):
        return _wrap(cls, str.__str__(str(*args, **kwargs)))

    def __getnewargs__(self):
        return (str.__str__(self),)

    def __rmod__(self, value, /):
        return str.__mod__(value, self) if isinstance(value, str) else NotImplemented

    def format_map(self, mapping, /):
        return _fill_template(self, None, mapping)

    @staticmethod
    def maketrans(x, y=_absent, z="", /):
        import _text

        return _text.table_from_dict(x) if y is _absent else _text.table_from_texts(x, y, z)
