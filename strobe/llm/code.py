"""Finds the code in a model's reply."""

import re
import textwrap
from collections.abc import Iterator

from strobe.llm.checks import checked_text

SPELLINGS = {"py": "python", "python3": "python", "py3": "python", "pl": "prolog", "scm": "scheme"}
# Looser than Markdown's rule, since models also open a block at the end of a sentence.
OPENING = re.compile(r"(?<![`~])(`{3,}+|~{3,}+)[ \t]*+([\w+#-]*+)[^`~]*+$")
ON_ONE_LINE = re.compile(r"(?<!`)```(?:(python3?|py) ++)?([^`]++)```")


def extract_code(reply: str, language: str = "python") -> str:
    """The first fenced block in that language, else the first that names none, else the whole reply."""
    text = re.sub(r"\r\n?", "\n", checked_text("a reply", reply).removeprefix("\ufeff"))
    if text.lstrip().startswith("<think>"):  # a reasoning model's drafts
        text = text.partition("</think>")[2]
    else:  # some servers put the opening tag in the prompt
        text = text.partition("\n</think>\n")[2] or text
    first: dict[str, str] = {}
    for tag, code in _blocks(text):
        if code.strip():
            first.setdefault(_usual_name(tag), code)
    code = first.get(_usual_name(checked_text("language", language))) or first.get("") or text
    return textwrap.dedent(code).strip("\n")


def _usual_name(language: str) -> str:
    return SPELLINGS.get(language.lower(), language.lower())


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Yields each fenced block's language and code. A block that is never closed runs to the end of the text."""
    lines = iter(text.split("\n"))
    for line in lines:
        if short := ON_ONE_LINE.search(line):
            yield short[1] or "", short[2].strip()
        elif opening := OPENING.search(line):
            fence, code = opening[1], []
            for inner in lines:
                if inner.rstrip().endswith(fence) and len(inner) - len(inner.lstrip()) < opening.start() + 4:
                    code.append(inner.rstrip().rstrip(fence[0]))
                    break
                code.append(inner)
            yield opening[2], "\n".join(code)
