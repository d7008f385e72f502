"""In a child of `os.fork`, what was inherited works or refuses at once, whatever other threads were doing."""

import subprocess
import sys

import pytest

START = """
import os, signal, sys, threading, time
from strobe import StrobeError
from strobe.llm import LanguageModel, forks
from strobe.logic import Knowledge
from strobe.semantic import Embedder, VectorIndex
embedder, index, kb = Embedder("sentence-transformers/all-MiniLM-L6-v2"), VectorIndex(2), Knowledge()

def in_child(work):
    if not (child := os.fork()):
        signal.alarm(60)
        try:
            outcome = work()
        except StrobeError as error:
            outcome = error
        os.write(1, str(outcome).encode() + os.linesep.encode())  # in one piece, since children end together
        os._exit(0)
    return child
"""


def printed(program, *arguments):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + program, *arguments]
    return subprocess.check_output(command, text=True, timeout=200).splitlines()


@pytest.mark.parametrize(
    ("work", "module"),
    [
        ("VectorIndex(2).add([1, 0])", "numba"),
        ("[index.add([[1, 0]] * 100_000) for _ in range(20)]", "numba"),
        ("embedder.embed('tea')", "tokenizers"),
        ("Knowledge().holds('true')", "strobe.logic_library"),
    ],
)
def test_a_child_that_is_forked_beside_a_busy_thread_works(english, work, module):
    program = f"""
threading.Thread(target=lambda: {work}).start()
while {module!r} not in sys.modules:
    time.sleep(0.001)
for _ in range(2):
    in_child(lambda: (len(index.add([0, 1])), embedder.embed("milk").text, kb.holds("1 < 2")))
    time.sleep(0.005)
os.wait(), os.wait()
"""
    assert printed(program) == ["(1, 'milk', True)"] * 2


def test_a_child_refuses_if_the_fork_could_not_wait_for_the_work(server):
    program = """
forks.LONGEST_DELAY_SECONDS = 0.01
started, forked, model = threading.Event(), threading.Event(), LanguageModel(sys.argv[1], "small")
async def stuck(texts):
    started.set(), forked.wait()
    return [[1, 0]]
threading.Thread(target=Embedder(stuck, threshold=0.5).embed, args=["tea"]).start()
started.wait()
for work in (lambda: model.prompt("hi"), lambda: embedder.embed("tea"), lambda: index.add([0, 1])):
    os.waitpid(in_child(work), 0)
forked.set()
print(model.prompt("hi"))
"""
    server.will("hello")
    refusal = "this process was forked while another thread was busy with a model; spawn the process"
    assert printed(program, server.url) == [refusal] * 3 + ["hello"]
