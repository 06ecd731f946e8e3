"""`cxrgen label`: the observations and MeSH terms of each report in a table."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import pandas as pd
import typer

from cxrgen.api.label import (
    EXPLANATION,
    FINDINGS,
    MESH,
    REPORT,
    label_columns,
    reports_in_table,
)
from cxrgen.artifacts.table_formats import check_writable, read_numbered, write_table
from cxrgen.artifacts.table_header import Columns, NoHeaderError
from cxrgen.artifacts.text_files import UTF8
from cxrgen.cli.labeler_options import labeler_settings
from cxrgen.cli.write_errors import writing
from cxrgen.errors import CxrgenError
from cxrgen.labels.evidence import unreadable_warning
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.length_limit import check_lengths
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.observations import OBSERVATIONS


def label_file(
    source: Path,
    output: Path,
    *,
    column: str | None = None,
    explain: bool = False,
    findings: bool = False,
    rules: Path | None = None,
    lexicon: Path | None = None,
    count_denied: bool = False,
    method: str = "builtin",
    checkpoint: Path | None = None,
    encoding: str = UTF8,
) -> None:
    settings = labeler_settings(method, checkpoint)
    if explain and method != "builtin":
        raise CxrgenError(f"--explain shows the built-in labeler's cues, and {method} has none.")
    columns = Columns([column or REPORT], keep_others=True)
    try:
        table = read_numbered(source, columns, encoding, keep_empty_rows=True).whole(source)
    except NoHeaderError as error:
        raise CxrgenError(f"{error} Name the reports' column with --column.") from error
    _check_output(source, output)
    asked = compress([FINDINGS, EXPLANATION], [findings, explain])
    _refuse_clashes(source, table, [*OBSERVATIONS, MESH, *asked])
    labeler, tagger = Labeler(rules), MeshTagger(lexicon, count_denied, rules)
    reports = reports_in_table(table, column, labeler, str(source), "--column")
    check_lengths(reports, lambda index: f"{source}, row {index + 1} below the header")

    labels = label_columns(reports, settings, labeler, tagger, findings, explain)
    labelled = pd.concat([table, labels], axis=1)
    with writing(output, "--output"):
        write_table(labelled, output)
    if rows := [row for row, text in enumerate(reports, 1) if not labeler.is_readable(text)]:
        warning = unreadable_warning(len(rows), len(reports))
        typer.echo(f"Warning: {warning} The first is in row {rows[0]} below the header.", err=True)


def _check_output(source: Path, output: Path) -> None:
    check_writable(output)
    if output.exists() and not output.is_file():
        raise CxrgenError(f"{output} is not a regular file. Give --output the name of a table.")
    if output.exists() and output.samefile(source):
        raise CxrgenError(f"{output} is the input, which would be lost. Choose another --output.")


def _refuse_clashes(source: Path, table: pd.DataFrame, added: Sequence[str]) -> None:
    if clashes := [name for name in added if name in table]:
        raise CxrgenError(
            f"{source} already has columns that the output adds: {', '.join(clashes)}. "
            "Rename or remove them."
        )
