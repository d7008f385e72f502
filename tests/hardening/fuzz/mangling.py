"""Damage to text: mostly such as leaves the brackets matched, so that it gets past the reader."""

import re

WORD = r"[^\s()\[\]{},'`]+"
TOKEN = re.compile(rf"{WORD}|\s+|.", re.DOTALL)
ODD_CHARACTERS = "()[]{}|.,;:'\"`\\#%?-_ \t\r\n\0\x7f\x85\xa0é²٣İ€\u0301\u2028\ufeff\ud800\U0001f600\U0010ffff"
COUNTS = [2, 2, 3, 3, 17, 65, 257, 2100, 4100]
LONGEST = 100_000


def phrase(tokens, chance):
    """The span of a word, or of a bracket and what it encloses."""
    start = end = chance.randrange(len(tokens))
    while start < len(tokens) - 1 and (tokens[start].isspace() or tokens[start] in ")]},"):
        start = end = start + 1
    depth = 0
    while end < len(tokens):
        depth += (tokens[end] in "([{") - (tokens[end] in ")]}")
        end += 1
        if depth <= 0:
            break
    return start, end


def damage(text, chance, fragments, donors, separator):
    tokens = TOKEN.findall(text) or [" "]
    start, end = phrase(tokens, chance)
    before, old, after = ("".join(part) for part in (tokens[:start], tokens[start:end], tokens[end:]))
    donor = tokens if chance.random() < 0.6 else TOKEN.findall(chance.choice(donors) or " ")
    other = "".join(donor[slice(*phrase(donor, chance))])
    count, at = chance.choice(COUNTS), chance.randrange(len(old) + 1)
    new = chance.choice(
        [
            *[other] * 4,
            *chance.choices(fragments, k=4),
            "",
            f"({old})",
            old + separator + other,
            chance.choice(fragments) + separator + old,
            old[:at] + chance.choice(ODD_CHARACTERS) + old[at + chance.randrange(2) :],
            "".join(chance.choices(fragments, k=chance.randint(2, 6))),
            separator.join([old] * count) if chance.random() < 0.7 else old[:at] * count + old[at:] * count,
        ]
    )
    return (before + new)[:LONGEST] + (after if chance.random() < 0.99 else "")


def mangled(text, chance, fragments, donors, separator=" "):
    for _ in range(chance.choice([1, 1, 1, 2, 2, 3, 6])):
        text = damage(text, chance, fragments, donors, separator)
    return text


def scrambled_text(text, chance):
    return chance.scrambled(text.encode(errors="ignore")).decode(errors="ignore")


def varied(text, chance, fragments, donors, separator=" "):
    """Returns the text with one more piece of damage, to its bytes, to one place or to a phrase."""
    roll, at = chance.random(), chance.randrange(len(text) + 1)
    if roll < 0.3:
        return scrambled_text(text, chance)
    if roll < (0.4 if separator else 0.8):
        return text[:at] + chance.choice(fragments) + text[at + chance.randrange(2) :]
    return damage(text, chance, fragments, donors, separator)


def replaced(case, place, part):
    return (*case[:place], part, *case[place + 1 :])
