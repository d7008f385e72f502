"""The library loads once for the process, whatever comes between: so each test has a process of its own."""

import os
import signal

import pytest

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows does not fork")
SOURCE = "import asyncio, decimal, hashlib, statistics; hashlib.md5().digest(); decimal.Decimal(2).sqrt(); 7"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows has no timers")
def test_a_load_that_ctrl_c_interrupts_is_done_later(python_output):
    assert python_output(f"""
        import contextlib, signal, strobe, strobe.python_library, strobe.borrowed.table, hashlib

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        result, seconds = None, 0.0005
        while result is None:
            with contextlib.suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, seconds := seconds * 1.2)
                result = strobe.Environment(language="python").eval({SOURCE!r})
                signal.setitimer(signal.ITIMER_REAL, 0)
        print(result)
    """) == ["7"]


def test_a_deadline_during_a_load_leaves_the_module_whole(python_output):
    assert python_output(f"""
        import strobe

        env = strobe.Environment(language="python")
        try:
            env.eval({SOURCE!r} + "\\nwhile True: pass", limits=strobe.Limits(seconds=0.001))
        except strobe.OutOfTime:
            print(env.eval({SOURCE!r}))
    """) == ["7"]


def test_threads_load_at_once(python_output):
    assert (
        python_output("""
        import random, sys, strobe
        from concurrent.futures import ThreadPoolExecutor
        from strobe.python_library import MODULES

        def run(seed):
            env, names = strobe.Environment(language="python"), sorted(name for name in MODULES if name[0] != "_")
            for name in random.Random(seed).sample(names, len(names)):
                if name != "builtins":
                    env.eval(f"sum(range(30_000)); import {name}; dir({name})")
            restored = strobe.Environment.restore(env.snapshot())
            return restored.eval("json.dumps(statistics.median(map(int, re.findall('[0-9]', 'a7'))))")

        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(8) as pool:
            print(*pool.map(run, range(8)))
    """)
        == ["7"] * 8
    )


@forks
def test_the_first_fork_has_nothing_to_report(python_output):
    assert python_output("""
        import os, sys, strobe

        sys.unraisablehook = lambda fault: print(fault.exc_type.__name__)
        if os.fork() == 0:
            os._exit(0)
        print(os.wait()[1])
    """) == ["0"]


@forks
def test_a_child_can_load_what_another_thread_was_loading(python_output):
    assert python_output(f"""
        import os, signal, sys, threading, time, strobe

        def run():
            return strobe.Environment(language="python").eval({SOURCE!r})

        if os.fork() == 0:  # the first fork imports what Scheme needs, which would hide the race
            os._exit(0)
        statuses = {{os.wait()[1]}}
        sys.setswitchinterval(1e-5)
        thread, children = threading.Thread(target=run), []
        thread.start()
        while thread.is_alive() and len(children) < 12:
            children.append(os.fork())
            if children[-1] == 0:
                signal.alarm(60)
                os._exit(run() != 7)
            time.sleep(0.002)
        print(*statuses | {{os.waitpid(child, 0)[1] for child in children}})
    """) == ["0"]
