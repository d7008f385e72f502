"""What the manual points to is there, and it leaves out no page, command or option."""

import re

import click
import pytest

from strobe.cli import main
from strobe.cli.demos import DEMOS
from tests.manual.pages import BLOCK, INDEX, PAGES, ROOT, text_of


def prose_of(path):
    return BLOCK.sub("", path.read_text(encoding="utf-8"))


def links_of(page):
    without_code = re.sub(r"`[^`]*`", "", prose_of(PAGES[page]))
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", without_code) if "://" not in target]


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    file, _, anchor = link.partition("#")
    target = PAGES[page].parent / file if file else PAGES[page]
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_resolve(page):
    assert [link for link in links_of(page) if not resolves(page, link)] == []
    paths = re.findall(r"`((?:bench|ci|core|docs|examples|strobe|tests)/[\w./-]*)`", prose_of(PAGES[page]))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_index_lists_every_page():
    assert set(PAGES) - {"README.md", INDEX} - set(links_of(INDEX)) == set()
    assert INDEX in links_of("README.md")


def test_the_readme_has_the_figures_of_the_performance_page():
    def rows_of(page):
        blocks = "".join(re.findall(r"<!-- figures.*?<!-- /figures -->", text_of(page), re.DOTALL))
        return set(re.findall(r"^\| (.+?) +\| (\d.*?) +\|", blocks, re.MULTILINE))

    assert rows_of("README.md")
    assert rows_of("README.md") - rows_of("performance.md") == set()


@pytest.mark.parametrize("name", main.commands)
def test_a_command_is_described_with_all_its_options(name):
    sections = text_of("commands.md").split("\n## ")
    text = "".join(section for section in sections if section.startswith(f"`strobe {name}"))
    assert text
    flags = {flag for each in main.commands[name].params if isinstance(each, click.Option) for flag in each.opts}
    assert flags - set(re.findall(r"-[\w-]+", text)) == set()


def test_every_demo_is_described():
    assert re.findall(r"^### `(.*?)`", text_of("commands.md"), re.MULTILINE) == list(DEMOS)


def test_the_public_packages_are_those_that_export():
    section = text_of("architecture.md").partition("## What is public")[2].partition("\n## ")[0]
    exporting = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for path in ROOT.glob("strobe/**/__init__.py")
        if re.search(r"^__all__.* = \[\s*\"", path.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert set(re.findall(r"`(strobe[\w.]*)`", section)) == exporting
