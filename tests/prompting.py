"""For `vlm` and `served`: made-up studies, and a loopback stand-in for a chat server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd

from cxrgen.methods.interface import Inputs, Studies
from cxrgen.methods.table import method_of


def studies(count, indications=None):
    """Study n has the films of seeds 2n and 2n + 1."""

    def read(rows, size):
        return np.array([[film(2 * n, size), film(2 * n + 1, size)] for n in rows.index])

    table = pd.DataFrame({"study_id": map(str, range(count))})
    return Studies(table.assign(indication=indications or ""), read, None)


def film(seed, size):
    return np.random.default_rng(seed).integers(0, 256, (size, size), dtype=np.uint8)


def prompted(method, cache=None, /, **settings):
    """The model, as the job that generates makes it."""
    system = {"method": method, "plugin": None, "settings": {"image_size": 16, **settings}}
    _, method, settings = method_of(system)
    return method.fit(settings, None, None, Inputs(cache=cache))


def reports(model, studies):
    return [prediction.report for prediction in model.generate(studies)]


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}


def prompt_of(body):
    return body["messages"][0]["content"][-1]["text"]


class MockChat(ThreadingHTTPServer):
    """The next requests get the replies in `script`, and later ones that of `reply`.

    A reply is a status, a body and perhaps headers, or "hang up" or "stall".
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.bodies, self.keys, self.paths = [], [], [], []
        self.reply = lambda body: completion(prompt_of(body))
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.paths.append(self.path)
        server.bodies.append(body)
        server.keys.append(self.headers["Authorization"])
        reply = server.script.pop(0) if server.script else server.reply(body)
        if reply == "stall":
            server.closing.wait(30)
        elif reply != "hang up":
            status, content, *headers = reply
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
