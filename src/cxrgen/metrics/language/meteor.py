"""METEOR 1.5 from pycocoevalcap's jar.

pycocoevalcap's own wrapper has no time-out, and after any error it keeps a lock that hangs Python
at exit. So this speaks the jar's line protocol itself.
"""

import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from pycocoevalcap.meteor import meteor

from cxrgen.errors import CxrgenError
from cxrgen.metrics.java import java_complaint, java_environment
from cxrgen.metrics.metric import Metric, Reports, Score
from cxrgen.metrics.resampling import Floats

_JAR = Path(meteor.__file__).with_name(meteor.METEOR_JAR)
_COMMAND = ["java", "-Xmx2G", "-jar", str(_JAR), "-", "-", "-stdio", "-l", "en", "-norm"]
_SEPARATOR = " ||| "
_BREAKS_PROTOCOL = re.compile(r"\|{3,}|[\r\n]")
_NUMBERS = re.compile(r"\d[\d.E -]*")
# Columns of a pair's statistics. The first and the last are for the report, then the reference.
_LENGTHS, _CHUNKS, _MATCHED = slice(0, 2), -3, slice(-2, None)


class Meteor(Metric[Floats]):
    """One Java process, which is slow to start. `timeout` is the longest wait for one answer."""

    scores = (Score("meteor", "METEOR", table="language", compared=False),)

    def __init__(self, settings: Any = None, labeler: Any = None, timeout: float = 300) -> None:
        super().__init__(settings, labeler)
        self._timeout = timeout
        self._timed_out = False
        self._resources = ExitStack()
        # A pipe that nobody reads would fill up and stall Java.
        self._stderr = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process = self._resources.enter_context(
            subprocess.Popen(
                _COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                env=java_environment(),
                process_group=0,
            )
        )

    def statistics(self, references: Reports, reports: Reports) -> Floats:
        return self.counts(references.tokens, reports.tokens)

    def reduce(self, statistics: Floats, weights: Floats) -> Mapping[str, Floats]:
        return self.per_study(weights @ statistics)

    def per_study(self, statistics: Floats) -> Mapping[str, Floats]:
        return {"meteor": self.score(statistics)}

    def counts(self, references: Sequence[str], generated: Sequence[str]) -> Floats:
        """A row for each pair. A corpus is scored from the sum of its rows."""
        lines = [
            self._ask(["SCORE", *(_BREAKS_PROTOCOL.sub(" ", text) for text in pair)], lines=1)[0]
            for pair in zip(references, generated, strict=True)
        ]
        counts = np.array([line.split() for line in lines], dtype=np.float64)
        # As the jar sums them: a pair that matches whole, in one chunk, adds no chunk.
        whole = (counts[:, _MATCHED] == counts[:, _LENGTHS]).all(axis=1) & (counts[:, _CHUNKS] == 1)
        counts[whole, _CHUNKS] = 0
        return counts

    def score(self, counts: Floats) -> Floats:
        """The METEOR score of each row of counts."""
        totals = [" ".join(map(str, total)) for total in counts]
        answers = self._ask(["EVAL", *totals], lines=len(totals) + 1)
        return np.array(answers[:-1], dtype=np.float64)

    def close(self) -> None:
        self._kill()
        with suppress(BrokenPipeError):
            self._resources.close()

    def _ask(self, fields: Sequence[str], lines: int) -> list[str]:
        """Send one request, and read an answer of so many `lines`."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        watchdog = threading.Timer(self._timeout, self._time_out)
        watchdog.start()
        try:
            # A dead process shows below, as an empty answer.
            with suppress(BrokenPipeError):
                requests.write(_SEPARATOR.join(fields).encode(errors="replace") + b"\n")
                requests.flush()
            received = []
            for _ in range(lines):
                answer = answers.readline().decode(errors="replace").strip()
                if not _NUMBERS.fullmatch(answer):
                    raise self._failure(answer)
                received.append(answer)
            return received
        finally:
            watchdog.cancel()

    def _failure(self, answer: str) -> CxrgenError:
        self._kill()
        if self._timed_out:
            cause = f"gave no answer in {self._timeout:g} s"
        elif answer:
            cause = f"answered {answer[:200]!r} in place of numbers"
        else:
            self._stderr.seek(0)
            cause = f"ended with status {self._process.wait()} "
            cause += f"({java_complaint(self._stderr.read())})"
        return CxrgenError(
            f"{_JAR.name} {cause}. It needs a working Java and 2 GB of free memory. "
            "With no `java` on PATH, the other scores are made without METEOR."
        )

    def _time_out(self) -> None:
        self._timed_out = True
        self._kill()

    def _kill(self) -> None:
        # The whole group, because `java` may be a script whose child holds the pipes open.
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
