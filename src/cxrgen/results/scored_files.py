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
from cxrgen.results.page.document import STUDIES_PAGE, write_page
from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.patient_data import without_ids
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scored import SEED, Scored
from cxrgen.results.scores import Scores
from cxrgen.results.settings import PageSettings
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.text.constant_report import NORMAL_REPORT
from cxrgen.text.sentences import split_sentences

TABLES = ("language", "clinical", "comparisons", "observations")
PAGE, JSON = "index.html", "scores.json"


def per_study_table(scored: Scored) -> pd.DataFrame:
    return pd.concat([_per_study(scored, system) for system in scored.files], ignore_index=True)


def _per_study(scored: Scored, system: str) -> pd.DataFrame:
    """The file's rows in its order, and then the studies that it lacks."""
    file, studies = scored.files[system], scored.pairing.studies
    values = scored.evaluation.per_study[system, SEED].assign(reference=studies["reference"])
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
    """What `--json` prints, less the ids in warnings and a floor's report that is a patient's."""
    printed = scored.as_dict()
    for system in printed.get("systems", {"": printed}).values():
        system["warnings"] = list(map(without_ids, system["warnings"]))
        if system["floor"]["report"] != NORMAL_REPORT:
            system["floor"]["report"] = None
    return printed


def write_folder(
    scored: Scored,
    true_labels: pd.DataFrame,
    labels: Mapping[str, pd.DataFrame],
    uncertain_is_positive: bool,
    folder: Path,
) -> None:
    scores, pairing = Scores(scored.evaluation, list(scored.files), [scored.floor]), scored.pairing
    facts = {
        "scored": ", and ".join(file.phrase for file in pairing.files),
        "references": f"{shown(pairing.references.text_column)} in {pairing.references.path.name}",
        "split": pairing.split,
    }
    heading = Heading({"data": "your files", **facts, **scores.facts})
    tables = score_tables(scores)
    for name in TABLES:
        table = replace(tables[name], notes=[scored.floor_note, *tables[name].notes])
        write_result_table(table, heading, _table_paths(folder, name))
    write_text(json.dumps(_shareable(scored), indent=2, allow_nan=False) + "\n", folder / JSON)

    # A file that holds its own references may repeat an id.
    ids = pairing.studies["study_id"]
    ids = ids.mask(ids.duplicated(keep=False), ids + " (row " + (ids.index + 1).astype(str) + ")")
    systems = {}
    for name, reports in scored.reports.items():
        sentences = list(map(split_sentences, reports))
        origins = [[GENERATED] * len(report) for report in sentences]
        written = pd.DataFrame({"study_id": ids, "sentences": sentences, "origins": origins})
        stated = binarize(labels[name], uncertain_is_positive)
        systems[name] = SystemReports(written, findings_of(ids, stated))
    test = pd.DataFrame({"study_id": ids, "findings": pairing.studies["reference"]})
    true = findings_of(ids, binarize(true_labels, uncertain_is_positive))
    studies = browsed_studies(test, None, true, systems, PageSettings())
    stored = [_table_paths(folder, name)[-1] for name in TABLES]
    write_page(scores, stored, [], studies, {}, folder / PAGE)
