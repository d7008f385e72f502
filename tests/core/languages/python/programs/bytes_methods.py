"""bytes, bytearray and the codecs."""


def attempt(action, *args):
    try:
        return ascii(action(*args))
    except Exception as error:
        return f"{type(error).__name__}: {str(error)!a}"


class Packet:
    def __bytes__(self):
        return b"packet"


class Frame(bytearray):
    pass


class Tag(bytes):
    pass


PLAIN = "lower upper swapcase capitalize title strip split splitlines expandtabs hex isalnum isascii isspace istitle"
for kind in bytes, bytearray, Tag, Frame:
    for data in map(kind, [b"", b"ab Cd", b" \xe9a\x1c\x85\t\x0b\r\n", b'"\\']):
        print(data, [getattr(data, name)() for name in PLAIN.split()], list(data), data[::-1], data[1:3], data * 2)
        print(data + b"x", data + bytearray(1), data == b"ab Cd", data < bytearray(b"b"), 97 in data, b"b " in data)
        print(
            data.find(67), data.rfind(b"b"), data.count(b""), data.replace(b"a", bytearray(b"zz")), data.center(7, b"*")
        )
        print(
            data.partition(b" "), data.rsplit(b"b"), data.join([b"1", bytearray(b"2")]), data.startswith((b"x", b"a"))
        )
        print(data.translate(kind.maketrans(b"a", b"A"), b" "), data.translate(None, delete=b"b"), data.hex(":", 2))
    print(kind.fromhex("61 62ff"), kind(b"abc").hex(b"-", -2), attempt(kind.fromhex, "6x"))

for kind in bytes, bytearray:
    for args in (
        (),
        (2,),
        ([1, True],),
        (range(3),),
        ("é", "utf-8"),
        (Packet(),),
        ("a",),
        (-1,),
        ([256],),
        (["a"],),
        (1.5,),
    ):
        print(attempt(kind, *args))
    data = kind(b"abc")
    print(attempt(kind, b"a", "ascii"), attempt(data.index, b"z"), attempt(data.find, 256), attempt(data.split, "a"))
    print(attempt(data.__getitem__, 3), attempt(data.__getitem__, "a"), attempt(data.join, ["a"]), data == "abc")
print(attempt(hash, bytearray()), {b"a": 1}[Tag(b"a")], bytearray(b"'"), b"'")

array = bytearray(b"abcdef")
for change in (
    lambda: array.append(33),
    lambda: array.extend(range(48, 52)),
    lambda: array.extend(array),
    lambda: array.insert(-1, 0),
    lambda: array.pop(0),
    lambda: array.remove(33),
    lambda: array.__setitem__(-1, 255),
    lambda: array.__setitem__(slice(1, 3), [1, 2, 3]),
    lambda: array.__setitem__(slice(5, 2), array),
    lambda: array.__delitem__(slice(None, None, -3)),
    lambda: array.__delitem__(slice(4, None)),
    lambda: array.__setitem__(slice(None, None, 2), b"xy"),
    lambda: array.__setitem__(slice(None, None, 2), b"x"),
    lambda: array.__setitem__(slice(1), 5),
    lambda: array.__setitem__(9, 0),
    lambda: array.append(256),
    lambda: array.remove(7),
    lambda: array.__iadd__("a"),
    lambda: array.__imul__(2),
    array.reverse,
    array.copy,
    array.clear,
    array.pop,
):
    print(attempt(change), array)

CODECS = "utf-8 UTF8 ascii latin-1 ISO-8859-1 utf-16 utf_16_be utf-32-le utf-8-sig cp1252 nothing"
for codec in CODECS.split():
    for errors in "strict", "ignore", "replace", "backslashreplace", "surrogateescape":
        print([attempt(text.encode, codec, errors) for text in ("ab", "é", "a€😀", "\udc80")])
        print([attempt(data.decode, codec, errors) for data in (b"abcd", b"\xc3\xa9", b"a\xe2\x82", b"\x81\xff")])
for data in (
    b"\xc0\x80",
    b"\xe0\x80\x80",
    b"\xed\xa0\x80",
    b"\xf4\x90\x80\x80",
    b"\xf4\x8f\xbf\xbf",
    b"\x80",
    b"\xdf\xbf",
):
    print(attempt(data.decode))
print("é".encode("ascii", "xmlcharrefreplace"), "é".encode("ascii", "namereplace"), attempt("é".encode, "ascii", "x"))
try:
    b"a\xff".decode()
except UnicodeDecodeError as error:
    print(error.encoding, error.object, error.start, error.end, error.reason)
print(b"a,b".partition(bytearray(b",")), bytearray(b"a,b").rpartition(b","))
