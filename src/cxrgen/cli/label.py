"""`cxrgen label`: the observations and MeSH terms of each report in a table."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.spreadsheet import write_csv
from cxrgen.artifacts.user_tables import read_user_table
from cxrgen.errors import CxrgenError
from cxrgen.labels.explanations import explain_labels
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.length_limit import check_lengths
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.observations import OBSERVATIONS

MESH, EXPLANATION = "mesh", "explanation"


def label_file(
    source: Path,
    output: Path,
    *,
    column: str = "report",
    explain: bool = False,
    rules: Path | None = None,
    lexicon: Path | None = None,
    count_denied: bool = False,
) -> None:
    table = read_user_table(source, [column], keep_empty_rows=True)
    _check_output(source, output)
    _refuse_clashes(source, table, [*OBSERVATIONS, MESH, *([EXPLANATION] if explain else [])])
    reports = table[column].tolist()
    check_lengths(reports, lambda index: f"{source}, row {index + 1} below the header")

    labeler, tagger = Labeler(rules), MeshTagger(lexicon, count_denied, rules)
    labelled = pd.concat([table, labeler.label_all(reports)], axis=1)
    tag = cache(tagger.tag)
    labelled[MESH] = [";".join(tag(report)) for report in reports]
    if explain:
        labelled[EXPLANATION] = [explain_labels(labeler, report) for report in reports]
    try:
        write_csv(labelled, output.resolve())  # Through a link, not in place of it.
    except OSError as error:
        raise CxrgenError(
            f"{output} cannot be written: {error.strerror}. Choose another --output."
        ) from error


def _check_output(source: Path, output: Path) -> None:
    if output.exists() and not output.is_file():
        raise CxrgenError(f"{output} is not a regular file. Give --output the name of a CSV file.")
    if output.exists() and output.samefile(source):
        raise CxrgenError(f"{output} is the input, which would be lost. Choose another --output.")


def _refuse_clashes(source: Path, table: pd.DataFrame, added: Sequence[str]) -> None:
    if clashes := [name for name in added if name in table]:
        raise CxrgenError(
            f"{source} already has columns that the output adds: {', '.join(clashes)}. "
            "Rename or remove them."
        )
