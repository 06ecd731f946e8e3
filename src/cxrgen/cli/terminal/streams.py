"""Output that survives a closed pipe, and the capture of what jobs print."""

import io
import os
import re
import tempfile
from typing import Any, TextIO

# As tqdm draws one.
PROGRESS_BAR = re.compile(r"(?P<title>.*?):? +(?P<share>\d+%)\|")


class _PipeTolerantFile(io.FileIO):
    """An error in writing would end Snakemake's thread that reports on jobs, and hang the run."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())  # For the jobs that inherit it too.
            return len(data)


def tolerant(descriptor: int) -> TextIO:
    file = io.BufferedWriter(_PipeTolerantFile(descriptor, "w", closefd=False))
    return io.TextIOWrapper(file, errors="backslashreplace", line_buffering=True)


class JobOutput:
    """Takes over this process's stdout and stderr, which jobs inherit, until it is closed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._saved = {number: os.dup(number) for number in (1, 2)}
        for number in self._saved:
            os.dup2(self._file.fileno(), number)

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def last_lines(self, count: int, since: int = 0) -> list[str]:
        """A progress bar counts as a line each time that it is drawn."""
        size = self.size
        start = max(since, size - 500 * count)
        text = os.pread(self._file.fileno(), size - start, start).decode(errors="replace")
        lines = re.sub(r"\x1b\[[\d;]*\w", "", text).splitlines()
        return [line for line in lines if line.strip()][-count:]

    def close(self) -> None:
        for number, saved in self._saved.items():
            os.dup2(saved, number)
            os.close(saved)
        self._file.close()
