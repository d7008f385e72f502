"""A PostgreSQL server of the tests' own, on loopback, made from the programs that are installed."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest

from tests.ports import reserved_port

USER, PASSWORD = "strobe", "open-sesame"


class Server:
    def __init__(self, programs, home):
        self._programs, self._home = programs, home
        self._numbers = count()
        # PostgreSQL refuses to run as root.
        self._as_owner = {"user": "nobody", "cwd": home} if os.geteuid() == 0 else {}
        self.port = reserved_port()
        if self._as_owner:
            shutil.chown(home, "nobody")
        (home / "password").write_text(PASSWORD)
        (home / "password").chmod(0o644)
        options = ["--no-sync", "--no-locale", "--encoding=UTF8", "--auth=scram-sha-256", f"--username={USER}"]
        command = [programs / "initdb", *options, f"--pwfile={home / 'password'}", home / "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)

    def start(self):
        import psycopg

        command = [self._programs / "postgres", "-D", self._home / "data", "-h", "127.0.0.1", "-p", str(self.port)]
        with (self._home / "log").open("a") as log:
            self._process = subprocess.Popen([*command, "-k", "", "-F"], stderr=log, **self._as_owner)
        while self._process.poll() is None:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start:\n{(self._home / 'log').read_text()}")

    @property
    def process_id(self):
        return self._process.pid

    def stop(self):
        """At once and with no checkpoint, as in a crash."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def url(self, database="postgres"):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, parameters=None, *, url=None):
        import psycopg

        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def database(self):
        """The address of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        yield self.url(name)
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")


def require_programs():
    """The directory that holds PostgreSQL's server programs."""
    # Debian keeps them off the path.
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found and find_spec("psycopg"):
        return Path(found).resolve().parent
    reason = "psycopg is not installed" if found else "PostgreSQL's server (initdb, postgres) is not installed"
    return pytest.skip(reason)


@contextmanager
def running_server():
    programs = require_programs()
    # Not under pytest's directory, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="strobe-postgres-") as home:
        server = Server(programs, Path(home))
        server.start()
        try:
            yield server
        finally:
            server.stop()
