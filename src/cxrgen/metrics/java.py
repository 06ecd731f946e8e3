"""Finding and starting Java. The Snakefile imports this, so it stays light."""

import os
import shutil
import subprocess

# METEOR dies on a decimal comma, and the JVM prints warnings about its statistics file on stdout.
_OPTIONS = "-Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 -XX:-UsePerfData"


def java_available() -> bool:
    """Whether `java` is on PATH and starts: macOS has a `java` that only asks for an install."""
    if shutil.which("java") is None:
        return False
    try:
        return subprocess.run(["java", "-version"], capture_output=True, timeout=60).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def java_environment() -> dict[str, str]:
    """Our options go last in `_JAVA_OPTIONS`, because it overrides the command line."""
    return {**os.environ, "_JAVA_OPTIONS": f"{os.environ.get('_JAVA_OPTIONS', '')} {_OPTIONS}"}


def java_complaint(stderr: bytes) -> str:
    """The last thing that Java said, without its stack trace and its echo of the options."""
    lines = stderr.decode(errors="replace").splitlines()
    messages = [line for line in lines if line and not line.startswith(("\t", "Picked up "))]
    return messages[-1] if messages else "no message"
