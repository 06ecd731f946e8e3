"""`served` against `transformers serve` on loopback, which `transformers[serving]` installs."""

import os
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
from prompting import prompted, reports, studies

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(find_spec, ("accelerate", "fastapi", "openai", "uvicorn"))),
        reason="transformers[serving] is not installed",
    ),
]


@pytest.fixture
def url(tiny_vlm, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", tiny_vlm]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    log, offline = tmp_path / "server.log", os.environ | {"HF_HUB_OFFLINE": "1"}
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=offline) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text():
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_served_model_answers_as_it_does_in_process(tiny_vlm, url):
    asking = {"model": str(tiny_vlm), "prompt": "the heart", "views": "both", "max_new_tokens": 8}
    local, served = prompted("vlm", **asking), prompted("served", url=url, **asking)
    expected = reports(local, studies(6))
    assert len(set(expected)) > 1
    assert reports(served, studies(6)) == expected
    assert served.check(studies(6)) == local.check(studies(6)) != []
