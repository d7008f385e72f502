"""The Unicode database, in the version that the host has."""

__all__ = [
    "bidirectional",
    "category",
    "combining",
    "decimal",
    "decomposition",
    "digit",
    "east_asian_width",
    "is_normalized",
    "lookup",
    "mirrored",
    "name",
    "normalize",
    "numeric",
    "unidata_version",
]
_BUILT_IN_FUNCTIONS = __all__

unidata_version = _unicode_version()


def _property(which, character, default=_absent, argument="argument"):
    if not isinstance(character, str) or str.__len__(character) != 1:
        raise TypeError(f"{which}() {argument} must be a unicode character, not {type(character).__name__}")
    found = _character_property(which, str.__str__(character))
    if type(found) is not tuple:
        return found
    if default is _absent:
        raise ValueError(found[0])
    return default


def bidirectional(chr, /):
    return _property("bidirectional", chr)


def category(chr, /):
    return _property("category", chr)


def combining(chr, /):
    return _property("combining", chr)


def decomposition(chr, /):
    return _property("decomposition", chr)


def east_asian_width(chr, /):
    return _property("east_asian_width", chr)


def mirrored(chr, /):
    return _property("mirrored", chr)


def decimal(chr, default=_absent, /):
    return _property("decimal", chr, default, "argument 1")


def digit(chr, default=_absent, /):
    return _property("digit", chr, default, "argument 1")


def name(chr, default=_absent, /):
    return _property("name", chr, default, "argument 1")


def numeric(chr, default=_absent, /):
    return _property("numeric", chr, default, "argument 1")


def lookup(name, /):
    """Returns the character that has the name."""
    if not isinstance(name, str):
        raise TypeError(f"lookup() argument must be str, not {type(name).__name__}")
    found = _character_by_name(str.__str__(name))
    if type(found) is tuple:
        raise KeyError(found[0])
    return found


def normalize(form, unistr, /):
    """Returns the text in the normal form NFC, NFD, NFKC or NFKD."""
    for number, text in (1, form), (2, unistr):
        if not isinstance(text, str):
            raise TypeError(f"normalize() argument {number} must be str, not {type(text).__name__}")
    found = _normalization(str.__str__(form), str.__str__(unistr))
    if type(found) is tuple:
        raise ValueError("invalid normalization form")
    return found


def is_normalized(form, unistr, /):
    return normalize(form, unistr) == unistr
