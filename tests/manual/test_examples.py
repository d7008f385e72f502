"""The examples in the README and in docs/ run, and print what they say."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import pytest
from click.testing import CliRunner

import strobe
from strobe.cli import main
from tests.core.languages.scheme.annotated import EXPECTATION, check, checked_paragraphs
from tests.integrations.conftest import offline  # noqa: F401
from tests.llm.server import server  # noqa: F401
from tests.manual.pages import BLOCK, PAGES, ROOT, blocks_of, file_name, files_of, text_of
from tests.postgres import require_programs
from tests.serve.conftest import free_port, serve  # noqa: F401

# The blocks that are no dialogue at a Python prompt, no annotated Scheme and no file, and what becomes of them.
OTHER_BLOCKS = {
    ("README.md", "sh"): "they install Strobe, as ci/test and ci/packages do",
    ("performance.md", "sh"): "the benchmarks, of which ci/bench makes a short run",
    ("ray.md", "python"): "tests/shards/on_ray.py runs it",
    ("acl.md", "sh"): "run below",
    ("llm.md", "sh"): "run below",
    ("native.md", "sh"): "run below",
    ("operating.md", "sh"): "run below",
    ("planning.md", "toml"): "run below",
    ("postgres.md", "python"): "run below",
    ("stores.md", "console"): "run below",
    ("tutorial.md", "sh"): "run below",
}


def command(line):
    result = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def shell(script):
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "no_proxy": "*"}
    return subprocess.check_output(["sh", "-ec", script], env=variables, encoding="utf-8", timeout=120)


@contextmanager
def nothing_special(fixture):
    yield {}


@contextmanager
def around_a2a(fixture):
    pytest.importorskip("a2a", reason="needs the a2a extra")
    fixture("monkeypatch").setenv("no_proxy", "127.0.0.1")
    shutil.copy(ROOT / "examples" / "desk.py", ".")
    start = fixture("serve")
    shop = start("--store", "shop.db", source=files_of("a2a.md")["shop.scm"], protocol="--a2a")
    yield {"url": shop.url, "desk_url": start(target="desk:society", protocol="--a2a").url}


@contextmanager
def around_frameworks(fixture):
    for module in ("agents", "smolagents"):
        pytest.importorskip(module, reason="needs the extras of the adapters")
    yield {}


@contextmanager
def around_langgraph(fixture):
    pytest.importorskip("langgraph", reason="needs the langgraph extra")
    # However late a busy machine starts a call's thread, the calls keep their order.
    fixture("monkeypatch").setattr("strobe.integrations.langgraph.siblings.SECONDS_TO_ARRIVE", 60)
    yield {}


@contextmanager
def around_llm(fixture):
    model = fixture("server")
    model.will("```python\ntotal = sum(range(101))\n```", "```\nresult = pow(2)\n```", "```\nresult = 2**20\n```")
    yield {"url": model.url}
    assert len(model.requests) == 3
    model.will("result = 7")
    (script,) = blocks_of("llm.md", "sh")
    script, replaced = re.subn(r"http://\S+", model.url, script)
    assert replaced == 1
    assert shell(script).splitlines()[-1] == "Result = 7"


@contextmanager
def around_mcp(fixture):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    # The SDK gives a server only a few of the variables, which do not say where this Strobe is.
    fixture("monkeypatch").setattr("mcp.client.stdio.DEFAULT_INHERITED_ENV_VARS", ["PATH", "SYSTEMROOT", "PYTHONPATH"])
    yield {}


@contextmanager
def around_planning(fixture):
    names = {}
    yield names
    (times,) = blocks_of("planning.md", "toml")
    for name, text in {"domain.pddl": names["domain"], "task.pddl": names["task"], "times.toml": times}.items():
        Path(name).write_text(text, encoding="utf-8")
    assert command("strobe plan domain.pddl task.pddl --schedule times.toml") == f"{names['timed']}\n"


@contextmanager
def around_pydantic_ai(fixture):
    pytest.importorskip("pydantic_ai", reason="needs the pydantic-ai extra")
    yield {}


@contextmanager
def around_semantic(fixture):
    from strobe.semantic import Embedder
    from tests.semantic.conftest import downloaded, require_large_models

    require_large_models()
    downloaded(Embedder())
    yield {}


@contextmanager
def around_serving(fixture):
    for module in ("a2a", "mcp"):
        pytest.importorskip(module, reason="needs the extras of the servers")
    yield {}


@contextmanager
def around_stores(fixture):
    def steady(text):
        return re.sub(r"bytes on base [\w.]+|\d{4}-\S+(\t\d+)?|[\d,.]+ (?=bytes|in memory|fuel|ms)", "...", text)

    yield {}
    (console,) = blocks_of("stores.md", "console")
    lines = re.findall(r"^\$ (.*)", console, re.MULTILINE)
    assert steady("".join(f"$ {line}\n{command(line)}" for line in lines)) == steady(console)


# Each gives the names that its page takes for granted, and afterwards runs the commands that go on from its Python.
AROUND = {
    "a2a.md": around_a2a,
    "frameworks.md": around_frameworks,
    "langgraph.md": around_langgraph,
    "llm.md": around_llm,
    "mcp.md": around_mcp,
    "operating.md": around_serving,
    "planning.md": around_planning,
    "pydantic-ai.md": around_pydantic_ai,
    "semantic.md": around_semantic,
    "serving.md": around_serving,
    "stores.md": around_stores,
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore:Legacy A2A tracing")
@pytest.mark.parametrize("page", [page for page in PAGES if ">>> " in text_of(page)])
def test_python(page, request):
    for name, source in files_of(page).items():
        Path(name).write_text(source, encoding="utf-8")
    with AROUND.get(page, nothing_special)(request.getfixturevalue) as names:
        examples = doctest.DocTestParser().get_doctest(text_of(page), {"__name__": "__main__", **names}, page, page, 0)
        failed, attempted = doctest.DocTestRunner(verbose=False).run(examples, clear_globs=False)
        assert (failed, attempted > 0) == (0, True)
        names.update(examples.globs)


@pytest.mark.parametrize(
    "paragraph", [each for page in PAGES for each in checked_paragraphs(page, "\n".join(blocks_of(page, "scheme")))]
)
def test_scheme(paragraph):
    check(paragraph)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_two_servers_haggle(request):
    start, port, files = request.getfixturevalue("serve"), request.getfixturevalue("free_port"), files_of("acl.md")
    (script,) = blocks_of("acl.md", "sh")
    selling, buying, asking = script.replace("\\\n", "").replace("7002", str(port)).splitlines()
    seller = start(*shlex.split(selling.replace("7001", "0"))[4:], name="seller", source=files["seller.scm"])
    buyer = start(*shlex.split(buying.replace("7001", str(seller.port)))[4:], name="buyer", source=files["buyer.scm"])
    shell(asking)
    lines = (line.split(" ", 2)[2].strip() for line in iter(buyer.next_log_line, None))
    log = list(islice((line for line in lines if " -> " in line), 10))
    assert log[-3:] == [
        "'buyer' -> 'seller': 'order' '(offer 100)'",
        "'seller' -> 'buyer': 'executed' 'sold'",
        "'buyer' -> 'ann': 'executed' '100'",
    ]


@pytest.mark.skipif(
    not sysconfig.get_config_var("Py_ENABLE_SHARED") or sys.platform == "win32", reason="needs a shared libpython"
)
def test_a_c_program_embeds_it():
    Path("examples").symlink_to(ROOT / "examples")
    (script,) = blocks_of("native.md", "sh")
    assert shell(script).splitlines()[-2:] == ['ann: ("green tea")', "shop: ()"]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sqlite3")), reason="needs curl and sqlite3")
def test_a_server_is_operated(request):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    script = "".join(block for block in blocks_of("operating.md", "sh") if "pg_dump" not in block)
    script = script.replace("7778", str(request.getfixturevalue("free_port")))
    output = shell(f"trap 'kill $SERVER 2> /dev/null || true' EXIT\n{script}")
    assert re.findall(r'"text":"(\d+)"', output) == ["5", "105", "5", "10", "5"]
    assert 'strobe_conversations{agent="shop"} 1.0' in output
    assert " ".join(re.search(r"`(turn failed: .*?)`", text_of("operating.md"), re.DOTALL)[1].split()) in output
    assert "4111" not in Path("shop.log").read_text(encoding="utf-8")
    assert command("strobe inspect shop.db") == ""


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_tutorial_is_served(request):
    pytest.importorskip("mcp", reason="needs the mcp extra")
    Path("app.py").write_text(files_of("tutorial.md")["app.py"], encoding="utf-8")
    script = "".join(blocks_of("tutorial.md", "sh")).replace("7778", str(request.getfixturevalue("free_port")))
    output = shell(f"trap 'kill $SERVER 2> /dev/null || true' EXIT\n{script}")
    answers = re.findall(r'"text":"(.*?)"', output)
    assert answers == re.findall(r"# answers (.*)", script) != []
    assert "basket = ['tea', 'cake']" in output


def test_a_store_on_postgres_is_dumped_and_restored(postgres_server, postgres_url, monkeypatch):
    (script,) = [block for block in blocks_of("operating.md", "sh") if "pg_dump" in block]
    order = strobe.Message("order", sender="ann", receiver="shop", content="(set! total (+ total 5)) total")
    with postgres_server.database() as restored:
        monkeypatch.setenv("STORE", postgres_url)
        monkeypatch.setenv("RESTORED", restored)
        for address, total in [(postgres_url, 5), (restored, 10)]:
            with strobe.Society(store=address) as society:
                society.agent("shop", "(define total 0)")
                assert society.ask(order).value == total
                if address == postgres_url:
                    assert shell(f"PATH=$PATH:{require_programs()}\n{script}").startswith("shop\tann")


def test_a_society_opens_on_postgres(postgres_url):
    (source,) = blocks_of("postgres.md", "python")
    source, replaced = re.subn(r'"postgresql://.*"', "url", source)
    assert replaced == 1
    exec(source, names := {"strobe": strobe, "url": postgres_url})
    with names["society"] as society:
        society.agent("shop")
        assert society.ask(strobe.Message.call("square", 3, sender="ann", receiver="shop")).value == 9


def test_no_block_is_forgotten():
    others = {
        (page, language)
        for page in PAGES
        for language, block in BLOCK.findall(text_of(page))
        if not (block.startswith(">>> ") or file_name(block) or (language == "scheme" and EXPECTATION.search(block)))
    }
    assert others == set(OTHER_BLOCKS)
