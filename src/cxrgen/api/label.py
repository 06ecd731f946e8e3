"""`cxrgen.label`, and the labelling that it shares with `cxrgen label`."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_header import fold_name
from cxrgen.cli.labeler_options import labeler_settings
from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import filled
from cxrgen.exports.columns import GENERATED, TextColumns, are_copies
from cxrgen.exports.headings import Role
from cxrgen.exports.tables import flat_table
from cxrgen.labels.evidence import unreadable_warning
from cxrgen.labels.explanations import explain_labels
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.length_limit import check_lengths
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.observation_methods import label_texts
from cxrgen.labels.settings import LabelerSettings

REPORT, MESH, FINDINGS, EXPLANATION = "report", "mesh", "findings", "explanation"
_PHRASE = 6  # More words than this are a sentence, even without a full stop.
FilePath = str | os.PathLike[str]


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
    folder, terms, weights = (Path(at) if at else None for at in (rules, lexicon, checkpoint))
    settings = labeler_settings(labeler, weights)
    if explain and labeler != "builtin":
        raise CxrgenError(f"explain shows the built-in labeler's cues, and {labeler} has none.")
    given = _as_series(reports, column or REPORT)
    builtin, tagger = Labeler(folder), MeshTagger(terms, count_denied, folder)
    others = reports if isinstance(reports, pd.DataFrame) else pd.DataFrame()
    table = others.rename(columns=str).assign(**{str(column or REPORT): given.tolist()})
    texts = reports_in_table(table, column and str(column), builtin, "The table", "column=")
    check_lengths(texts, lambda index: f"The report at position {index}")
    if unreadable := sum(not builtin.is_readable(text) for text in texts):
        warnings.warn(unreadable_warning(unreadable, len(texts)), stacklevel=2)
    return label_columns(texts, settings, builtin, tagger, findings, explain).set_axis(given.index)


def reports_in_table(
    table: pd.DataFrame, column: str | None, labeler: Labeler, source: str, option: str
) -> list[str]:
    """Without reasoning or an echoed prompt. Beside other reports, `report` is no default."""
    if not len(table):
        return []
    records = (dict(zip(table.columns, row, strict=True)) for row in table.to_numpy(dtype=object))
    name = column or REPORT
    columns = TextColumns(Path(source), flat_table(enumerate(records), [fold_name(name)]))
    reports = columns.reports(name)
    roles = Role.OUTPUT, Role.REFERENCE, Role.LABEL, Role.REPORT, Role.UNKNOWN
    rivals = [
        other
        for other in ([] if column else columns.rivals(name, *roles))
        if _are_reports(filled(columns.table[other]), labeler)
        and (columns.roles[other] != Role.UNKNOWN or columns.variety(other) > 1 or len(table) == 1)
        and not are_copies(reports, columns.reports(other))  # A section of the same report.
    ]
    if rivals:
        raise columns.ambiguous(replace(GENERATED, setting=option), [name, *rivals])
    return reports


def _are_reports(texts: Sequence[str], labeler: Labeler) -> bool:
    """Whether most are sentences about a chest, and not remarks or the names of classes."""
    sentences = [text for text in texts if text.endswith(".") or len(text.split()) > _PHRASE]
    return 2 * sum(labeler.is_readable(text[:1000]) for text in sentences) > len(texts)


def label_columns(
    reports: Sequence[str],
    settings: LabelerSettings,
    labeler: Labeler,
    tagger: MeshTagger,
    findings: bool,
    explain: bool,
) -> pd.DataFrame:
    is_builtin = settings.method == "builtin"
    labels = labeler.label_all(reports) if is_builtin else label_texts(reports, settings)
    tag = cache(tagger.tag)
    labels[MESH] = [";".join(tag(report)) for report in reports]
    if findings:
        labels[FINDINGS] = ["; ".join(map(str, read_findings(r).findings)) for r in reports]
    if explain:
        labels[EXPLANATION] = [explain_labels(labeler, report) for report in reports]
    return labels


def _as_series(reports: str | Iterable[str | None] | pd.DataFrame, column: str) -> "pd.Series[str]":
    if isinstance(reports, os.PathLike) or (isinstance(reports, str) and os.path.isfile(reports)):  # noqa: PTH113
        raise CxrgenError(f"{reports} is a file. Give its table, as pandas.read_csv returns it.")
    if isinstance(reports, pd.DataFrame):
        if column not in reports:
            raise CxrgenError(f"The table has no column '{column}'. Name its reports with column=.")
        reports = reports[column]
    given = pd.Series([reports] if isinstance(reports, str) else reports, dtype=object)
    given = given.where(given.notna(), "")
    if others := [own for own in given if not isinstance(own, str)]:
        raise CxrgenError(f"Each report must be text, and one is {others[0]!r:.60}.")
    return given
