"""Describes a C function to the core, in the letters of core/host/native.pxi."""

import ctypes
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from cffi import FFI, CDefError, FFIError

from strobe._core import NativeFunction

# Those whose calling conventions core/platform/native.h knows.
PROCESSORS = ("x86_64", "amd64", "aarch64", "arm64")
LETTERS = {"double": "d", "float": "f", "_Bool": "?", "void": "v", "char *": "s"}
INTEGERS = {1: "b", 2: "h", 4: "i", 8: "q"}
BYTE_POINTERS = ("uint8_t *", "unsigned char *")
MOST_FUEL = 1 << 50

ffi = FFI()


def primitive(function: Any, signature: str | None = None, *, fuel: int = 10) -> Callable[..., Any]:
    """
    A host function that calls a function of cffi or ctypes, or a Numba `cfunc`, without entering Python.

    A `signature` such as "double(double, int)" is for one that does not know its own. Each call costs `fuel`.
    """
    if isinstance(fuel, bool) or not isinstance(fuel, int) or not 0 <= fuel <= MOST_FUEL:
        raise ValueError(f"fuel must be a whole number from 0 to {MOST_FUEL:,}, not {fuel!r}")
    if platform.machine().lower() not in PROCESSORS:
        raise NotImplementedError(f"C functions can be primitives on x86-64 and ARM64, not on {platform.machine()}")
    pointer = _pointer_to(function)
    if signature is not None:
        pointer = ffi.cast(_pointer_type(signature), pointer)
    kind = ffi.typeof(pointer)
    if kind.kind != "function" or not pointer:
        raise TypeError(f"expected a C function and its signature, not {pointer!r}")
    if kind.ellipsis:
        raise TypeError(f"a primitive cannot take variable arguments, as {kind.cname} does")
    address = int(ffi.cast("uintptr_t", pointer))
    return NativeFunction(function, address, _parameters(kind.args).encode(), _letter(kind.result).encode(), fuel)


def _pointer_type(signature: str) -> Any:
    """From a function's type, that of a pointer to it, or its declaration as a header has it."""
    if isinstance(signature, str) and "(" in signature:
        declaration = signature.strip().removesuffix(";")
        for before_parameters in (r"\((\s*\*\s*\)\s*\()?", r"\w+\s*\("):
            with suppress(CDefError, FFIError):
                return ffi.typeof(re.sub(before_parameters, "(*)(", declaration, count=1))
    raise TypeError(
        f'expected a signature in the standard types of C, such as "double(double, int)", not {signature!r}'
    )


def _pointer_to(function: Any) -> Any:
    if isinstance(function, ffi.CData):
        return function
    if not hasattr(function := getattr(function, "ctypes", function), "restype") or isinstance(function, type):
        raise TypeError(f"expected a function of cffi or ctypes, or a Numba cfunc, not {function!r}")
    kind, parameters = "void *", getattr(function, "argtypes", None)
    if parameters is not None:
        kind = f"{_c_name(function.restype)}(*)({', '.join(map(_c_name, parameters))})"
    return ffi.cast(kind, ctypes.cast(function, ctypes.c_void_p).value or 0)


def _c_name(kind: Any) -> str:
    if kind is None:
        return "void"
    if hasattr(kind, "contents"):  # as only a type made by ctypes.POINTER has
        return f"{_c_name(kind._type_)} *"
    letter = getattr(kind, "_type_", "")
    if letter in tuple("bhilqBHILQ"):
        return f"{'u' * letter.isupper()}int{8 * ctypes.sizeof(kind)}_t"
    return {"d": "double", "f": "float", "?": "_Bool", "z": "char *"}.get(letter, "void *")


def _parameters(kinds: tuple[Any, ...]) -> str:
    letters, rest = "", list(kinds)
    while rest:
        kind = rest.pop(0)
        # The guest never gives a length of its own, so it cannot make the function read past the end.
        is_bytes = kind.cname in BYTE_POINTERS and rest and _letter(rest.pop(0)) in "qQ"
        letters += "y" if is_bytes else _letter(kind)
    return letters


def _letter(kind: Any) -> str:
    if kind.cname in LETTERS:
        return LETTERS[kind.cname]
    if kind.kind == "enum" or (kind.kind == "primitive" and not ("double" in kind.cname or "complex" in kind.cname)):
        letter = INTEGERS[ffi.sizeof(kind)]
        return letter if int(ffi.cast(kind, -1)) < 0 else letter.upper()
    raise TypeError(f"a primitive deals in numbers, bool, char * and (uint8_t *, size_t), but not in {kind.cname}")
