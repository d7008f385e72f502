"""Sets of characters, `Template` and `Formatter`."""

import _formatting

__all__ = [
    "Formatter",
    "Template",
    "ascii_letters",
    "ascii_lowercase",
    "ascii_uppercase",
    "capwords",
    "digits",
    "hexdigits",
    "octdigits",
    "printable",
    "punctuation",
    "whitespace",
]

ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = "0123456789abcdefABCDEF"
octdigits = "01234567"
punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
whitespace = " \t\n\r\v\f"
printable = digits + ascii_letters + punctuation + whitespace


def capwords(s, sep=None):
    """Capitalizes each word, and joins them again with `sep` or a space."""
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])


class _Pattern:
    """Compiles a template's `pattern` when it is asked for, so that importing `string` does not load `re`."""

    def __init__(self, source=None):
        self.source = source

    def __get__(self, instance, owner):
        import re

        source = self.source
        if source is None:
            braced = owner.braceidpattern or owner.idpattern
            source = (
                f"{re.escape(owner.delimiter)}(?:(?P<escaped>{re.escape(owner.delimiter)})|(?P<named>{owner.idpattern})"
                f"|\\{{(?P<braced>{braced})\\}}|(?P<invalid>))"
            )
        return re.compile(source, owner.flags | re.VERBOSE)


def _placeholder_name(match):
    """Returns the name in a placeholder, or None for one that is escaped or invalid."""
    name = match["named"] or match["braced"]
    if name is None and match["escaped"] is None and match["invalid"] is None:
        raise ValueError("Unrecognized named group in pattern", match.re)
    return name


class Template:
    """A text with placeholders such as `$name` and `${name}`."""

    delimiter = "$"
    idpattern = "(?a:[_a-z][_a-z0-9]*)"
    braceidpattern = None
    flags = 2  # re.IGNORECASE
    pattern = _Pattern()

    def __init_subclass__(cls):
        super().__init_subclass__()
        cls.pattern = _Pattern(cls.__dict__.get("pattern"))

    def __init__(self, template):
        self.template = template

    def _fill(self, mapping, keywords, is_strict):
        def replacement(match):
            name = _placeholder_name(match)
            if name is not None:
                try:
                    return str(keywords[name] if mapping is _absent or name in keywords else mapping[name])
                except KeyError:
                    if is_strict:
                        raise
            elif match["escaped"] is not None:
                return self.delimiter
            elif is_strict:
                lines = self.template[: match.start("invalid")].splitlines(True) or [" "]
                raise ValueError(f"Invalid placeholder in string: line {len(lines)}, col {len(lines[-1])}")
            return match[0]

        return self.pattern.sub(replacement, self.template)

    def substitute(self, mapping=_absent, /, **kws):
        """Fills the placeholders, and raises for one that is missing or invalid."""
        return self._fill(mapping, kws, True)

    def safe_substitute(self, mapping=_absent, /, **kws):
        """Fills the placeholders that it can, and leaves the others."""
        return self._fill(mapping, kws, False)

    def is_valid(self):
        matches = self.pattern.finditer(self.template)
        return all(_placeholder_name(match) is not None or match["invalid"] is None for match in matches)

    def get_identifiers(self):
        names = [_placeholder_name(match) for match in self.pattern.finditer(self.template)]
        return [name for name in dict.fromkeys(names) if name is not None]


class Formatter:
    """Does what `str.format` does, in steps that a subclass can replace."""

    def format(self, format_string, /, *args, **kwargs):
        return self.vformat(format_string, args, kwargs)

    def vformat(self, format_string, args, kwargs):
        used = set()
        filled, _ = self._fill(format_string, args, kwargs, used, 0, 0)
        self.check_unused_args(used, args, kwargs)
        return filled

    def _fill(self, template, args, kwargs, used, automatic, depth):
        """`automatic` counts the fields with no name, and is -1 after one with a number. It is returned too."""
        if depth > 2:
            raise ValueError("Max string recursion exceeded")
        parts = []
        for literal, name, spec, conversion in self.parse(template):
            parts.append(literal or "")
            if name is None:
                continue
            if automatic < 0 if name == "" else name.isdigit() and automatic > 0:
                raise ValueError("cannot switch from manual field specification to automatic field numbering")
            if name == "":
                name, automatic = str(automatic), automatic + 1
            elif name.isdigit():
                automatic = -1
            value, key = self.get_field(name, args, kwargs)
            used.add(key)
            value = self.convert_field(value, conversion)
            spec, automatic = self._fill(spec, args, kwargs, used, automatic, depth + 1)
            parts.append(self.format_field(value, spec))
        return "".join(parts), automatic

    def parse(self, format_string):
        return _formatting.parse_template(format_string)

    def get_field(self, field_name, args, kwargs):
        key, path = _formatting.split_field_name(field_name)
        return _formatting.follow_path(self.get_value(key, args, kwargs), path), key

    def get_value(self, key, args, kwargs):
        return args[key] if isinstance(key, int) else kwargs[key]

    def check_unused_args(self, used_args, args, kwargs):
        """Accepts any arguments. A subclass can refuse those that were not used."""

    def format_field(self, value, format_spec):
        return format(value, format_spec)

    def convert_field(self, value, conversion):
        return _formatting.convert_field(value, conversion)
