"""index.html: one offline page with the verdict, tables and studies, and figures and settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cxrgen import bundle
from cxrgen.artifacts.atomic import write_text
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.results.page.explanations import explain_system, explanations
from cxrgen.results.page.intervals import interval_plot
from cxrgen.results.page.studies import data_url
from cxrgen.results.page.verdict import headline_scores, verdict
from cxrgen.results.scores import Scores
from cxrgen.results.table import SIGNS, Heading, Row, Table, parts, show
from cxrgen.results.table_files import read_table, write_table

_DOWNLOADS = {"CSV": ("csv", "text/csv"), "LaTeX": ("tex", "application/x-tex")}
# The entries of a page without settings, whose reports no workflow made.
_FILE, _FIXED_REPORT = {"method": "imported"}, {"method": "floor", "floor": "constant"}


def write_page(
    scores: Scores,
    tables: Sequence[Path],
    figures: Sequence[Path],
    studies: Sequence[Mapping[str, Any]],
    settings: Mapping[str, Any],
    path: Path,
) -> None:
    """`tables` are JSON files, of which the first heads the page, and `figures` are PNG files.

    Without `settings`, the page is of reports that no workflow made.
    """
    environment = Environment(
        loader=FileSystemLoader(bundle.RESOURCES / "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "parts": parts,
        "row_names": _row_names,
        "downloads": _downloads,
        "signs": SIGNS,
        "explanations": explanations(),
    }
    read = {file.stem: read_table(file) for file in tables}
    entries = settings.get("systems") or {
        name: _FIXED_REPORT if name in scores.floors else _FILE for name in scores.systems
    }
    page = environment.get_template("index.html").render(
        heading=read[tables[0].stem][1],
        scores=scores,
        verdict=verdict(scores),
        plots=[interval_plot(scores, score) for score in headline_scores(scores)],
        systems={name: explain_system(entries[name]) for name in scores.systems},
        tables=read,
        figures={file.stem: data_url("image/png", file.read_bytes()) for file in figures},
        studies=studies,
        observations=OBSERVATIONS,
        settings=settings and yaml.safe_dump(dict(settings), sort_keys=False, allow_unicode=True),
    )
    write_text(page, path)


def _downloads(name: str, table: Table, heading: Heading) -> dict[str, tuple[str, str]]:
    """By format, a file's name and its address, which holds what the file of that name does."""
    found = {}
    with TemporaryDirectory() as folder:
        for label, (suffix, kind) in _DOWNLOADS.items():
            write_table(table, heading, [file := Path(folder) / f"{name}.{suffix}"])
            found[label] = file.name, data_url(f"{kind};charset=utf-8", file.read_bytes())
    return found


def _row_names(table: Table) -> list[list[str]]:
    """The page puts a row's names in one cell, which stays in view. A lone seed is left out."""
    columns = table.naming_columns
    if len({row.get("seed") for row in table.rows} - {None}) < 2:
        columns = [column for column in columns if column != "seed"]

    def name(row: Row, column: str) -> str:
        needs_heading = column in ("against", "lambda") or isinstance(row[column], int)
        return f"{column} {show(row[column])}" if needs_heading else show(row[column])

    return [[name(row, c) for c in columns if row.get(c) is not None] for row in table.rows]
