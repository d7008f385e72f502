"""Secure hashes. A hash object keeps the bytes that it was given, so it can be forked and saved like any other data."""

import _binary

__all__ = [
    "algorithms_available",
    "algorithms_guaranteed",
    "blake2b",
    "blake2s",
    "md5",
    "new",
    "pbkdf2_hmac",
    "sha1",
    "sha3_224",
    "sha3_256",
    "sha3_384",
    "sha3_512",
    "sha224",
    "sha256",
    "sha384",
    "sha512",
    "shake_128",
    "shake_256",
]

# The size of each one's digest, and of its block.
_SIZES = {
    "md5": (16, 64),
    "sha1": (20, 64),
    "sha224": (28, 64),
    "sha256": (32, 64),
    "sha384": (48, 128),
    "sha512": (64, 128),
    "sha3_224": (28, 144),
    "sha3_256": (32, 136),
    "sha3_384": (48, 104),
    "sha3_512": (64, 72),
    "shake_128": (0, 168),
    "shake_256": (0, 136),
    "blake2b": (64, 128),
    "blake2s": (32, 64),
}
algorithms_guaranteed = algorithms_available = frozenset(_SIZES)


def _checked(result):
    if type(result) is tuple:
        raise ValueError(result[0])
    return result


class _Hash:
    __slots__ = ("_name", "_options", "_parts")

    def __init__(self, name, data, options=()):
        self._name, self._options, self._parts = name, options, []
        self.update(data)

    def __repr__(self):
        return f"<{self._name} hash object>"

    @property
    def name(self):
        return self._name

    @property
    def digest_size(self):
        return _SIZES[self._name][0]

    @property
    def block_size(self):
        return _SIZES[self._name][1]

    def update(self, data, /):
        if isinstance(data, str):
            raise TypeError("Strings must be encoded before hashing")
        self._parts.append(_binary.required(data, "object supporting the buffer API required"))

    def copy(self):
        twin = object.__new__(type(self))
        twin._name, twin._options, twin._parts = self._name, self._options, self._parts.copy()
        return twin

    def digest(self):
        return _checked(_fixed_digest(self._name, b"".join(self._parts)))

    def hexdigest(self):
        return self.digest().hex()


class _Shake(_Hash):
    __slots__ = ()

    def digest(self, length):
        if _index(length) < 0:
            raise ValueError("negative digest length")
        return _checked(_shake_digest(int(self._name == "shake_256"), b"".join(self._parts), int(_index(length))))

    def hexdigest(self, length):
        return self.digest(length).hex()


class _Blake2(_Hash):
    __slots__ = ()

    def __init__(self, data=b"", /, *, digest_size=None, key=b"", salt=b"", person=b"", usedforsecurity=True):
        most = self.MAX_DIGEST_SIZE
        size = most if digest_size is None else int(_index(digest_size))
        if not 1 <= size <= most:
            raise ValueError(f"digest_size must be between 1 and {most} bytes")
        options = size, _binary.required(key), _binary.required(salt), _binary.required(person)
        super().__init__("blake2b" if most == 64 else "blake2s", b"", options)
        if key or salt or person:
            self.digest()  # which refuses any that is too long
        self.update(data)

    @property
    def digest_size(self):
        return self._options[0]

    def digest(self):
        return _checked(_blake2_digest(int(self._name == "blake2b"), b"".join(self._parts), *self._options))


class blake2b(_Blake2):
    __slots__ = ()
    MAX_DIGEST_SIZE = MAX_KEY_SIZE = 64
    SALT_SIZE = PERSON_SIZE = 16


class blake2s(_Blake2):
    __slots__ = ()
    MAX_DIGEST_SIZE = MAX_KEY_SIZE = 32
    SALT_SIZE = PERSON_SIZE = 8


def _known_name(name):
    if not isinstance(name, str):
        raise TypeError("name must be a string")
    known = name.lower().replace("sha-", "sha").replace("-", "_")
    if known not in _SIZES:
        raise ValueError(f"unsupported hash type {name}")
    return known


def new(name, data=b"", *, usedforsecurity=True, **options):
    """Returns a hash object for the algorithm with that name."""
    name = _known_name(name)
    if name.startswith("blake2"):
        return (blake2b if name == "blake2b" else blake2s)(data, **options)
    if options:
        raise TypeError(f"{next(iter(options))!r} is an invalid keyword argument for new()")
    return (_Shake if name.startswith("shake") else _Hash)(name, data)


def pbkdf2_hmac(hash_name, password, salt, iterations, dklen=None):
    """Derives a key from a password."""
    name = _known_name(hash_name)
    if name.startswith(("shake", "blake2")):
        raise ValueError(f"unsupported hash type {hash_name}")
    iterations, size = int(_index(iterations)), _SIZES[name][0] if dklen is None else int(_index(dklen))
    if iterations < 1:
        raise ValueError("iteration value must be greater than 0.")
    if size < 1:
        raise ValueError("key length must be greater than 0.")
    return _checked(_derived_key(name, _binary.required(password), _binary.required(salt), iterations, size))


def md5(string=b"", *, usedforsecurity=True):
    return _Hash("md5", string)


def sha1(string=b"", *, usedforsecurity=True):
    return _Hash("sha1", string)


def sha224(string=b"", *, usedforsecurity=True):
    return _Hash("sha224", string)


def sha256(string=b"", *, usedforsecurity=True):
    return _Hash("sha256", string)


def sha384(string=b"", *, usedforsecurity=True):
    return _Hash("sha384", string)


def sha512(string=b"", *, usedforsecurity=True):
    return _Hash("sha512", string)


def sha3_224(string=b"", *, usedforsecurity=True):
    return _Hash("sha3_224", string)


def sha3_256(string=b"", *, usedforsecurity=True):
    return _Hash("sha3_256", string)


def sha3_384(string=b"", *, usedforsecurity=True):
    return _Hash("sha3_384", string)


def sha3_512(string=b"", *, usedforsecurity=True):
    return _Hash("sha3_512", string)


def shake_128(string=b"", *, usedforsecurity=True):
    return _Shake("shake_128", string)


def shake_256(string=b"", *, usedforsecurity=True):
    return _Shake("shake_256", string)
