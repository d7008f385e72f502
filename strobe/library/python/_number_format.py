"""Format specifications, for the numbers that are classes of the library: complex, Decimal and Fraction."""

__all__ = ["Specification"]


class Specification:
    """The fields of a specification, each "" or None if it was left out. `kind` is all that follows the precision."""

    __slots__ = (
        "align",
        "alternate",
        "fill",
        "grouping",
        "has_odd_digits",
        "kind",
        "no_negative_zero",
        "precision",
        "sign",
        "width",
        "zeros",
    )

    def __init__(self, text):
        if not isinstance(text, str):
            raise TypeError(f"__format__() argument must be str, not {type(text).__name__}")
        self.fill, self.has_odd_digits = "", False
        if len(text) > 1 and text[1] in "<>=^":
            self.fill, text = text[0], text[1:]
        self.kind = text
        self.align, self.sign, self.no_negative_zero = self._mark("<>=^"), self._mark("+- "), self._mark("z")
        self.alternate, self.zeros, self.width = self._mark("#"), self._mark("0"), self._number(True) or 0
        self.grouping, self.precision = self._mark(",_"), None
        if self.kind[:1] == "." and self.kind[1:2].isdecimal():
            self._mark(".")
            self.precision = self._number()

    def _mark(self, marks):
        mark = self.kind[:1]
        if mark not in marks:
            return ""
        self.kind = self.kind[1:]
        return mark

    def _number(self, is_width=False):
        count = 0
        while self.kind[count : count + 1].isdecimal():
            count += 1
        digits, self.kind = self.kind[:count], self.kind[count:]
        if digits and int(digits) >> 63:
            raise ValueError("Too many decimal digits in format string")
        # Decimal refuses digits of other scripts, and a width that starts with a further zero.
        self.has_odd_digits |= not digits.isascii() or (digits[:1] == "0" and is_width)
        return int(digits) if digits else None

    def padded(self, sign, body):
        room, fill = max(self.width - len(sign) - len(body), 0), self.fill or " "
        if self.align == "=":
            return sign + fill * room + body
        before = 0 if self.align == "<" else room // 2 if self.align == "^" else room
        return fill * before + sign + body + fill * (room - before)

    def laid_out(self, negative, whole, rest):
        """Returns the text of a number from the digits before its point and all that follows them."""
        sign = "-" if negative else self.sign.strip("-")
        width = self.width - len(sign) - len(rest) if self.zeros and whole else 0
        if self.grouping and whole:
            whole = whole.zfill(width - (width - 1) // 4)
            first = (len(whole) - 1) % 3 + 1
            whole = self.grouping.join([whole[:first]] + [whole[at : at + 3] for at in range(first, len(whole), 3)])
        return self.padded(sign, whole.zfill(width) + rest)
