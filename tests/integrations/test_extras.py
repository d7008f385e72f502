"""What is missing from an installation is told in one line, with the command that mends it."""

import pickle
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from strobe.extras import MissingExtra

ROOT = Path(__file__).parents[2]
SERVE = "from strobe.cli import main; main(['serve', 'shop.scm', '--{}'])"


@pytest.mark.parametrize(
    ("extra", "module", "statement"),
    [
        ("mcp", "mcp", SERVE.format("mcp")),
        ("a2a", "a2a", SERVE.format("a2a")),
        ("a2a", "uvicorn", SERVE.format("a2a")),
        ("langgraph", "langgraph", "import strobe.integrations.langgraph"),
        ("pydantic-ai", "pydantic_ai", "import strobe.integrations.pydantic_ai"),
    ],
)
def test_the_install_command(extra, module, statement, tmp_path):
    (tmp_path / "shop.scm").write_text("")
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); sys.modules[{module!r}] = None; {statement}"
    process = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert process.stderr.endswith(f" needs the {extra} extra: pip install 'strobe-agents[{extra}]'\n")
    if "serve" in statement:
        assert (process.returncode, process.stdout, process.stderr.count("\n")) == (2, "", 1)
    assert (
        extra
        in tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    )


def test_the_error_can_cross_processes():
    error = pickle.loads(pickle.dumps(MissingExtra("ray", "this", "ray")))
    assert (str(error), error.name) == ("this needs the ray extra: pip install 'strobe-agents[ray]'", "ray")


@pytest.mark.parametrize(
    ("extra", "distribution", "statement"),
    [
        ("mcp", "mcp", SERVE.format("mcp")),
        ("a2a", "a2a-sdk", SERVE.format("a2a")),
        ("langgraph", "langgraph", "import strobe.integrations.langgraph"),
        ("pydantic-ai", "pydantic-ai-slim", "import strobe.integrations.pydantic_ai"),
    ],
)
def test_a_framework_that_is_too_old(extra, distribution, statement, tmp_path):
    (tmp_path / "shop.scm").write_text("")
    (record := tmp_path / f"{distribution.replace('-', '_')}-0.99.1.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: {distribution}\nVersion: 0.99.1\n")
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); {statement}"
    process = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert f"{distribution} 0.99.1 is too old" in (last := process.stderr.splitlines()[-1])
    assert last.endswith(f"pip install 'strobe-agents[{extra}]'")


def test_source_that_was_never_compiled_says_so(tmp_path):
    shutil.copytree(ROOT / "strobe", tmp_path / "strobe", ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__"))
    command = [sys.executable, "-S", "-c", "import strobe"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "run `pip install -e .` in the clone" in process.stderr.splitlines()[-1]
