import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from cxrgen.errors import CxrgenError
from cxrgen.runtime import http
from cxrgen.sources import download as download_module
from cxrgen.sources.download import OFFICIAL_CHECKSUMS, download

ARCHIVE = bytes(range(256)) * 1000
CHECKSUM = hashlib.sha256(ARCHIVE).hexdigest()
PAGE = b"<!DOCTYPE html><html><body>Back soon</body></html>"


class ScriptedHandler(BaseHTTPRequestHandler):
    """Gives the server's next reply: a body, an error status, "busy", "cut" or "stall"."""

    def do_GET(self):
        reply = self.server.replies.pop(0)
        if isinstance(reply, int):
            self.send_error(reply)
            return
        if reply == "busy":
            self.send_response(503)
            self.send_header("Retry-After", "30")
            self.end_headers()
            return
        complete = isinstance(reply, bytes)
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply if complete else ARCHIVE)))
        self.end_headers()
        self.wfile.write(reply if complete else ARCHIVE[:100_000])
        if reply == "stall":
            self.server.finished.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(http, "time", SimpleNamespace(sleep=pauses.append))
    return pauses


@pytest.fixture
def serve(monkeypatch, pauses):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.finished = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()

        def serve(*replies):
            server.replies = list(replies)
            return f"http://127.0.0.1:{server.server_port}/films.tgz"

        yield serve
        server.finished.set()
        server.shutdown()


@pytest.mark.parametrize("checksum", [CHECKSUM, CHECKSUM.upper(), None])
def test_archive_arrives_with_a_progress_bar(serve, tmp_path, capsys, checksum):
    download(serve(ARCHIVE), tmp_path / "new" / "films.tgz", checksum)
    assert (tmp_path / "new" / "films.tgz").read_bytes() == ARCHIVE
    assert "films.tgz: 100%" in capsys.readouterr().err


def test_passing_faults_are_retried_with_growing_pauses(serve, tmp_path, pauses):
    download(serve(503, "cut", 429, ARCHIVE), tmp_path / "films.tgz", None)
    assert (tmp_path / "films.tgz").read_bytes() == ARCHIVE
    assert pauses == [2, 4, 8]


def test_server_can_ask_for_a_longer_pause(serve, tmp_path, pauses):
    download(serve("busy", ARCHIVE), tmp_path / "films.tgz", None)
    assert pauses == [30]


@pytest.mark.parametrize(
    ("replies", "checksum", "cause"),
    [
        ([404], None, "attempt 1.*404"),
        ([500, 503], None, "attempt 2.*503"),
        (["cut", "cut"], None, "attempt 2.*Connection broken"),
        ([PAGE], None, "HTML page"),
        ([PAGE], CHECKSUM, "HTML page"),
        ([b"other"], CHECKSUM, f"checksum [0-9a-f]+, not {CHECKSUM}"),
    ],
)
def test_failure_names_the_cause_and_leaves_nothing(serve, tmp_path, replies, checksum, cause):
    with pytest.raises(CxrgenError, match=f"films.tgz .*{cause}"):
        download(serve(*replies), tmp_path / "films.tgz", checksum, retries=1)
    assert not list(tmp_path.iterdir())


def test_silent_server_is_given_up(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(download_module, "TIMEOUT_SECONDS", 0.1)
    with pytest.raises(CxrgenError, match="timed out"):
        download(serve("stall"), tmp_path / "films.tgz", None, retries=0)
    assert not list(tmp_path.iterdir())


def test_malformed_url_is_not_retried(tmp_path, pauses):
    with pytest.raises(CxrgenError, match="Invalid URL"):
        download("http://", tmp_path / "films.tgz", None)
    assert not pauses


def test_recorded_checksum_is_that_of_the_real_reports(real_data):
    archive = real_data / "iu-xray/NLMCXR_reports.tgz"
    by_name = {url.rpartition("/")[2]: checksum for url, checksum in OFFICIAL_CHECKSUMS.items()}
    assert by_name[archive.name] == hashlib.sha256(archive.read_bytes()).hexdigest()
