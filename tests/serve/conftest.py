"""Servers in processes of their own, and a stand-in for another platform. All of them are on loopback."""

import email
import http.client
import os
import queue
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import strobe
from tests.ports import reserved_port

PATIENCE = 60
ENVELOPE = b'<?xml version="1.0"?>\n<envelope><params index="1"></params></envelope>'
SHOP = "(define total 0) (define (add! n) (set! total (+ total n)) total) (define (spin) (spin))"
TOKENS = {"ann": "a" * 20, "bob": "b" * 20}
# A total that has room for six times `LARGE`, and counts as full from five on.
SMALL_TOTAL = ("--max-memory", "34000000", "--memory", "5000000")
LARGE = "(define large (make-bytevector 4300000 1)) 1"
# An increment that lets other requests run between its read and its write.
SLOW_INCREMENT = "(let ((seen total)) (do ((i 0 (+ i 1))) ((= i 450000))) (set! total (+ seen 1)) total)"


class Peer(ThreadingHTTPServer):
    """Keeps the requests that it gets, and answers as JADE does, or with the statuses in `answers` first.

    A status of None is no answer at all.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), PeerHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/acc"
        self.requests = queue.Queue()
        self.answers = []

    def next_request(self):
        return self.requests.get(timeout=PATIENCE)

    def next_message(self):
        headers, body = self.next_request()
        whole = email.message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
        return strobe.acl.loads(whole.get_payload(1).get_payload(decode=True).decode())

    def message(self, content, performative="order", sender="ann", receiver="shop", **fields):
        fields = {"language": "scheme", "addresses": {sender: [self.url]}, **fields}
        return strobe.Message(performative, sender=sender, receiver=receiver, content=content, **fields)


class PeerHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answers.pop(0) if self.server.answers else "200 OK"
        self.server.requests.put((self.headers, body))
        # No length, and the connection stays open until the client leaves.
        if status is not None:
            self.wfile.write(f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n\r\n<html></html>\r\n".encode())
        self.close_connection = False

    def handle(self):
        with suppress(ConnectionError):
            super().handle()


class Server:
    def __init__(self, folder, target, options, variables, protocol):
        self.process = subprocess.Popen(
            [sys.executable, "-W", "error", "-m", "strobe", "serve", target, protocol, "--port", "0", *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(Path(strobe.__file__).parents[1]), **variables},
        )
        self.log = queue.Queue()
        self._reader = threading.Thread(target=lambda: [self.log.put(line) for line in self.process.stderr])
        self._reader.start()
        self.url = self.process.stdout.readline().rpartition(" ")[2].strip()
        self.port = urlsplit(self.url).port

    def request(self, body, headers=(), method="POST", path="/acc"):
        """Gives the status and the text of the answer."""
        assert self.port, f"the server did not start: {self.wait()}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, {"Content-Type": 'multipart/mixed ; boundary="b"', **dict(headers)})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def post(self, message, envelope=ENVELOPE, headers=()):
        payload = strobe.acl.dumps(message).encode() if isinstance(message, strobe.Message) else message
        parts = b"--b\r\nContent-Type: application/xml\r\n\r\n%b\r\n--b\r\nContent-Type: application/text\r\n\r\n%b"
        return self.request(parts % (envelope, payload) + b"\r\n--b--\r\n", headers)

    def next_log_line(self):
        return self.log.get(timeout=PATIENCE)

    def wait(self):
        """Gives the exit status and the rest of the log."""
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdout.close()
            self.process.stderr.close()
        return self.process.returncode, "".join(self.log.queue)


@contextmanager
def servers_in(folder):
    with ExitStack() as stack:

        def stop(server):
            server.process.terminate()
            assert "Traceback" not in server.wait()[1]

        def start(*options, name="shop", source=SHOP, variables=(), protocol="--fipa", suffix=".scm", target=None):
            if target is None:
                (folder / (target := name + suffix)).write_text(source, encoding="utf-8")
            server = Server(folder, target, options, dict(variables), protocol)
            stack.callback(stop, server)
            return server

        yield start


def tokens_in(folder):
    """The options that give a server `TOKENS`."""
    (folder / "tokens").write_text("".join(f"{name} {token}\n" for name, token in TOKENS.items()))
    return "--tokens", "tokens"


def unhurried(folder):
    """The variables with which a server that is stopping waits for its calls, however busy the machine is."""
    return _starting_with(folder, f"from strobe.serve import rules; rules.SECONDS_TO_FINISH = {PATIENCE}")


def forgetful(folder):
    """The variables with which a server that is full evicts a conversation however recently it was used."""
    return _starting_with(folder, "from strobe.serve import memory; memory.SECONDS_BEFORE_EVICTION = 0")


def never_blocking(folder):
    """The variables with which a server fails every commit, and every large read, that would block its event loop."""
    program = """if True:
        import asyncio
        from strobe.store.sql import SqlStore

        def commit(*arguments, commit=SqlStore.commit):
            assert asyncio._get_running_loop() is None
            commit(*arguments)

        def read(*arguments, read=SqlStore.read):
            record = read(*arguments)
            assert record is None or len(record.data) < 100_000 or asyncio._get_running_loop() is None
            return record

        SqlStore.commit, SqlStore.read = commit, read
    """
    return _starting_with(folder, program)


def erasing(folder):
    """The variables with which a server grants its guests `(erase partner)`."""
    program = """import strobe
add = strobe.Society.agent
def agent(self, *arguments, **options):
    added = add(self, *arguments, grants={"erase": lambda partner: added.erase(partner)}, **options)
    return added
strobe.Society.agent = agent
"""
    return _starting_with(folder, program)


def _starting_with(folder, program):
    (folder / "sitecustomize.py").write_text(program)
    return {"PYTHONPATH": f"{folder}{os.pathsep}{Path(strobe.__file__).parents[1]}"}


def bearer(name):
    return {"Authorization": f"Bearer {TOKENS[name]}"}


@contextmanager
def running_peer():
    with Peer() as peer:
        threading.Thread(target=peer.serve_forever, args=(0.02,)).start()
        try:
            yield peer
        finally:
            peer.shutdown()


@pytest.fixture
def serve(tmp_path):
    with servers_in(tmp_path) as start:
        yield start


@pytest.fixture
def peer():
    with running_peer() as peer:
        yield peer


@pytest.fixture
def other_peer():
    with running_peer() as peer:
        yield peer


@pytest.fixture(scope="module")
def lasting(tmp_path_factory):
    """One server and its peer for a whole module."""
    with running_peer() as peer, servers_in(tmp_path_factory.mktemp("lasting")) as start:
        yield start("--allow", peer.url), peer


@pytest.fixture
def free_port():
    return reserved_port()
