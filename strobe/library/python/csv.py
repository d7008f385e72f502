"""Comma-separated values."""

__all__ = [
    "QUOTE_ALL", "QUOTE_MINIMAL", "QUOTE_NONE", "QUOTE_NONNUMERIC", "QUOTE_NOTNULL", "QUOTE_STRINGS", "Dialect",
    "DictReader", "DictWriter", "Error", "Sniffer", "excel", "excel_tab", "field_size_limit", "get_dialect",
    "list_dialects", "reader", "register_dialect", "unix_dialect", "unregister_dialect", "writer",
]  # fmt: skip

QUOTE_MINIMAL, QUOTE_ALL, QUOTE_NONNUMERIC, QUOTE_NONE, QUOTE_STRINGS, QUOTE_NOTNULL = range(6)

# In the order in which the natives take them.
_DEFAULTS = {
    "delimiter": ",", "quotechar": '"', "escapechar": None, "quoting": QUOTE_MINIMAL, "doublequote": True,
    "skipinitialspace": False, "strict": False, "lineterminator": "\r\n",
}  # fmt: skip
_IN_QUOTES = 4  # in the low four bits of a state of `_csv_read`
_UNSET = object()

_field_limit = 131072


class Error(Exception):
    __module__ = "_csv"


def _refuse(message):
    """The natives call this to raise what they have found."""
    raise Error(message)


def _setting(index):
    return property(lambda self: self._settings[index])


class _Checked:
    """A dialect whose settings have been checked, and cannot change."""

    __slots__ = ("_settings",)

    delimiter, quotechar, escapechar, quoting, doublequote, skipinitialspace, strict, lineterminator = map(
        _setting, range(len(_DEFAULTS))
    )

    def __init__(self, settings):
        for name in ("delimiter", "escapechar", "quotechar"):
            _check_character(name, settings[name], name != "delimiter")
        if not isinstance(settings["lineterminator"], str):
            raise TypeError('"lineterminator" must be a string')
        if type(settings["quoting"]) is not int:
            raise TypeError('"quoting" must be an integer')
        if not QUOTE_MINIMAL <= settings["quoting"] <= QUOTE_NOTNULL:
            raise TypeError('bad "quoting" value')
        if settings["quotechar"] is None and settings["quoting"] != QUOTE_NONE:
            raise TypeError("quotechar must be set if quoting enabled")
        for name in ("doublequote", "skipinitialspace", "strict"):
            settings[name] = bool(settings[name])
        self._settings = tuple([settings[name] for name in _DEFAULTS])


def _check_character(name, value, optional):
    if value is None and optional:
        return
    if not isinstance(value, str):
        raise TypeError(f'"{name}" must be string{" or None" * optional}, not {type(value).__name__}')
    if len(value) != 1:
        raise TypeError(f'"{name}" must be a 1-character string')


def _checked(dialect, changes):
    if isinstance(dialect, str):
        dialect = get_dialect(dialect)
    if type(dialect) is _Checked and not changes:
        return dialect
    for name in changes:
        if name not in _DEFAULTS:
            raise TypeError(f"{name!r} is an invalid keyword argument for this function")
    settings = {name: getattr(dialect, name, default) for name, default in _DEFAULTS.items()} | changes
    if settings["quotechar"] is None and "quoting" not in changes and not hasattr(dialect, "quoting"):
        settings["quoting"] = QUOTE_NONE
    return _Checked(settings)


class Dialect:
    """The base of classes whose attributes describe a format."""

    delimiter = quotechar = escapechar = doublequote = skipinitialspace = lineterminator = quoting = None

    def __init__(self):
        try:
            _checked(self, {})
        except TypeError as error:
            raise Error(str(error)) from None


class excel(Dialect):
    delimiter = ","
    quotechar = '"'
    doublequote = True
    skipinitialspace = False
    lineterminator = "\r\n"
    quoting = QUOTE_MINIMAL


class excel_tab(excel):
    delimiter = "\t"


class unix_dialect(excel):
    lineterminator = "\n"
    quoting = QUOTE_ALL


# It is replaced rather than changed, since the first one is shared by all conversations.
_dialects = {"excel": _checked(excel, {}), "excel-tab": _checked(excel_tab, {}), "unix": _checked(unix_dialect, {})}


def register_dialect(name, dialect=None, /, **fmtparams):
    global _dialects
    if not isinstance(name, str):
        raise TypeError("dialect name must be a string")
    _dialects = _dialects | {name: _checked(dialect, fmtparams)}


def unregister_dialect(name):
    global _dialects
    get_dialect(name)
    _dialects = {other: dialect for other, dialect in _dialects.items() if other != name}


def get_dialect(name):
    if name not in _dialects:
        raise Error("unknown dialect")
    return _dialects[name]


def list_dialects():
    return list(_dialects)


def field_size_limit(new_limit=_UNSET):
    """Returns the most characters that a reader allows in a field, and sets that if a limit is given."""
    global _field_limit
    old = _field_limit
    if new_limit is not _UNSET:
        if type(new_limit) is not int:
            raise TypeError("limit must be an integer")
        _field_limit = new_limit
    return old


class reader:
    """An iterator of the rows in an iterable of lines. Each row is a list of its fields."""

    __slots__ = ("_dialect", "_line_num", "_lines")

    def __init__(self, lines, /, dialect=None, **fmtparams):
        self._lines, self._dialect, self._line_num = iter(lines), _checked(dialect, fmtparams), 0

    @property
    def dialect(self):
        return self._dialect

    @property
    def line_num(self):
        return self._line_num

    def __iter__(self):
        return self

    def __next__(self):
        fields, parts, state, settings = [], [], 0, self._dialect._settings
        while True:
            line = next(self._lines, _UNSET)
            if line is _UNSET:
                if not parts and state & 15 != _IN_QUOTES:
                    raise StopIteration
                if self._dialect.strict:
                    raise Error("unexpected end of data")
                line = None
            elif isinstance(line, str):
                self._line_num += 1
            else:
                kind = type(line).__name__
                raise Error(f"iterator should return strings, not {kind} (the file should be opened in text mode)")
            state = _csv_read(line, state, fields, parts, settings, _field_limit)
            if not state:
                break
        if settings[3] == QUOTE_NONNUMERIC:
            return [float(field[0]) if type(field) is tuple else field for field in fields]
        return fields


def _is_number(value):
    return isinstance(value, complex) or any(
        hasattr(type(value), name) for name in ("__float__", "__int__", "__index__")
    )


def _must_quote(field, quoting):
    if quoting == QUOTE_NONNUMERIC:
        return type(field) is str or not _is_number(field)
    return isinstance(field, str) if quoting == QUOTE_STRINGS else quoting == QUOTE_ALL or field is not None


class writer:
    """Writes rows to anything that has a `write` method."""

    __slots__ = ("_dialect", "_write")

    def __init__(self, file, /, dialect=None, **fmtparams):
        self._write = getattr(file, "write", None)
        if not callable(self._write):
            raise TypeError('argument 1 must have a "write" method')
        self._dialect = _checked(dialect, fmtparams)

    @property
    def dialect(self):
        return self._dialect

    def writerow(self, row, /):
        """Writes a row, and returns what `write` does."""
        if type(row) is not list and type(row) is not tuple:
            try:
                fields = iter(row)
            except TypeError:
                raise Error(f"iterable expected, not {type(row).__name__}") from None
            row = list(fields)
        settings = self._dialect._settings
        texts = [field if isinstance(field, str) else "" if field is None else str(field) for field in row]
        quoting = settings[3]
        quoted = None if quoting in (QUOTE_MINIMAL, QUOTE_NONE) else [_must_quote(field, quoting) for field in row]
        return self._write(_csv_join(texts, quoted, settings))

    def writerows(self, rows, /):
        for row in rows:
            self.writerow(row)


def _reusable(names):
    return list(names) if names is not None and iter(names) is names else names


class DictReader:
    """An iterator of rows as dicts, whose keys are `fieldnames` or else the first row."""

    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, f, fieldnames=None, restkey=None, restval=None, dialect="excel", *args, **kwds):
        self._fieldnames, self.restkey, self.restval = _reusable(fieldnames), restkey, restval
        self.reader, self.dialect, self.line_num = reader(f, dialect, *args, **kwds), dialect, 0

    @property
    def fieldnames(self):
        if self._fieldnames is None:
            self._fieldnames = next(self.reader, None)
            self.line_num = self.reader.line_num
        return self._fieldnames

    @fieldnames.setter
    def fieldnames(self, names):
        self._fieldnames = names

    def __iter__(self):
        return self

    def __next__(self):
        names, rows = self.fieldnames, self.reader
        row = next(rows)
        while not row:
            row = next(rows)
        self.line_num = rows.line_num
        record = dict(zip(names, row))  # noqa: B905
        if len(row) > len(names):
            record[self.restkey] = row[len(names) :]
        elif len(row) < len(names):
            record.update(dict.fromkeys(names[len(row) :], self.restval))
        return record


class DictWriter:
    """Writes dicts as rows, in the order of `fieldnames`."""

    __class_getitem__ = classmethod(_GenericAlias)

    def __init__(self, f, fieldnames, restval="", extrasaction="raise", dialect="excel", *args, **kwds):
        self.fieldnames, self.restval, self.extrasaction = _reusable(fieldnames), restval, extrasaction.lower()
        if self.extrasaction not in ("raise", "ignore"):
            raise ValueError(f"extrasaction ({self.extrasaction}) must be 'raise' or 'ignore'")
        self.writer = writer(f, dialect, *args, **kwds)

    def writeheader(self):
        return self.writerow({name: name for name in self.fieldnames})

    def writerow(self, rowdict):
        if self.extrasaction == "raise":
            extra = [repr(name) for name in rowdict.keys() if name not in self.fieldnames]  # noqa: SIM118
            if extra:
                raise ValueError(f"dict contains fields not in fieldnames: {', '.join(extra)}")
        return self.writer.writerow([rowdict.get(name, self.restval) for name in self.fieldnames])

    def writerows(self, rowdicts):
        for rowdict in rowdicts:
            self.writerow(rowdict)


class Sniffer:
    """Guesses the format of a sample."""

    def __init__(self):
        self.preferred = [",", "\t", ";", " ", ":"]

    def sniff(self, sample, delimiters=None):
        """Returns a Dialect for the sample, whose delimiter is one of `delimiters` if they are given."""
        from _csv_sniffing import guess_format

        guessed = guess_format(sample, delimiters, self.preferred)
        if guessed is None:
            raise Error("Could not determine delimiter")
        return type("dialect", (Dialect,), {"lineterminator": "\r\n", "quoting": QUOTE_MINIMAL, **guessed})

    def has_header(self, sample):
        """Tells whether the first row of the sample differs from the others, as names would."""
        from _csv_sniffing import looks_like_header

        rows = reader(sample.splitlines(keepends=True), self.sniff(sample))
        return looks_like_header(next(rows), [row for _, row in zip(range(21), rows, strict=False)])
