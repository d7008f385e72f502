"""The README and every page in docs/, and their fenced blocks."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
INDEX = "docs/README.md"
PAGES = {path.name: path for path in sorted(ROOT.glob("docs/*.md"))}
PAGES |= {"README.md": ROOT / "README.md", INDEX: ROOT / INDEX}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks_of(page, language):
    return [block for found, block in BLOCK.findall(text_of(page)) if found == language]


def file_name(block):
    """A block of Scheme or Python is a file if it opens with that file's name in a comment."""
    return (found := re.match(r"(?:;;|#) (\S+\.(?:scm|py))\n", block)) and found[1]


def files_of(page):
    return {name: block for _, block in BLOCK.findall(text_of(page)) if (name := file_name(block))}
