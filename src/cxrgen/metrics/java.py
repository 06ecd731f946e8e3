"""Whether Java can be had. The Snakefile imports this, so it stays light."""

import shutil
import subprocess


def java_available() -> bool:
    """Whether `java` is on PATH and starts: macOS has a `java` that only asks for an install."""
    if shutil.which("java") is None:
        return False
    try:
        return subprocess.run(["java", "-version"], capture_output=True, timeout=60).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
