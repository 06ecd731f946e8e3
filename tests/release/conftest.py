"""A run that the release made, unpacked elsewhere. See make_run.py."""

import json
import os
import tarfile
from decimal import Decimal
from pathlib import Path

import pytest

TEN_YEARS = 10 * 365 * 86_400 * 10**9


def unpack(folder):
    """With the files' times in their order, to the nanosecond, and before any clock's today."""
    with tarfile.open(Path(__file__).with_name("run.tar.xz")) as archive:
        archive.extractall(folder)
        for member in archive:
            time = int(Decimal(member.pax_headers["mtime"]) * 10**9) - TEN_YEARS
            os.utime(folder / member.name, ns=(time, time))
    return folder


@pytest.fixture(scope="session")
def released_run(tmp_path_factory):
    """To be read only."""
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def moved_run(tmp_path_factory):
    """A copy that a module's tests may change."""
    return unpack(tmp_path_factory.mktemp("moved"))


@pytest.fixture(scope="session")
def released_predictions(released_run):
    """`studies` has each test study's films, and `models` what each model predicted from them."""
    return json.loads((released_run / "released" / "predictions.json").read_text())
