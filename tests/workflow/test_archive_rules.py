import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from workflows import SteppedRun

pytestmark = pytest.mark.xdist_group("archives")

DOWNLOADED = "results/sources/iu/downloads/{}.archive"
UNPACKED = "results/sources/iu/unpacked/{}"


def write_archive(path, member, content):
    with tarfile.open(path, "w:gz") as archive:
        header = tarfile.TarInfo(member)
        header.size = len(content)
        archive.addfile(header, io.BytesIO(content))
    return path


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Reports on a loopback server, and films in a local archive."""
    public, folder = tmp_path_factory.mktemp("public"), tmp_path_factory.mktemp("served")
    reports = write_archive(public / "reports.tgz", "ecgen-radiology/1.xml", b"<eCitation/>")
    write_archive(folder / "films.tgz", "CXR1_1.png", b"a film")
    handler = partial(SimpleHTTPRequestHandler, directory=public)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        url = f"http://127.0.0.1:{server.server_port}/reports.tgz"
        checksum = hashlib.sha256(reports.read_bytes()).hexdigest()
        sources = {
            "iu": {"reports": url, "reports_sha256": checksum, "images": "films.tgz"},
            "altered": {"reader": "iu", "reports": url, "reports_sha256": "a" * 64, "images": url},
        }
        steps = {
            "download_archive": [DOWNLOADED.format("reports")],
            "unpack_archive": [UNPACKED.format(part) for part in ("reports", "images")],
        }
        yield SteppedRun(folder, {"sources": sources}, steps)
        server.shutdown()


def test_download_archive_stores_the_bytes_that_were_served(served):
    archive = served.through("download_archive").folder / DOWNLOADED.format("reports")
    expected = served.settings["sources"]["iu"]["reports_sha256"]
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == expected


def test_download_archive_refuses_a_wrong_checksum_without_a_traceback(served):
    target = "results/sources/altered/downloads/reports.archive"
    result = served.snakemake(target, "--allowed-rules", "download_archive")
    assert result.returncode != 0
    assert "Traceback" not in result.stdout
    assert not (served.folder / target).exists()
    log = served.folder / "results/sources/altered/logs/download_reports.log"
    assert "a" * 64 in log.read_text()


def test_unpack_archive_opens_downloaded_and_local_archives(served):
    unpacked = served.through("unpack_archive").folder / UNPACKED.format("")
    assert (unpacked / "reports/ecgen-radiology/1.xml").read_bytes() == b"<eCitation/>"
    assert (unpacked / "images/CXR1_1.png").read_bytes() == b"a film"
