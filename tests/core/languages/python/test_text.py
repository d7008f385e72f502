"""What CPython cannot be the oracle for in Python's text and bytes: limits, forks and undoing."""

import pytest

from strobe import Environment, EvalError, Limits, OutOfFuel, OutOfMemory

HUGE = 2**61


def python(source="", **limits):
    environment = Environment(language="python", limits=Limits(**limits))
    environment.eval(source)
    return environment


@pytest.mark.parametrize(
    "source",
    [
        f"'ab' * {HUGE}",
        f"'€'.center({HUGE})",
        f"b'1'.zfill({HUGE})",
        f"bytearray({HUGE})",
        f"'\\t'.expandtabs({HUGE})",
        f"format('a', '{HUGE}')",
        f"format(1, '0{HUGE},')",
        "format(1.5, '.2000000000f')",
        "format(1.5, '#.2000000000g')",
        f"'%*s' % ({HUGE}, 'a')",
        f"'%.{HUGE}d' % 1",
        "('a' * 10**6).replace('a', 'b' * 10**6)",
        "('a' * 10**6).join('b' * 10**5)",
        "('a' * 10**6).translate({97: 'b' * 10**6})",
        "('{0}' * 10**5).format('b' * 10**6)",
        "str([['a' * 10**4] * 10**4] * 10**4)",
        "import hashlib; hashlib.shake_128().digest(10**12)",
    ],
)
def test_a_huge_result_ends_in_a_limit(source):
    with pytest.raises((OutOfMemory, OutOfFuel)):
        python(memory=16 << 20).eval(source)


@pytest.mark.parametrize(
    "source",
    [
        "('a' * 10**6).find('a' * 10**4 + 'ba')",
        "('a' * 10**6).rfind('a' * 10**4 + 'ba')",
        "('a' * 10**6).strip('b' * 10**5 + 'a')",
        "import unicodedata; unicodedata.normalize('NFC', '\\u0301\\u0316' * 10**5)",
        "import hashlib; hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)",
    ],
)
def test_long_work_is_charged(source):
    with pytest.raises(OutOfFuel):
        python(fuel=5_000_000).eval(source)


@pytest.mark.parametrize("size", [8, 1000])
@pytest.mark.parametrize(
    "change",
    ["data[3] = 9", "data.append(1)", "del data[1:3]", "data[2:2] = b'xy'", "data[:] = data[::-1]", "del data[::2]"],
)
def test_a_bytearray_changes_only_in_its_own_fork_and_turn(size, change):
    setup = f"data = bytearray(n % 251 for n in range({size})); data.append(7)"
    expected = {}
    exec(setup, expected)
    before = expected["data"].hex()
    parent = python(setup)
    child = parent.fork()
    for _ in range(2):
        with pytest.raises(EvalError, match="KeyError"):
            child.eval(f"{change}; raise KeyError")
        child.eval(change)
        exec(change, expected)
        assert child.eval("data.hex()") == expected["data"].hex()
    assert parent.eval("data.hex()") == before


def test_a_hash_object_forks():
    parent = python("from hashlib import sha256; running = sha256(b'a')")
    assert parent.fork().eval("running.update(b'b'); running.digest() == sha256(b'ab').digest()") is True
    assert parent.eval("running.digest() == sha256(b'a').digest()") is True


def test_only_the_listed_codecs_are_reached():
    with pytest.raises(EvalError, match="LookupError: unknown encoding: idna"):
        python().eval("'a'.encode('idna')")
