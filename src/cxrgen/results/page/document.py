"""Two offline pages: the results, with nothing of any patient, and beside them the studies."""

import gzip
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cxrgen import bundle
from cxrgen.artifacts.atomic import write_text
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.finding_errors import OUTCOMES
from cxrgen.results.page.studies import data_url
from cxrgen.results.page.verdict import IntervalPlot, headline_scores, verdict
from cxrgen.results.patient_data import (
    FIGURES_OF_PATIENTS,
    LONGEST_SETTING,
    TABLES_OF_PATIENTS,
    shareable_settings,
    without_ids,
)
from cxrgen.results.scores import Scores
from cxrgen.results.table import SIGNS, Heading, Row, Table, parts, show
from cxrgen.results.table_files import read_result_table, write_result_table


@dataclass(frozen=True)
class Explanation:
    text: str
    settings: str  # The system's settings that the text does not mention.


@cache
def explanations() -> Any:
    """A plain line on each system, score, table and figure."""
    return yaml.safe_load((bundle.RESOURCES / "page" / "explanations.yaml").read_bytes())


def explain_system(entry: Mapping[str, Any]) -> Explanation:
    """Describe a system by its method and settings, since its name is the user's to choose."""
    method = entry["method"]
    lines = explanations()["methods"].get(method, {"any": explanations()["other method"]})
    text, said = lines["any"], {"method", "base"} if "{base}" in lines["any"] else {"method"}
    for setting, value in entry.items():
        if isinstance(value, str) and value in lines.get("by", {}).get(setting, {}):
            text = lines["by"][setting][value]
            said.add(setting)
    settings = [
        f"{name}: {value}"
        for name, value in entry.items()
        if name not in said and isinstance(value, str | int | float)
        if len(str(value)) <= LONGEST_SETTING
    ]
    return Explanation(
        text.format(method=method, base=entry.get("base", "Its base")), "; ".join(settings)
    )


STUDIES_PAGE = "studies.html"
_DOWNLOADS = {"CSV": "csv", "LaTeX": "tex"}
# What a system and a floor are taken to be where no workflow made their reports.
_FILE, _FIXED_REPORT = {"method": "imported"}, {"method": "floor", "floor": "constant"}


def write_page(
    scores: Scores,
    tables: Sequence[Path],
    figures: Sequence[Path],
    studies: Sequence[Mapping[str, Any]],
    settings: Mapping[str, Any],
    path: Path,
) -> None:
    """Write the results to `path`, and all that is of patients to STUDIES_PAGE beside it.

    `tables` are JSON files, of which the first heads the pages, and `figures` are PNG files.
    Without `settings`, the pages are of reports that no workflow made.
    """
    environment = Environment(
        loader=FileSystemLoader(bundle.RESOURCES / "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    read = {file.stem: read_result_table(file) for file in tables}
    drawn = {file.stem: data_url("image/png", file.read_bytes()) for file in figures}
    environment.filters["yaml"] = partial(yaml.safe_dump, sort_keys=False, allow_unicode=True)
    environment.globals |= {
        "parts": parts,
        "row_names": _row_names,
        "downloads": _downloads,
        "signs": SIGNS,
        "explanations": explanations(),
        "heading": read[tables[0].stem][1],
        "scores": scores,
        "results_page": path.name,
        "studies_page": STUDIES_PAGE,
    }
    patient_tables = {name: read.pop(name) for name in TABLES_OF_PATIENTS if name in read}
    patient_figures = {name: drawn.pop(name) for name in FIGURES_OF_PATIENTS if name in drawn}
    of_patients = environment.get_template("studies.html").render(
        studies=studies,
        observations=OBSERVATIONS,
        findings=sorted(lexicon().findings),
        outcomes=OUTCOMES,
        caveats=dict.fromkeys(
            f"{warning['system']}: {warning['text']}"
            for warning in scores.evaluation.warnings
            if without_ids(warning["text"]) != warning["text"]
        ),
        tables=patient_tables,
        figures=patient_figures,
        settings=dict(settings),
    )

    shareable = shareable_settings(settings, f"(in {STUDIES_PAGE})")
    entries = shareable.get("systems") or {
        name: _FIXED_REPORT if name in scores.floors else _FILE for name in scores.systems
    }
    results = environment.get_template("index.html").render(
        verdict=verdict(scores),
        plots=[IntervalPlot(scores, score) for score in headline_scores(scores)],
        systems={name: explain_system(entries[name]) for name in scores.systems},
        tables=read,
        figures=drawn,
        moved={f"table-{name}": table.title for name, (table, _) in patient_tables.items()}
        | {f"figure-{name}": f"The figure of {name}" for name in patient_figures},
        settings=shareable,
    )
    write_text(of_patients, path.with_name(STUDIES_PAGE))
    write_text(results, path)


def _downloads(name: str, table: Table, heading: Heading) -> dict[str, tuple[str, str]]:
    """For each format, the name of the table's file, and a data URL with its content in gzip."""
    found = {}
    with TemporaryDirectory() as folder:
        for label, suffix in _DOWNLOADS.items():
            write_result_table(table, heading, [file := Path(folder) / f"{name}.{suffix}"])
            packed = gzip.compress(file.read_bytes(), mtime=0)
            found[label] = file.name, data_url("application/gzip", packed)
    return found


def _row_names(table: Table) -> list[list[str]]:
    """The page puts a row's names in one cell, which stays in view. A lone seed is left out."""
    columns = table.naming_columns
    if "system" in columns:  # A tag marks the floors.
        columns = [column for column in columns if column != "kind"]
    if len({row.get("seed") for row in table.rows} - {None}) < 2:
        columns = [column for column in columns if column != "seed"]

    def name(row: Row, column: str) -> str:
        needs_heading = column in ("against", "lambda") or isinstance(row[column], int)
        return f"{column} {show(row[column])}" if needs_heading else show(row[column])

    return [[name(row, c) for c in columns if row.get(c) is not None] for row in table.rows]
