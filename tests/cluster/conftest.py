import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cxrgen.sources.phantom.collection import draw_collection


@pytest.fixture(scope="session")
def phantoms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phantoms")
    parts = (folder / name for name in ("reports", "images", "truth.parquet"))
    draw_collection(*parts, studies=60, size=32, seed=0)
    return folder


@pytest.fixture(scope="session")
def served_iu(phantoms):
    """The settings of an IU source whose two archives are on a loopback server."""
    handler = partial(SimpleHTTPRequestHandler, directory=phantoms)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = {}
        for part in ("reports", "images"):
            shutil.make_archive(phantoms / part, "gztar", phantoms / part)
            source[part] = f"http://127.0.0.1:{server.server_port}/{part}.tar.gz"
        yield source
        server.shutdown()
