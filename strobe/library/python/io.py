"""Files in memory."""

from abc import ABCMeta as _ABCMeta

__all__ = [
    "DEFAULT_BUFFER_SIZE", "SEEK_CUR", "SEEK_END", "SEEK_SET", "BufferedIOBase", "BytesIO", "IOBase", "RawIOBase",
    "StringIO", "TextIOBase", "UnsupportedOperation",
]  # fmt: skip

DEFAULT_BUFFER_SIZE = 8192
SEEK_SET, SEEK_CUR, SEEK_END = 0, 1, 2


class UnsupportedOperation(OSError, ValueError):
    pass


def _size(size):
    """Returns an argument that limits a read as an integer, which is negative for no limit."""
    if size is None:
        return -1
    if _lookup(type(size), "__index__") is None:
        raise TypeError(f"argument should be integer or None, not '{type(size).__name__}'")
    return _index(size)


def _end(start, size, length):
    """Returns where a read of `size` from `start` stops."""
    size = _size(size)
    return max(start, length if size < 0 else min(start + size, length))


def _bytes_like(data):
    if not isinstance(data, (bytes, bytearray)):
        raise TypeError(f"a bytes-like object is required, not '{type(data).__name__}'")
    return data


class IOBase(metaclass=_ABCMeta):  # noqa: B024
    """The base of all files. What a subclass does not define is derived from what it does, or is unsupported."""

    __closed = False

    @property
    def closed(self):
        return self.__closed

    def close(self):
        if not self.__closed:
            try:
                self.flush()
            finally:
                self.__closed = True

    def _check_open(self):
        if self.closed:
            raise ValueError("I/O operation on closed file.")

    def flush(self):
        self._check_open()

    def isatty(self):
        self._check_open()
        return False

    def readable(self):
        return False

    def writable(self):
        return False

    def seekable(self):
        return False

    def fileno(self):
        raise UnsupportedOperation("fileno")

    def seek(self, offset, whence=SEEK_SET, /):
        raise UnsupportedOperation("seek")

    def truncate(self, size=None, /):
        raise UnsupportedOperation("truncate")

    def tell(self):
        return self.seek(0, SEEK_CUR)

    def readline(self, size=-1, /):
        size, line = _size(size), bytearray()
        while len(line) != size and not line.endswith(b"\n") and (byte := self.read(1)):
            line += byte
        return bytes(line)

    def readlines(self, hint=-1, /):
        hint, lines, length = _size(hint), [], 0
        for line in self:
            lines.append(line)
            length += len(line)
            if 0 < hint < length:
                break
        return lines

    def writelines(self, lines, /):
        self._check_open()
        for line in lines:
            self.write(line)

    def __iter__(self):
        self._check_open()
        return self

    def __next__(self):
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def __enter__(self):
        self._check_open()
        return self

    def __exit__(self, *details):
        self.close()


class RawIOBase(IOBase):
    def read(self, size=-1, /):
        if size < 0:
            return self.readall()
        buffer = bytearray(size)
        length = self.readinto(buffer)
        return None if length is None else bytes(buffer[:length])

    def readall(self):
        data = bytearray()
        while chunk := self.read(DEFAULT_BUFFER_SIZE):
            data += chunk
        return bytes(data) if data else chunk


class _Layered(IOBase):
    """What buffered files and text files leave to their subclasses."""

    def detach(self):
        raise UnsupportedOperation("detach")

    def read(self, size=-1, /):
        raise UnsupportedOperation("read")

    def write(self, data, /):
        raise UnsupportedOperation("write")


class BufferedIOBase(_Layered):
    def read1(self, size=-1, /):
        raise UnsupportedOperation("read1")

    def readinto(self, buffer, /):
        if not isinstance(buffer, bytearray):
            raise TypeError(f"readinto() argument must be read-write bytes-like object, not {type(buffer).__name__}")
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    readinto1 = readinto


class TextIOBase(_Layered):
    encoding = errors = newlines = None

    def readline(self, size=-1, /):
        raise UnsupportedOperation("readline")


class _InMemory:
    def readable(self):
        self._check_open()
        return True

    writable = seekable = readable

    def tell(self):
        self._check_open()
        return self._position


class BytesIO(_InMemory, BufferedIOBase):
    """A binary file in memory."""

    __module__ = "_io"

    def __init__(self, initial_bytes=b""):
        self._data = bytearray(b"" if initial_bytes is None else _bytes_like(initial_bytes))
        self._position = 0

    def __getstate__(self):
        return {**self.__dict__, "_data": bytearray(self.getvalue())}

    def getvalue(self):
        self._check_open()
        return bytes(self._data)

    def __read_to(self, end):
        start, self._position = self._position, end
        return bytes(self._data[start:end])

    def read(self, size=-1, /):
        self._check_open()
        return self.__read_to(_end(self._position, size, len(self._data)))

    read1 = read

    def readline(self, size=-1, /):
        self._check_open()
        end = _end(self._position, size, len(self._data))
        return self.__read_to(self._data.find(b"\n", self._position, end) + 1 or end)

    def readlines(self, size=-1, /):
        # Unlike other files, this one stops when it reaches the hint, not when it passes it.
        size = _size(size)
        return super().readlines(size - 1) if size != 1 else [line for line in [self.readline()] if line]

    def write(self, b, /):
        self._check_open()
        data, start, length = self._data, self._position, len(_bytes_like(b))
        if length:
            if start > len(data):
                data.extend(bytes(start - len(data)))
            data[start : start + length] = b
            self._position = start + length
        return length

    def seek(self, pos, whence=SEEK_SET, /):
        pos, whence = _index(pos), _index(whence)
        self._check_open()
        if whence not in (SEEK_SET, SEEK_CUR, SEEK_END):
            raise ValueError(f"invalid whence ({whence}, should be 0, 1 or 2)")
        if whence == SEEK_SET and pos < 0:
            raise ValueError(f"negative seek value {pos}")
        self._position = max(pos + (0, self._position, len(self._data))[whence], 0)
        return self._position

    def truncate(self, size=None, /):
        self._check_open()
        size = self._position if size is None else _size(size)
        if size < 0:
            raise ValueError(f"negative size value {size}")
        del self._data[size:]
        return size


class StringIO(_InMemory, TextIOBase):
    """A text file in memory."""

    # The text is the strings of `_parts`, which a write at the end adds to and anything else joins.
    __module__ = "_io"
    line_buffering = False

    def __init__(self, initial_value="", newline="\n"):
        if newline is not None and not isinstance(newline, str):
            raise TypeError(f"newline must be str or None, not {type(newline).__name__}")
        if newline not in (None, "", "\n", "\r", "\r\n"):
            raise ValueError(f"illegal newline value: {newline!r}")
        if initial_value is not None and not isinstance(initial_value, str):
            raise TypeError(f"initial_value must be str or None, not {type(initial_value).__name__}")
        self._parts, self._length, self._position = [], 0, 0
        self._newline, self._endings = newline, ()
        StringIO.write(self, initial_value or "")
        self._position = 0

    def __getstate__(self):
        return {**self.__dict__, "_parts": [self.getvalue()]}

    def _check_open(self):
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def flush(self):
        return None

    @property
    def newlines(self):
        """The line endings written so far, if `newline` is None or empty: None, the only one, or a tuple."""
        return self._endings if len(self._endings) > 1 else self._endings[0] if self._endings else None

    def getvalue(self):
        self._check_open()
        if len(self._parts) != 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0]

    write = _io_write

    def read(self, size=-1, /):
        whole, start = StringIO.getvalue(self), self._position
        self._position = _end(start, size, self._length)
        return whole[start : self._position]

    def readline(self, size=-1, /):
        whole, start = StringIO.getvalue(self), self._position
        end = _end(start, size, self._length)
        ending = self._newline or "\n"
        found = whole.find(ending, start, end)
        if found >= 0:
            end = found + len(ending)
        if self._newline == "":
            found = whole.find("\r", start, end)
            if found >= 0 and not whole.startswith("\n", found + 1, end):
                end = found + 1
        self._position = end
        return whole[start:end]

    def seek(self, pos, whence=SEEK_SET, /):
        pos, whence = _index(pos), _index(whence)
        self._check_open()
        if whence not in (SEEK_SET, SEEK_CUR, SEEK_END):
            raise ValueError(f"Invalid whence ({whence}, should be 0, 1 or 2)")
        if whence == SEEK_SET and pos < 0:
            raise ValueError(f"Negative seek position {pos}")
        if whence != SEEK_SET and pos != 0:
            raise OSError("Can't do nonzero cur-relative seeks")
        self._position = (pos, self._position, self._length)[whence]
        return self._position

    def truncate(self, pos=None, /):
        whole = StringIO.getvalue(self)
        pos = self._position if pos is None else _size(pos)
        if pos < 0:
            raise ValueError(f"Negative size value {pos}")
        self._parts, self._length = [whole[:pos]], min(pos, self._length)
        return pos


def _translated(self, text):
    if self._newline:
        return text.replace("\n", self._newline)
    pairs = text.count("\r\n")
    counts = {"\r": text.count("\r") - pairs, "\n": text.count("\n") - pairs, "\r\n": pairs}
    self._endings = tuple([ending for ending, count in counts.items() if count or ending in self._endings])
    return text if self._newline == "" else text.replace("\r\n", "\n").replace("\r", "\n")


def _write_text(self, s):
    """Does what the compiled `StringIO.write` leaves."""
    if not isinstance(s, str):
        raise TypeError(f"string argument expected, got '{type(s).__name__}'")
    self._check_open()
    text = s if self._newline == "\n" else _translated(self, s)
    if not text:
        return 0
    start = self._position
    end = self._position = start + len(text)
    if start >= self._length:
        self._parts.append(text if start == self._length else "\0" * (start - self._length) + text)
        self._length = end
    else:
        whole = StringIO.getvalue(self)
        self._parts = [whole[:start], text, whole[end:]]
        self._length = max(self._length, end)
    return len(s)
