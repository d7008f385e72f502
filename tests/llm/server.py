"""An OpenAI-compatible server on loopback that answers from a script, and records what it was asked."""

import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        step = self.server.script.popleft() if self.server.script else self.server.otherwise
        with suppress(ConnectionError):
            (says(step) if isinstance(step, str) else step)(self)

    def send(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def answers(status, body, **headers):
    return lambda handler: handler.send(status, body, {"Retry-After-Ms": 1, **headers})


def says(text, finish_reason="stop", **more):
    message = {"role": "assistant", "content": text, **more}
    return answers(200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def hangs(handler):
    """Until the client goes away."""
    handler.server.waiting.set()
    handler.rfile.read(1)
    handler.server.abandoned.set()


def trickles(handler):
    handler.send(200, b" ", {"Content-Length": 10**6})
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b" ")


def hangs_up(handler):
    handler.close_connection = True


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests = deque(), []
        self.otherwise = answers(400, {"error": {"message": "the script has ended"}})
        self.waiting, self.abandoned, self.closing = threading.Event(), threading.Event(), threading.Event()

    def will(self, *steps):
        self.script.extend(steps)

    @property
    def prompts(self):
        return [request.body["messages"][-1]["content"] for request in self.requests]


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()
