"""What a dry run knows of a cluster. Nothing is submitted, and no server is asked."""

import pytest
from workflows import COHORT, cxrgen

from cxrgen.planning.preflight import _means_this_machine

REPORTS = f"{COHORT}/reports/mine/seed0.parquet"
LOOPBACK = "url: 'http://127.0.0.1:8000/v1'"


@pytest.mark.parametrize(
    ("url", "arguments", "is_refused"),
    [
        (LOOPBACK, ["--slurm"], True),
        (LOOPBACK, [REPORTS], False),
        (LOOPBACK, ["--slurm", f"{COHORT}/samples.parquet"], False),
        ("url: 'http://server.invalid/v1', allow_remote: true", ["--slurm", REPORTS], False),
    ],
)
def test_loopback_server_is_refused_if_another_node_would_ask_it(
    tmp_path, url, arguments, is_refused
):
    (tmp_path / "config.yaml").write_text(
        f"systems: {{mine: {{method: served, model: m, {url}}}}}\n"
        "cohorts: {demo: {systems: [mine]}}"
    )
    result = cxrgen(tmp_path, "run", *arguments, "--dry-run")
    assert bool(result.returncode) == is_refused, result.stdout
    assert ("systems.mine.url: its job runs on another node" in result.stdout) == is_refused


def test_every_spelling_of_this_machine_is_known():
    here = ["localhost", "localhost.", "a.localhost", "127.0.1.1", "127.1", "0.0.0.0"]
    here += ["[::1]", "[::]", "[::ffff:127.0.0.1]"]
    elsewhere = ["node7", "localhost.example", "192.0.2.1", "[2001:db8::1]"]
    assert list(filter(_means_this_machine, here + elsewhere)) == here
