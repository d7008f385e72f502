"""What the commands tell a newcomer: their help, and what to do with an application's file."""

from contextlib import chdir

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli.commands import main


def invoke(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def help_of(name):
    return " ".join(invoke(name, "--help").stdout.split())


@pytest.mark.parametrize("name", main.commands)
def test_every_option_is_described_without_its_range(name):
    assert all(each.help for each in main.commands[name].params if each.param_type_name == "option")
    assert "<=" not in help_of(name) and "RANGE" not in help_of(name)


@pytest.mark.parametrize("name", ["serve", "upgrade"])
def test_help_has_the_limits_that_apply(name):
    limits = strobe.Limits()
    assert f"[default: {limits.fuel:,}]" in help_of(name)
    assert f"[default: {limits.memory >> 20} MiB]" in help_of(name)


@pytest.fixture
def fail_with(tmp_path, monkeypatch):
    """Gives the last line that a command writes about a file with that source."""
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)

    def run(source, *arguments):
        (tmp_path / "web").mkdir()
        (tmp_path / "web" / "app.py").write_text(source)
        with chdir(tmp_path):
            result = invoke(*arguments)
        assert result.exit_code == 1
        return result.stderr.splitlines()[-1]

    return run


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("import strobe\ngrants = strobe.needs_approval(len)\nshops = strobe.Society()", "web.app:shops"),
        ("import os\nfrom strobe import Society\nsociety: Society = Society()", "web.app:society"),
        ("from strobe import Society as make\nsociety = make()", "web.app:SOCIETY"),
    ],
)
def test_serving_an_application_as_a_file_gives_the_right_command(fail_with, source, target):
    pytest.importorskip("aiohttp", reason="needs the serve extra")
    assert fail_with(source, "serve", "web/app.py", "--fipa", "--port", "0").endswith(f"strobe serve {target} --fipa")


def test_running_an_application_points_to_python(fail_with):
    assert fail_with("import strobe\nstrobe.Environment()", "run", "web/app.py").endswith("python web/app.py")


def test_upgrading_to_an_application_points_to_its_method(fail_with, tmp_path):
    with strobe.Society(store=tmp_path / "shop.db") as society:
        society.agent("app", language="python")
        society.ask(strobe.Message("order", sender="ann", receiver="app", content="x = 1"))
    assert "call upgrade()" in fail_with("import strobe\nstrobe.Society()", "upgrade", "shop.db", "web/app.py")


def test_guest_code_that_fails_gets_no_such_advice(fail_with):
    source = "import strobe\nstrobe.Message\nclass Society: pass\nx = Society()\n'strobe.Society' + 1"
    assert fail_with(source, "run", "web/app.py").startswith("TypeError")
