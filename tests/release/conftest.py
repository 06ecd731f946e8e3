"""Runs that the releases made, unpacked elsewhere. See make_run.py."""

import json
import os
import tarfile
from decimal import Decimal
from pathlib import Path

import pytest

from cxrgen.runtime.digests import file_state

TEN_YEARS = 10 * 365 * 86_400 * 10**9


def unpack(folder, name="run.tar.xz"):
    """With the files' times in their order, to the nanosecond, and before any clock's today."""
    with tarfile.open(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder)
        weights = folder / "own.safetensors"
        recorded = file_state(weights)
        for member in archive:
            time = int(Decimal(member.pax_headers["mtime"]) * 10**9) - TEN_YEARS
            os.utime(folder / member.name, ns=(time, time))
    # A user's large file is recorded by its time, so the records must be as old as the files.
    for record in (folder / "results/records").iterdir():
        record.write_text(record.read_text().replace(recorded, file_state(weights)))
    return folder


@pytest.fixture(scope="session")
def released_run(tmp_path_factory):
    """To be read only."""
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="session")
def format_2_run(tmp_path_factory):
    """To be read only."""
    return unpack(tmp_path_factory.mktemp("format-2"), "run-format-2.tar.xz")


@pytest.fixture(scope="module")
def moved_run(tmp_path_factory):
    """A copy that a module's tests may change."""
    return unpack(tmp_path_factory.mktemp("moved"))


@pytest.fixture(scope="session")
def released_predictions(released_run):
    """`studies` has each test study's films, and `models` what each model predicted from them."""
    return json.loads((released_run / "released" / "predictions.json").read_text())
