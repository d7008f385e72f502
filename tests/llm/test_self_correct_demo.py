"""`strobe demo self-correct`."""

import sys

from click.testing import CliRunner

from strobe.cli import main
from strobe.extras import install_command


def demo(url):
    return CliRunner().invoke(main, ["demo", "self-correct"], env={"STROBE_LLM_URL": url, "STROBE_LLM_MODEL": "small"})


def test_with_no_model_the_drafts_run_and_are_called_drafts():
    result = demo(None)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "Result = 168")
    assert all(part in result.stdout for part in ("nothing was generated", "ZeroDivisionError", "Attempt 2"))


def test_a_model_corrects_its_code(server):
    server.will("result = primes", "result = 7")
    result = demo(server.url)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "Result = 7")
    assert ("NameError" in server.prompts[1], "nothing was generated" in result.stdout) == (True, False)


def test_faults_end_it_with_a_message(server, monkeypatch):
    server.will(*["no code"] * 3)
    for url, status, message in [
        (server.url, 1, "not enough attempts"),
        (server.url, 1, f"{server.url} answered 400"),
        ("localhost", 2, "url must be"),
    ]:
        result = demo(url)
        assert (result.exit_code, message in result.stderr) == (status, True)
    monkeypatch.setitem(sys.modules, "pydantic_monty", None)
    assert demo(None).stderr.count("\n") == demo(None).stderr.count(install_command("llm")) == 1
