"""The table of `cxrgen predict`, saved as it grows so that a stopped run keeps its rows."""

import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import pandas as pd

from cxrgen.artifacts.atomic import copy_permissions
from cxrgen.artifacts.table_formats import check_writable, read_table, write_table
from cxrgen.cli.write_errors import writing
from cxrgen.errors import CxrgenError

DECIMALS = 4
# The file is replaced whole, so that it never holds half a row. A long one is saved less often.
PAUSE_PER_SECOND_OF_SAVING = 30


class GrowingTable:
    """Saves on leaving its `with` block too, for whatever cause.

    A table that was there stays until `finish`. Until then, the rows go to a new file beside it.
    """

    def __init__(self, output: Path, inputs: Sequence[str]) -> None:
        self._output, self._due = output, 0.0
        self.rows: list[dict[str, object]] = []
        self.saved = 0
        self.path: Path | None = None  # Where the saved rows are.
        # Tried first, so that an output that cannot be written costs no wait.
        with writing(output, "--output"):
            _check_output(output, inputs)
            output.resolve().parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=output.resolve().parent).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if len(self.rows) > self.saved:
            self._save()

    def save_if_due(self) -> None:
        if (start := time.monotonic()) >= self._due:
            self._save()
            self._due = start + PAUSE_PER_SECOND_OF_SAVING * (time.monotonic() - start)

    def finish(self) -> None:
        """Put the saved rows in the old table's place, unless failures would cost it reports."""
        if self.path and self.path != self._output:
            if loss := self._loss():
                raise CxrgenError(
                    f"{loss}. {self.whereabouts()} this run's rows. Mend the cause and run "
                    "again, or move that file over the old one."
                )
            with writing(self._output, "--output"):
                self.path.replace(self._output.resolve())
            self.path = self._output

    def _loss(self) -> str:
        """What the old table has that failed in this run, or the empty string."""
        failed = {str(row["study_id"]): row["error"] for row in self.rows if row["error"]}
        if not failed:
            return ""
        try:
            old = read_table(self._output, ["report"], optional=["study_id"])
        except CxrgenError:  # It is no table of reports.
            return ""
        listed = set(old.get("study_id", ()))
        old = old[old["report"].str.strip() != ""]
        reported = set(old.get("study_id", ()))
        if lost := [study for study in failed if study in reported]:
            return (
                f"Studies that failed and have a report in {self._output}: {len(lost)}, such as "
                f"{lost[0]} ({failed[lost[0]]})"
            )
        written = len(self.rows) - len(failed)
        # If the old table does not list a study that failed, only the counts can be compared.
        if len(old) > written and not listed.issuperset(failed):
            return (
                f"Studies that failed: {len(failed)}, which leaves fewer reports ({written}) than "
                f"{self._output} has ({len(old)})"
            )
        return ""

    def whereabouts(self) -> str:
        """The start of a sentence that says what the saved table has."""
        kept = "" if self.path == self._output else f"{self._output} is as it was, and "
        return f"{kept}{self.path} has"

    def _save(self) -> None:
        with writing(self._output, "--output"):
            if self.path is None:
                self.path = (
                    _new_file_beside(self._output) if self._output.exists() else self._output
                )
            write_table(pd.DataFrame(self.rows).round(DECIMALS), self.path)
        self.saved = len(self.rows)


def _new_file_beside(output: Path) -> Path:
    """Such as reports.partial1.csv. The rows of an earlier run that stopped keep their file."""
    suffix = "".join(output.suffixes[-2:]) if output.suffix.lower() == ".gz" else output.suffix
    number = 0
    while True:
        number += 1
        name = f"{output.name.removesuffix(suffix)}.partial{number}{suffix}"
        with suppress(FileExistsError):
            (path := output.resolve().with_name(name)).touch(0o600, exist_ok=False)
            copy_permissions(output, path)
            return path


def _check_output(output: Path, inputs: Sequence[str]) -> None:
    check_writable(output)
    if output.exists() and not output.is_file():
        raise CxrgenError(f"{output} is not a regular file. Give --output a file's name.")
    if output.exists() and os.path.realpath(output) in map(os.path.realpath, inputs):
        raise CxrgenError(f"{output} is an input, which would be lost. Choose another --output.")
