"""The rarely needed details of OSError and the Unicode errors."""

__all__ = ["BY_ERRNO", "unicode_error_text"]

# These are Linux's numbers on every host, so that a saved conversation means the same everywhere.
BY_ERRNO = {
    1: PermissionError,
    2: FileNotFoundError,
    3: ProcessLookupError,
    4: InterruptedError,
    10: ChildProcessError,
    11: BlockingIOError,
    13: PermissionError,
    17: FileExistsError,
    20: NotADirectoryError,
    21: IsADirectoryError,
    32: BrokenPipeError,
    103: ConnectionAbortedError,
    104: ConnectionResetError,
    108: BrokenPipeError,
    110: TimeoutError,
    111: ConnectionRefusedError,
    114: BlockingIOError,
    115: BlockingIOError,
}


def _escape(character):
    code = ord(character)
    if code < 0x100:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def unicode_error_text(error):
    """Returns the message of an error in encoding, decoding or translating."""
    subject, start, end = error.object, error.start, error.end
    if subject is None:
        return BaseException.__str__(error)
    decoding = isinstance(error, UnicodeDecodeError)
    if isinstance(error, UnicodeTranslateError):
        action = "can't translate"
    else:
        action = f"'{error.encoding}' codec can't {'decode' if decoding else 'encode'}"
    if end == start + 1 and 0 <= start < len(subject):
        unit = f"byte 0x{subject[start]:02x}" if decoding else f"character '{_escape(subject[start])}'"
        return f"{action} {unit} in position {start}: {error.reason}"
    return f"{action} {'bytes' if decoding else 'characters'} in position {start}-{end - 1}: {error.reason}"
