"""The limits that docs/security.md states are those of the code."""

import inspect
import re
from pathlib import Path

import pytest

from strobe import Limits, Society
from strobe.cli import main
from strobe.llm import LanguageModel, Sandbox

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/security.md").read_text(encoding="utf-8")
UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
CALLABLES = {"Society": Society, "Society.agent": Society.agent, "Sandbox": Sandbox, "LanguageModel": LanguageModel}


def rows(heading):
    section = PAGE.partition(f"### {heading}\n")[2].partition("\n#")[0]
    found = re.findall(r"(?m)^\| .* \| (.*) \| `(.*)` \|$", section)
    assert len(found) == section.count("\n| ") - 1 > 0
    return found


def amount(text):
    digits, _, unit = text.partition(" ")
    return None if text == "none" else int(digits.replace(",", "")) * UNITS[unit]


def default_of(setting):
    if setting.startswith("strobe "):
        _, command, flag = setting.split()
        (option,) = [option for option in main.commands[command].params if flag in option.opts]
        return option.to_info_dict()["default"]
    owner, name = setting.removesuffix("=)").split("(")
    return (
        getattr(Limits(), name) if owner == "Limits" else inspect.signature(CALLABLES[owner]).parameters[name].default
    )


@pytest.mark.parametrize(("stated", "setting"), rows("Those that you set"))
def test_a_default(stated, setting):
    assert amount(stated) == default_of(setting)


@pytest.mark.parametrize(("stated", "place"), rows("Those that are fixed"))
def test_a_fixed_limit(stated, place):
    path, name = place.split("` `")
    ((number, shift),) = re.findall(rf"(?m)^ *{name} = ([\d_]+)(?: << (\d+))?", (ROOT / path).read_text("utf-8"))
    assert amount(stated) == int(number) << int(shift or 0)
