"""Damage to a snapshot that its checksum does not show: to bytes, or to entries and their fields."""

from functools import cache

from strobe.snapshots import DIGEST_SIZE, HEADER, digest

TAGS = 88
BYTE_TAGS = {*range(5), 60, 61}
FIELD_TAGS = {*range(10, 60), *range(64, TAGS)}
CONSTANTS = [number << 2 | 3 for number in (0, 1, 2, 3, 4, 5, 6, 8, 105)]
INTEGERS = [number << 2 for number in (0, 1, 2, 4, 6, 16, 510, 8000, 1 << 17, 1 << 32, (1 << 62) - 2, (1 << 62) - 1)]


def encoded(number):
    data = bytearray()
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    return bytes([*data, number])


def encoded_entry(tag, fields):
    content = bytes(field & 255 for field in fields) if tag in BYTE_TAGS else b"".join(map(encoded, fields))
    return encoded(tag) + encoded(len(fields)) + content


@cache
def entries_of(body):
    """Each as its tag, its fields and its bytes."""
    remaining, entries = iter(body), []

    def number():
        return low if (low := next(remaining)) < 128 else low & 127 | number() << 7

    for tag in remaining:
        fields = [next(remaining) if tag in BYTE_TAGS else number() for _ in range(number())]
        entries.append((tag, fields, encoded_entry(tag, fields)))
    return entries


@cache
def numbers_by_tag(body):
    found = {}
    for number, (tag, _, _) in enumerate(entries_of(body)):
        found.setdefault(tag, []).append(number)
    return found


def forged_entry(body, number, chance):
    entries, by_tag = entries_of(body), numbers_by_tag(body)
    tag, fields = entries[number][0], list(entries[number][1])
    if not fields or chance.random() < 0.05:
        return encoded_entry(chance.randrange(TAGS), fields)
    at = chance.randrange(len(fields))
    old, sibling = fields[at], entries[chance.choice(by_tag[tag])][1]
    # Another entry of the same kind passes the loader's first check, and so tries the later ones.
    kind = entries[old >> 2][0] if tag in FIELD_TAGS and old & 3 == 1 else tag
    alike = [chance.choice(by_tag[kind]) << 2 | 1]
    fields[at : at + 1] = chance.choice(
        [
            *[alike] * 3,
            *[sibling[at : at + 1]] * 2,
            [chance.randrange(len(entries)) << 2 | chance.choice([1, 1, 2])],
            [number << 2 | 1],
            [abs(old + chance.choice([-8, -4, 4, 8]))],
            [chance.choice(CONSTANTS)],
            [chance.choice(INTEGERS)],
            [chance.choice(fields)],
            [],
            [*fields[at : at + chance.randint(1, 3)], old],
        ]
    )
    return encoded_entry(tag, fields)


def body_of(snapshot):
    return snapshot[HEADER.size : -DIGEST_SIZE]


def with_body(snapshot, body):
    data = snapshot[: HEADER.size] + body
    return data + digest(data)


def edited(body, edits):
    """Returns the body with other bytes for the entries that `edits` numbers."""
    return b"".join(edits.get(number, part) for number, (_, _, part) in enumerate(entries_of(body)))


def with_another_edit(body, edits, chance):
    entries, groups = entries_of(body), list(numbers_by_tag(body).values())
    number = chance.choice(chance.choice(groups)) if chance.random() < 0.7 else chance.randrange(len(entries))
    if edits and chance.random() < 0.4:
        # An entry follows those that it was first written with, and a forgery may need them to agree with it.
        number = abs(chance.choice(list(edits)) + chance.choice([0, 0, -2, -1, 1, 2])) % len(entries)
    (tag, fields, part), roll = entries[number], chance.random()
    if roll < 0.2:
        part = chance.scrambled(edits.get(number, part))
    elif roll < 0.6 and tag in BYTE_TAGS:
        part = encoded_entry(tag, chance.scrambled(bytes(fields)))
    else:
        part = forged_entry(body, number, chance)
    return {**edits, number: part}


def some_edits(body, chance):
    edits = {}
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        edits = with_another_edit(body, edits, chance)
    return edits
