"""The files that `score` writes: a row for each study, the tables and the pages."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts.atomic import write_text
from cxrgen.exports.join import shown
from cxrgen.labels.observations import binarize
from cxrgen.metrics.schemas import GENERATED
from cxrgen.results.marks import findings_of
from cxrgen.results.markup import to_latex
from cxrgen.results.page.document import STUDIES_PAGE, write_page
from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.paper_table import summary_table
from cxrgen.results.patient_data import group_names, without_ids
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scored import Scored
from cxrgen.results.settings import LatexSettings, PageSettings
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.text.constant_report import NORMAL_REPORT
from cxrgen.text.sentences import split_sentences

TABLES = ("summary", "clinical", "language", "groups", "errors", "comparisons", "observations")
PAGE, JSON = "index.html", "scores.json"


def per_study_table(scored: Scored) -> pd.DataFrame:
    runs = [(system, seed) for system, files in scored.files.items() for seed in range(len(files))]
    table = pd.concat([_per_study(scored, *run) for run in runs], ignore_index=True)
    return table if len(runs) > len(scored.files) else table.drop(columns="run")


def _per_study(scored: Scored, system: str, seed: int) -> pd.DataFrame:
    """The file's rows in its order, and then the studies that it lacks."""
    file, studies = scored.files[system][seed], scored.pairing.studies
    values = scored.evaluation.per_study[system, seed].assign(reference=studies["reference"])
    study_of = {row: study for study, row in enumerate(file.used) if row is not None}
    lacking = [study for study, row in enumerate(file.used) if row is None]
    causes = dict.fromkeys(studies["study_id"], "repeated")
    causes |= dict.fromkeys(scored.pairing.left_out, "no reference")
    notes = [
        "" if row in study_of else f"not scored: {causes.get(name, 'extra')}"
        for row, name in enumerate(file.ids)
    ]
    table = values.reindex([*(study_of.get(row, -1) for row in range(len(notes))), *lacking])
    table.insert(0, "study_id", [*file.ids, *studies["study_id"].iloc[lacking]])
    table.insert(0, "run", file.rows.path.name)
    table.insert(0, "system", system)
    texts = [*file.rows.texts, *[""] * len(lacking)]
    return table.assign(generated=texts, note=[*notes, *["no row: scored as empty"] * len(lacking)])


def folder_files(folder: Path) -> list[Path]:
    """Every file that `write_folder` writes."""
    tables = [path for name in TABLES for path in _table_paths(folder, name)]
    return [folder / PAGE, folder / STUDIES_PAGE, folder / JSON, *tables]


def _table_paths(folder: Path, name: str) -> list[Path]:
    return [folder / "tables" / f"{name}.{suffix}" for suffix in ("csv", "md", "tex", "json")]


def _shareable(scored: Scored) -> dict[str, Any]:
    """What `--json` prints, less ids, rare groups' names and a floor's report of a patient."""
    printed = scored.as_dict()
    for system in printed.get("systems", {"": printed}).values():
        system["warnings"] = list(map(without_ids, system["warnings"]))
        for scores in (system, system["floor"]):
            for column, groups in scores["groups"].items():
                names = group_names({value: group["patients"] for value, group in groups.items()})
                scores["groups"][column] = {names[value]: groups[value] for value in groups}
        if system["floor"]["report"] != NORMAL_REPORT:
            system["floor"]["report"] = None
    return printed


def write_latex(scored: Scored, latex: LatexSettings, path: Path) -> None:
    write_text(to_latex(summary_table(scored.scores, latex), _heading(scored)), path)


def _heading(scored: Scored) -> Heading:
    pairing = scored.pairing
    facts = {
        "scored": ", and ".join(scored.phrases),
        "references": f"{shown(pairing.references.text_column)} in {pairing.references.path.name}",
        "split": pairing.split,
    }
    return Heading(
        {"data": "your files", **facts, **scored.scores.facts}, floors=scored.scores.floors
    )


def write_folder(
    scored: Scored,
    true_labels: pd.DataFrame,
    labels: Mapping[str, pd.DataFrame],
    uncertain_is_positive: bool,
    latex: LatexSettings,
    folder: Path,
) -> None:
    """`labels` are those of each system's first run."""
    scores, pairing = scored.scores, scored.pairing
    tables = score_tables(scores, latex=latex)
    for name in TABLES:
        table = replace(tables[name], notes=[scored.floor_note, *tables[name].notes])
        write_result_table(table, _heading(scored), _table_paths(folder, name))
    write_text(json.dumps(_shareable(scored), indent=2, allow_nan=False) + "\n", folder / JSON)

    # A file that holds its own references may repeat an id.
    ids = pairing.studies["study_id"]
    ids = ids.mask(ids.duplicated(keep=False), ids + " (row " + (ids.index + 1).astype(str) + ")")
    systems = {}
    for name, reports in scored.reports.items():
        sentences = list(map(split_sentences, reports))
        origins = [[GENERATED] * len(report) for report in sentences]
        written = pd.DataFrame(
            {"study_id": ids, "sentences": sentences, "origins": origins}
        ).assign(generated=reports)
        stated = binarize(labels[name], uncertain_is_positive)
        systems[name] = SystemReports(written, findings_of(ids, stated))
    test = pd.DataFrame({"study_id": ids, "findings": pairing.studies["reference"]})
    true = findings_of(ids, binarize(true_labels, uncertain_is_positive))
    studies = browsed_studies(test, None, true, systems, PageSettings())
    on_page = [name for name in TABLES if name != "groups" or scored.evaluation.groups]
    stored = [_table_paths(folder, name)[-1] for name in on_page]
    write_page(scores, stored, [], studies, {}, folder / PAGE)
