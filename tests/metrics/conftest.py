import os

import pytest

from cxrgen.metrics.java import java_available


@pytest.fixture(scope="session")
def java():
    if not java_available():
        pytest.skip("Java is not installed")


@pytest.fixture
def no_java(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    """A function that puts a shell script first on PATH, under the name `java`."""

    def install(script):
        path = tmp_path / "java"
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    return install
