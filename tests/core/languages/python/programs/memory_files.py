import copy
import io
import sys


def attempt(action, *args, **kwargs):
    try:
        print(action(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


for file, text in [(io.StringIO(), str), (io.BytesIO(), str.encode)]:
    print(file.write(text("one\ntwo\n")), file.writelines([text("three\n"), text("four")]), file.tell(), file.read())
    print(file.seek(0), repr(file.readline()), repr(file.readline(2)), repr(file.read(2)), file.readlines())
    print(file.seek(2), file.write(text("XYZ")), file.seek(21), file.write(text("!")), repr(file.getvalue()))
    for hint in (1, 8, 9):
        print(file.seek(0), file.readlines(hint))
    print(file.truncate(9), file.seek(0, io.SEEK_END), file.seek(0), list(copy.copy(file)), file.tell())
    attempt(file.write, 1)
    attempt(file.seek, -1)
    attempt(file.seek, -1, io.SEEK_END)
    attempt(file.seek, 0, 3)
    attempt(file.read, "a")
    attempt(file.fileno)
    with file:
        print(file.readable(), file.isatty(), isinstance(file, io.IOBase), isinstance(file, io.TextIOBase))
    attempt(file.getvalue)
for newline in (None, "", "\n", "\r", "\r\n"):
    file = io.StringIO("a\nb\r\nc\rd", newline=newline)
    print(list(file), repr(file.newlines))
attempt(io.StringIO, b"")
attempt(io.StringIO, newline="x")
buffer = bytearray(3)
print(io.BytesIO(b"ab").readinto(buffer), buffer)

print(sys.maxsize, sys.float_info, sys.float_info.epsilon, sys.version_info >= (3, 11), sys.version_info.major)
print(sys.exc_info(), sys.intern("a"), sys.stdout.write("direct\n"), sys.maxunicode, sys.int_info.bits_per_digit)
for arguments in [(), (2,), ("why",)]:
    try:
        sys.exit(*arguments)
    except SystemExit as error:
        print(error.code, error.args, sys.exception() is error, sys.exc_info()[0])
attempt(sys.setrecursionlimit, 0)
