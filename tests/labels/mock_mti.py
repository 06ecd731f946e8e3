"""A loopback stand-in for NLM's login and batch service. Its terms and numbers are made up."""

import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

KEY = "made-up-key-0123"
TERMS = {
    "pneumothorax": "*Pneumothorax|C0000001|10|MH|note|TI|MM",
    "edema": "Edema|C0000002|10|MH|note||MM|0^5^0",
    "lungs": '*Lungs|C0000003|10|ET|Stands for "Lung";note|TI|MM;RC',
}


class MockMti(ThreadingHTTPServer):
    """`faults[step]` lists what the next requests to a step meet; None is no fault."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.faults = {"login": [], "ticket": [], "batch": []}
        self.steps, self.batches, self.forms = [], [], []
        self.tickets = set()
        self.closing = threading.Event()

    @property
    def settings(self):
        return {
            "method": "mti",
            "mti_email": "someone@example.org",
            "mti_url": f"{self.root}/batch",
            "mti_login_url": f"{self.root}/cas",
        }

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

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        url = urlsplit(self.path)
        steps = {"/cas/api-key": "login", "/cas/tickets/TGT-1": "ticket", "/batch": "gate"}
        step = {**steps, "/batch/run": "batch"}[url.path]
        self.server.steps.append(step)
        ticket = parse_qs(url.query).get("ticket", [""])[0]
        if step == "gate":
            return self._gate(ticket)
        faults = self.server.faults[step]
        fault = faults.pop(0) if faults else None
        if fault == "hang":
            return self.server.closing.wait()
        if fault == "drop":
            return None
        if fault is not None:
            return self._send(*fault)
        if step == "batch":
            return self._batch(body, ticket)
        form = parse_qs(body.decode())
        if step == "ticket":
            assert form == {"service": [f"{self.server.root}/batch"]}
            ticket = f"ST-{len(self.server.steps)}"
            self.server.tickets.add(ticket)
            return self._send(200, ticket)
        if form != {"apikey": [KEY]}:
            return self._send(401, f"Unknown key {form}")
        return self._send(201, f'<form action="{self.server.root}/cas/v1/api-key/TGT-1"></form>')

    def _gate(self, ticket):
        """A ticket is good once, and buys a cookie."""
        if ticket not in self.server.tickets:
            return self._send(403, "Spent ticket")
        self.server.tickets.remove(ticket)
        return self._send(302, "", {"Location": "/batch/run", "Set-Cookie": f"pass={ticket}"})

    def _batch(self, body, ticket):
        assert self.headers["Cookie"] == f"pass={ticket}"
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        form = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in message_from_bytes(head + body).get_payload()
        }
        upload = form.pop("UpLoad_File").decode("ascii")
        assert upload.endswith("\n")
        items = [line.split("|") for line in upload.splitlines()]
        self.server.forms.append({name: value.decode() for name, value in form.items()})
        self.server.batches.append([text for _, text in items[:-1]])
        lines = ["NOT DONE LOOP"]
        for number, (item, text) in enumerate(items):
            assert len(item) == 8
            if "poison" in text:
                lines.append(f"[{number}]: *** ERROR *** ERROR ***")
            else:
                lines += [f"{item}|{term}" for word, term in TERMS.items() if word in text.lower()]
        self._send(200, "\n".join(lines) + "\n")

    def _send(self, status, text, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(text), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())
