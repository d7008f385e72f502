"""Seeded random cases for `re`, `json` and `csv`, each kind with a program that prints what comes of them."""

import json
from collections.abc import Callable
from random import Random

LETTERS = "aaabbc AB1\né_şŞ"
ATOMS = [*"aaabbcAé.ş", r"\w", r"\W", r"\d", r"\s", "[ab]", "[^a]", "[a-c1]", r"[^\sé-ş]", r"\n"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\Z", "(?<=a)", "(?<![ab]c)", ""]
COUNTS = ["*", "+", "?", "{2}", "{1,3}", "{,2}", "{2,}"]
SYNTAX = [
    *"(()))[]]{}|*+?^$.-,\\\\:=!<>#aixPN018 \n",
    "(?", "(?", "(?P<a>", "(?P=a)", "(?(1)", "(?<=", r"\x4", r"\1", "{2,1}",
]  # fmt: skip

ATTEMPT = """
def attempt(function, *args, **options):
    try:
        print(ascii(function(*args, **options)))
    except Exception as error:
        print(ascii(str(error)))
"""

MATCHING = """
import re
def spans(found):
    return found and (found.regs, found.lastindex)
def run(source, flags, texts):
    pattern = re.compile(source, flags)
    return [([spans(found) for found in pattern.finditer(text)], spans(pattern.fullmatch(text)),
             spans(pattern.match(text, 1)), pattern.sub("-", text), pattern.split(text)) for text in texts]
for case in cases:
    attempt(run, *case)
"""

JSON = """
import json
for text, options in cases:
    attempt(lambda: json.dumps(json.loads(text), **options))
    attempt(json.loads, text, object_pairs_hook=tuple, parse_float=str, strict=False)
"""

CSV = """
import csv
class Echo:
    def write(self, line):
        return line
for lines, options in cases:
    attempt(lambda: list(csv.reader(lines, **options)))
    attempt(csv.writer(Echo(), **options).writerow, lines)
"""


def some(random: Random, parts: str | list[str], most: int) -> str:
    return "".join(random.choices(parts, k=random.randint(0, most)))


def pattern(random: Random, depth: int, groups: list[int], captures: bool = True) -> str:
    """Returns a well-formed pattern, and adds the numbers of its groups to `groups`, negated while they are open."""
    parts = []
    for _ in range(random.randint(1, 3)):
        roll, closed = random.random(), [group for group in groups if group > 0]
        manner = random.choice(["", "", "", "?", "+"])
        count = random.choice(COUNTS) + manner if random.random() < 0.45 else ""
        if roll < 0.1:
            parts.append(random.choice(ANCHORS))
        elif roll < 0.17 and closed:
            parts.append(random.choice([rf"(?:\{random.choice(closed)})", f"(?({random.choice(closed)})a|b)"]) + count)
        elif roll < 0.6 or not depth:
            parts.append(random.choice(ATOMS) + count)
        else:
            # CPython keeps what a group captured on a path that failed in a possessive repeat or a negative lookahead.
            inner = captures and manner != "+"
            opening = random.choice(["("] * 5 * inner + ["(?:", "(?:", "(?>", "(?=", "(?!", "(?i:", "(?s-i:"])
            number = len(groups) + 1
            groups += [-number] * (opening == "(")
            branches = [
                pattern(random, depth - 1, groups, inner and opening != "(?!") for _ in range(random.randint(1, 2))
            ]
            if opening == "(":
                groups[number - 1] = number
            parts.append(f"{opening}{'|'.join(branches)}){count}")
    return "".join(parts)


def matching_case(random: Random) -> object:
    texts = [random.choice("ab") + some(random, random.choice(["ab", LETTERS[:-2], LETTERS]), 7) for _ in range(4)]
    return pattern(random, 2, []), random.choice([0, 0, 2, 8, 16, 256, 258]), texts


def syntax_case(random: Random) -> object:
    return some(random, SYNTAX, 7), random.choice([0, 64]), ["a1 a-"]


def json_value(random: Random, depth: int) -> object:
    roll, size = random.random(), random.randint(0, 4)
    if roll < 0.5 or not depth:
        numbers = [random.randint(-99, 99), random.getrandbits(70), random.random() * 10 ** random.randint(-30, 30)]
        return random.choice([*numbers, None, True, some(random, 'ab"\\\n\x01é😀\ud800', 4)])
    if roll < 0.75:
        return [json_value(random, depth - 1) for _ in range(size)]
    return {some(random, 'ab"\\ş', 3): json_value(random, depth - 1) for _ in range(size)}


def json_case(random: Random) -> object:
    text = json.dumps(json_value(random, 3), ensure_ascii=random.random() < 0.5, indent=random.choice([None, 1]))
    if random.random() < 0.6:
        at = random.randint(0, len(text))
        text = text[:at] + some(random, '[]{}",:\\u0e.- \n', 2) + text[at + random.choice([0, 1, 999]) :]
    flags = {name: random.random() < 0.5 for name in ("sort_keys", "ensure_ascii")}
    return text, {"indent": random.choice([None, 0, 2]), **flags}


def csv_case(random: Random) -> object:
    lines = [some(random, 'ab1,,""\\ ş', 6) + random.choice(["", "\n", "\r\n"]) for _ in range(random.randint(1, 3))]
    flags = {name: random.random() < 0.4 for name in ("doublequote", "skipinitialspace", "strict")}
    return lines, {"escapechar": random.choice([None, "\\"]), "quoting": random.choice([0, 1, 3]), **flags}


def program(body: str, make: Callable[[Random], object], seed: int, count: int) -> tuple[list[object], str]:
    """Returns the cases, and a program that runs `body` on them."""
    random = Random(seed)
    cases = [make(random) for _ in range(count)]
    return cases, f"cases = {cases!a}\n{ATTEMPT}{body}"
