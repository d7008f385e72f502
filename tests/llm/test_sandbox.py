"""Generated Python: what comes back, what is refused, and what a model is told."""

import asyncio

import pytest

from strobe import StrobeError
from strobe.llm import CodeError, Sandbox


def test_the_named_variable_comes_back_as_plain_data(capfd):
    code = "\ufeffimport math\r\nprint('noise')\r\nanswer = {(1, 2): (math.isqrt(17), {2**80}, None, 'é', b'x', 0.5)}"
    assert Sandbox().run(code, "answer") == {(1, 2): [4, [2**80], None, "é", b"x", 0.5]}
    assert asyncio.run(Sandbox().run_async("if __name__ == '__main__':\n\tresult = 1")) == 1
    assert capfd.readouterr() == ("", "")


def test_text_that_looks_like_a_repr_is_text():
    assert Sandbox().run("str = isinstance = None\nresult = '<map object>'") == "<map object>"


def test_runs_share_nothing():
    sandbox = Sandbox()
    sandbox.run("result = 1")
    with pytest.raises(CodeError, match="did not set the variable result"):
        sandbox.run("other = 2")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 0\nresult = 1 / x", r"line 2(.|\n)*ZeroDivisionError"),
        ("def f(:", "SyntaxError"),
        ("result = missing(1)", "NameError: name 'missing'"),
        ("raise ValueError('x' * 10**6)", "ValueError: xxx"),
        ("import socket", "ModuleNotFoundError"),
        ("import subprocess", "ModuleNotFoundError"),
        ("import os\nresult = os.getenv('PATH')", "not supported"),
        ("import time\nresult = time.time()", "not supported"),
        ("result = 'x' * 10**9", "MemoryError"),
        ("result = []\nwhile True: result.append('x' * 999 + str(len(result)))", "MemoryError"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("result = [bytes]", "only numbers, text, lists and dicts, not type"),
        ("result = map(str, [1])", "not <map object"),
        ("result = range(3)", r"not range\(0, 3\)"),
        ("result = [1, {'a': range(3)}]", r"not range\(0, 3\)"),
        ("list = dict = repr = 0\nresult = ({1: 2}.keys(),)", "not dict_keys"),
        ("result = {'a': lambda: 1}", "not <function"),
        ("result = []\nresult += [result, result]", "not a value that contains itself"),
        ("def result(): pass", "not <function result"),
        ("class Box: pass\nresult = Box()", "not Box"),
        ("result = ['x' * 10**5] * 10**4", "too large"),
        ("result = [10**100_000] * 10**4", "too large"),
        ("result = []\nfor _ in range(500): result = [result]", "nested too deep"),
        pytest.param("#" * (2**20 + 1), "longer than", id="long"),
    ],
)
def test_a_failure_says_what_went_wrong(code, message):
    with pytest.raises(CodeError, match=message) as caught:
        Sandbox(seconds=600, memory=16 << 20).run(code)
    assert len(caught.value.message) < 2_100


@pytest.mark.parametrize("body", ["pass", "print('x' * 1000)", "try: time.sleep(60)\n    except Exception: pass"])
def test_endless_code_is_stopped(body):
    with pytest.raises(CodeError, match=r"TimeoutError|suspension"):
        Sandbox(seconds=0.2).run(f"import time\nwhile True:\n    {body}")


def test_files_are_out_of_reach(tmp_path):
    (file := tmp_path / "notes.txt").write_text("private")
    for code in (f"result = open({str(file)!r}).read()", f"open({str(file)!r}, 'w').write('changed')"):
        with pytest.raises(CodeError, match="PermissionError"):
            Sandbox().run(code)
    assert file.read_text() == "private"


@pytest.mark.parametrize("variable", ["", "a b", "f()", "None", "x\nimport os"])
def test_the_variable_is_a_name_and_never_code(variable):
    with pytest.raises(ValueError, match="not the name of a Python variable"):
        Sandbox().run("x = 1", variable)


def test_without_its_worker_nothing_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("MONTY_BIN", str(tmp_path / "absent"))
    with pytest.raises(StrobeError, match="cannot be started, so the code was not run") as caught:
        Sandbox().run(f"open({str(tmp_path / 'ran')!r}, 'w')\nresult = 1")
    assert (type(caught.value), list(tmp_path.iterdir())) == (StrobeError, [])
