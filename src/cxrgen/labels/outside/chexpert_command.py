"""Run a user's installed CheXpert labeler, and check what it gives back."""

import csv
import logging
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NEGATIVE, POSITIVE
from cxrgen.labels.outside.imported_labels import (
    LabelTable,
    comparable,
    labels_at,
    read_label_table,
)

logger = logging.getLogger(__name__)

# The labeler writes nothing until its end, so a broken one is found only after a whole batch.
BATCH_SIZE = 1000
# When its parser fails, the labeler says nothing and leaves every mention positive.
CANARIES = (
    ("There is no pneumothorax.", "Pneumothorax", NEGATIVE),
    ("There is a large pleural effusion.", "Pleural Effusion", POSITIVE),
)
_SHOWN_LINES = 10


def label_with_command(texts: Sequence[str], command: str, folder: Path | None) -> pd.DataFrame:
    """A row per text. Each different text is sent once, and one without words is not sent."""
    lines = [_as_line(text) for text in texts]
    distinct = list(dict.fromkeys(filter(None, lines)))
    batches = []
    for start in range(0, len(distinct) or 1, BATCH_SIZE):
        batch = distinct[start : start + BATCH_SIZE]
        sent = [*batch, *(sentence for sentence, _, _ in CANARIES)]
        table = _run(sent, command, folder)
        _check(table, sent, command)
        batches.append(table.labels[: len(batch)])
        logger.info("Labelled %d of %d different reports.", start + len(batch), len(distinct))
    row_of = {line: row for row, line in enumerate(distinct)}
    return labels_at(pd.concat(batches, ignore_index=True), [row_of.get(line) for line in lines])


def _as_line(text: str) -> str:
    """The labeler reads with pandas, which drops a blank line and takes "None" for no value."""
    if not any(character.isalpha() for character in text):
        return ""
    line = " ".join(text.replace("\0", " ").split())
    return line if line.endswith(".") else f"{line}."


def _run(lines: list[str], command: str, folder: Path | None) -> LabelTable:
    with tempfile.TemporaryDirectory(prefix="cxrgen-labeler-") as scratch:
        reports, labels = Path(scratch, "reports.csv"), Path(scratch, "labels.csv")
        with reports.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(zip(lines))
        places = {"{input}": str(reports), "{output}": str(labels), "{scratch}": scratch}
        arguments = [
            re.sub(r"\{\w+\}", lambda name: places.get(name[0], name[0]), argument)
            for argument in shlex.split(command)
        ]
        try:
            process = subprocess.run(
                arguments,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        except OSError as error:
            raise CxrgenError(
                f"The labeler `{command}` cannot be started: {error}. Check the settings "
                "`command` and `command_folder`. No shell reads it, so write paths in full."
            ) from error
        if process.returncode or not labels.is_file():
            fault = f"ended with status {process.returncode}"
            raise CxrgenError(
                f"The labeler `{command}` {fault if process.returncode else 'wrote no {output}'}. "
                "Try it by hand on a small file. Its last lines were:\n"
                + "\n".join(process.stdout.splitlines()[-_SHOWN_LINES:])
            )
        try:
            return read_label_table(labels)
        except CxrgenError as error:
            raise CxrgenError(f"The labeler `{command}` wrote a faulty table. {error}") from error


def _check(table: LabelTable, sent: list[str], command: str) -> None:
    if len(table.labels) != len(sent):
        raise CxrgenError(
            f"The labeler `{command}` was given {len(sent)} reports and wrote {len(table.labels)} "
            "rows. It must read a CSV file without a header, and write a row for each report."
        )
    if table.texts is None or list(map(comparable, table.texts)) != list(map(comparable, sent)):
        raise CxrgenError(
            f"The labeler `{command}` did not give back the reports in the order sent. "
            "It must repeat each one in the column `Reports`."
        )
    for row, (sentence, observation, expected) in enumerate(CANARIES, len(sent) - len(CANARIES)):
        found = table.labels[observation].iloc[row]
        if pd.isna(found) or found != expected:
            raise CxrgenError(
                f"The labeler `{command}` gave '{sentence}' the {observation} label "
                f"{'(empty)' if pd.isna(found) else found}, not {expected}. The CheXpert labeler "
                "fails silently like this when its parser or NegBio is broken. Install it again "
                "with the versions that it pins."
            )
