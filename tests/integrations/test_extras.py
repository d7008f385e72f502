"""What is missing from an installation is told in one line, with the command that mends it."""

import pickle
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from strobe.extras import MissingExtra, install_command

ROOT = Path(__file__).parents[2]
SERVE = "from strobe.cli import main; main(['serve', 'shop.scm', '--{}'])"
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Puts on the path the record that installing Strobe leaves."""
    (record := tmp_path / "strobe_agents-0.1.0.dist-info").mkdir()
    lines = [f'Requires-Dist: {each}; extra == "{extra}"\n' for extra in EXTRAS for each in EXTRAS[extra]]
    (record / "METADATA").write_text(f"Name: strobe-agents\nVersion: 0.1.0\nRequires-Dist: click\n{''.join(lines)}")
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize(
    ("extra", "module", "statement"),
    [
        ("mcp", "mcp", SERVE.format("mcp")),
        ("a2a", "a2a", SERVE.format("a2a")),
        ("a2a", "uvicorn", SERVE.format("a2a")),
        ("langgraph", "langgraph", "import strobe.integrations.langgraph"),
        ("openai-agents", "agents", "import strobe.integrations.openai_agents"),
        ("opentelemetry", "opentelemetry", "import strobe.integrations.opentelemetry"),
        ("smolagents", "smolagents", "import strobe.integrations.smolagents"),
        ("pydantic-ai", "pydantic_ai", "import strobe.integrations.pydantic_ai"),
    ],
)
def test_the_install_command(extra, module, statement, tmp_path):
    (tmp_path / "shop.scm").write_text("")
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); sys.modules[{module!r}] = None; {statement}"
    process = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert process.stderr.endswith(f" needs the {extra} extra: {install_command(extra)}\n")
    if "serve" in statement:
        assert (process.returncode, process.stdout, process.stderr.count("\n")) == (2, "", 1)
    assert extra in EXTRAS


def test_the_command_names_the_requirements_for_this_python(installed):
    assert shlex.split(install_command("a2a")) == [sys.executable, "-m", "pip", "install", *EXTRAS["a2a"]]
    assert shlex.split(install_command("ray"))[4:] == [*EXTRAS["postgres"], *EXTRAS["ray"][1:]]
    assert [extra for extra in EXTRAS if "strobe" in " ".join(shlex.split(install_command(extra))[1:])] == []


def test_the_command_names_a_clone_that_was_never_installed(monkeypatch):
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: iter(()))
    assert shlex.split(install_command("llm"))[4:] == [f"{ROOT}[llm]"]


def test_nothing_asks_a_package_index_for_strobe():
    """It is on none, so that would find nothing, or a stranger's package."""
    by_name = re.compile(r"(?:\binstall|\buv add|\buvx|\bpipx run)(?:\s+-\S+)*\s+['\"]?strobe\b|strobe-agents\[")
    patterns = ("*.md", "docs/*.md", "examples/**/*.*", "strobe/**/*.py")
    files = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
    assert [path for path in files if by_name.search(path.read_text(encoding="utf-8", errors="replace"))] == []


def test_the_error_can_cross_processes():
    error = pickle.loads(pickle.dumps(MissingExtra("ray", "this", "ray")))
    assert (str(error), error.name) == (f"this needs the ray extra: {install_command('ray')}", "ray")


@pytest.mark.parametrize(
    ("extra", "distribution", "statement"),
    [
        ("mcp", "mcp", SERVE.format("mcp")),
        ("a2a", "a2a-sdk", SERVE.format("a2a")),
        ("langgraph", "langgraph", "import strobe.integrations.langgraph"),
        ("pydantic-ai", "pydantic-ai-slim", "import strobe.integrations.pydantic_ai"),
    ],
)
def test_a_framework_that_is_too_old(extra, distribution, statement, tmp_path, installed):
    (tmp_path / "shop.scm").write_text("")
    (record := tmp_path / f"{distribution.replace('-', '_')}-0.99.1.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: {distribution}\nVersion: 0.99.1\n")
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); {statement}"
    process = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert f"{distribution} 0.99.1 is too old" in (last := process.stderr.splitlines()[-1])
    assert f" -m pip install '{distribution}" in last


def test_source_that_was_never_compiled_says_so(tmp_path):
    shutil.copytree(ROOT / "strobe", tmp_path / "strobe", ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__"))
    command = [sys.executable, "-S", "-c", "import strobe"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "run `pip install -e .` in the clone" in process.stderr.splitlines()[-1]
