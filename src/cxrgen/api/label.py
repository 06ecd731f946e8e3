"""The observations and MeSH terms of reports, in memory or in a table's file."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.api.arguments import FilePath, check_outputs, labeler_settings, writing
from cxrgen.artifacts.table_formats import check_writable, read_numbered, write_table
from cxrgen.artifacts.table_header import Columns, NoHeaderError, fold_name
from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import filled
from cxrgen.exports.columns import GENERATED, TextColumns, are_copies
from cxrgen.exports.forms import flat_table
from cxrgen.exports.headings import Role, spelled
from cxrgen.labels.evidence import unreadable_warning
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import Labeler, explain_labels, labeler_for
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.observation_methods import label_texts
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.sections import check_lengths

REPORT, MESH, FINDINGS, EXPLANATION = "report", "mesh", "findings", "explanation"
_PHRASE = 6  # More words than this are a sentence, even without a full stop.
_builtin_tagger = cache(MeshTagger)  # A user's files may change between calls, and ours do not.


def label(
    reports: str | Iterable[str | None] | pd.DataFrame,
    *,
    column: str | None = None,
    explain: bool = False,
    findings: bool = False,
    rules: FilePath | None = None,
    lexicon: FilePath | None = None,
    count_denied: bool = False,
    labeler: str = "builtin",
    checkpoint: FilePath | None = None,
) -> pd.DataFrame:
    """The columns that `cxrgen label` adds, with a row for each report.

    `reports` is one text, several, or a table with them in `column`. A pandas index is kept.
    """
    name = _heading(reports, column or REPORT)
    texts = _as_series(reports[name] if isinstance(reports, pd.DataFrame) else reports)
    others = reports if isinstance(reports, pd.DataFrame) else pd.DataFrame()
    # Only text could be another column of reports, and other cells may be of any kind.
    others = others.astype(object).map(lambda cell: cell if isinstance(cell, str) else "")
    table = others.set_axis(list(map(str, others)), axis=1).assign(**{str(name): texts.tolist()})
    options = explain, findings, rules, lexicon, count_denied, labeler, checkpoint
    labels, unreadable = _label_table(table, None, str(name), bool(column), *options)
    if unreadable:
        warnings.warn(unreadable_warning(len(unreadable), len(labels)), stacklevel=2)
    return labels.set_axis(texts.index)


def label_file(
    table: FilePath,
    output: FilePath,
    *,
    column: str | None = None,
    encoding: str = UTF8,
    **options: Any,
) -> list[str]:
    """Write the table with its labels added, and return the warnings. `options` are `label`'s."""
    source, output, name = Path(table), Path(output), column or REPORT
    columns = Columns([name], keep_others=True)
    try:
        given = read_numbered(source, columns, encoding, keep_empty_rows=True).whole(source)
    except NoHeaderError as error:
        raise CxrgenError(f"{error} Name the reports' column with --column.") from error
    check_writable(output)
    check_outputs([(output, "--output")], [source])
    asked = compress([FINDINGS, EXPLANATION], map(options.get, ["findings", "explain"]))
    if clashes := [added for added in (*OBSERVATIONS, MESH, *asked) if added in given]:
        raise CxrgenError(
            f"{source} already has columns that the output adds: {', '.join(clashes)}. "
            "Rename or remove them."
        )
    labels, unreadable = _label_table(given, source, name, bool(column), **options)
    with writing(output, "--output"):
        write_table(pd.concat([given, labels], axis=1), output)
    warning = unreadable_warning(len(unreadable), len(labels))
    return [f"{warning} The first is in row {row + 1} below the header." for row in unreadable[:1]]


def _label_table(
    table: pd.DataFrame,
    file: Path | None,
    name: str,
    is_named: bool,
    explain: bool = False,
    findings: bool = False,
    rules: FilePath | None = None,
    lexicon: FilePath | None = None,
    count_denied: bool = False,
    labeler: str = "builtin",
    checkpoint: FilePath | None = None,
) -> tuple[pd.DataFrame, list[int]]:
    """The labels of the column `name`, and the positions of the reports that cannot be read."""
    settings = labeler_settings(labeler, checkpoint)
    if explain and labeler != "builtin":
        raise CxrgenError(f"--explain shows the built-in labeler's cues, and {labeler} has none.")
    folder, terms = (Path(path) if path else None for path in (rules, lexicon))
    builtin = labeler_for(folder)
    tagger = (MeshTagger if folder or terms else _builtin_tagger)(terms, count_denied, folder)
    reports = _reports_in(table, file, name, is_named, builtin)
    if file:
        check_lengths(reports, lambda index: f"{file}, row {index + 1} below the header")
    else:
        check_lengths(reports, lambda index: f"The report at position {index}")

    labels = builtin.label_all(reports) if labeler == "builtin" else label_texts(reports, settings)
    labels[MESH] = [";".join(tagger.tag_sentences(builtin.sentences(report))) for report in reports]
    if findings:
        labels[FINDINGS] = ["; ".join(map(str, read_findings(r).findings)) for r in reports]
    if explain:
        labels[EXPLANATION] = [explain_labels(builtin, report) for report in reports]
    return labels, [index for index, text in enumerate(reports) if not builtin.is_readable(text)]


def _reports_in(
    table: pd.DataFrame, file: Path | None, name: str, is_named: bool, labeler: Labeler
) -> list[str]:
    """The texts without reasoning or prompts. Of two columns of reports, one must be named."""
    if not len(table):
        return []
    records = (dict(zip(table.columns, row, strict=True)) for row in table.to_numpy(dtype=object))
    path, option = (file, "--column") if file else (Path("The table"), "column=")
    columns = TextColumns(path, flat_table(enumerate(records), [fold_name(name)]))
    reports = columns.reports(name)
    roles = Role.OUTPUT, Role.REFERENCE, Role.LABEL, Role.REPORT, Role.UNKNOWN
    rivals = [
        other
        for other in ([] if is_named else columns.rivals(name, *roles))
        if _are_reports(filled(columns.table[other]), labeler)
        and (columns.roles[other] != Role.UNKNOWN or columns.variety(other) > 1 or len(table) == 1)
        and not are_copies(reports, columns.reports(other))  # A section of the same report.
    ]
    if rivals:
        raise columns.ambiguous(replace(GENERATED, option=option), [name, *rivals])
    return reports


def _are_reports(texts: Sequence[str], labeler: Labeler) -> bool:
    """Whether most are sentences about a chest, and not remarks or the names of classes."""
    sentences = [text for text in texts if text.endswith(".") or len(text.split()) > _PHRASE]
    return 2 * sum(labeler.is_readable(text[:1000]) for text in sentences) > len(texts)


def _heading(reports: object, column: str) -> str:
    """The table's spelling of `column`, which is found whatever its case, as in a file."""
    if not isinstance(reports, pd.DataFrame) or column in reports:
        return column
    if found := spelled([str(column)], (name for name in reports if isinstance(name, str))):
        return found[0]
    raise CxrgenError(f"The table has no column '{column}'. Name its reports with column=.")


def _as_series(reports: str | Iterable[str | None]) -> "pd.Series[str]":
    if isinstance(reports, os.PathLike) or (isinstance(reports, str) and os.path.isfile(reports)):  # noqa: PTH113
        raise CxrgenError(f"{reports} is a file. Give its table, as pandas.read_csv returns it.")
    given = pd.Series([reports] if isinstance(reports, str) else reports, dtype=object)
    given = given.where(given.notna(), "")
    if others := [cell for cell in given if not isinstance(cell, str)]:
        raise CxrgenError(f"Each report must be text, and one is {others[0]!r:.60}.")
    return given
