"""The files that `cxrgen score` writes: a row for each study, the tables and the pages."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.artifacts import table_formats
from cxrgen.artifacts.atomic import write_text
from cxrgen.cli.score_result import SEED, Scored
from cxrgen.errors import CxrgenError
from cxrgen.exports.join import shown
from cxrgen.labels.observations import binarize
from cxrgen.metrics.schemas import GENERATED
from cxrgen.results.marks import findings_of
from cxrgen.results.page.document import STUDIES_PAGE, write_page
from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.patient_data import without_ids
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scores import Scores
from cxrgen.results.settings import PageSettings
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table
from cxrgen.text.constant_report import NORMAL_REPORT
from cxrgen.text.sentences import split_sentences

TABLES = ("language", "clinical", "comparisons", "observations")
PAGE, JSON = "index.html", "scores.json"


def check_outputs(per_study: Path | None, folder: Path | None, inputs: Sequence[Path]) -> None:
    """Before any scoring, so that a mistake costs no wait."""
    if per_study:
        table_formats.check_writable(per_study)
    planned = [(per_study, "--per-study")] if per_study else []
    if folder:
        tables = [path for name in TABLES for path in _table_paths(folder, name)]
        files = [folder / name for name in (PAGE, STUDIES_PAGE, JSON)]
        planned += [(path, "--output") for path in (*files, *tables)]
    places = [Path(os.path.realpath(path)) for path, _ in planned]
    for (path, option), place in zip(planned, places, strict=True):
        parent = next(filter(os.path.exists, place.parents))
        if os.path.exists(place) and not place.is_file():  # noqa: PTH110
            fault = "is not a regular file"
        elif not parent.is_dir() or not os.access(parent, os.W_OK):
            fault = f"cannot be written, as {parent} is not a folder open to you"
        elif any(_is_same(place, given) for given in inputs):
            fault = "is an input, which would be lost"
        elif sum(other.is_relative_to(place) for other in places) > 1:
            fault = "is needed by --output"
        else:
            continue
        raise CxrgenError(f"{path} {fault}. Choose another {option}.")


def write_outputs(scored: Scored, per_study: Path | None, folder: Path | None) -> None:
    try:
        if per_study:
            tables = [_per_study(scored, system) for system in scored.files]
            table_formats.write_table(pd.concat(tables, ignore_index=True), per_study)
        if folder:
            _write_folder(scored, folder)
    except OSError as error:
        raise CxrgenError(f"{error.filename} cannot be written: {error.strerror}.") from error


def _is_same(a: Path, b: Path) -> bool:
    try:
        return a.samefile(b)
    except OSError:
        return False


def _per_study(scored: Scored, system: str) -> pd.DataFrame:
    """The file's rows in its order, and then the studies that it lacks."""
    file, studies = scored.files[system], scored.pairing.studies
    values = scored.evaluation.per_study[system, SEED].assign(reference=studies["reference"])
    study_of = {row: study for study, row in enumerate(file.joined.rows) if row is not None}
    lacking = [study for study, row in enumerate(file.joined.rows) if row is None]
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


def _write_folder(scored: Scored, folder: Path) -> None:
    scores, pairing = Scores(scored.evaluation, list(scored.files), [scored.floor]), scored.pairing
    facts = {
        "scored": ", and ".join(file.joined.reading.phrase for file in pairing.files),
        "references": f"{shown(pairing.column)} in {pairing.references.name}",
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
        origins = [[GENERATED] * len(each) for each in sentences]
        written = pd.DataFrame({"study_id": ids, "sentences": sentences, "origins": origins})
        stated = binarize(scored.labels[name], scored.uncertain_is_positive)
        systems[name] = SystemReports(written, findings_of(ids, stated))
    test = pd.DataFrame({"study_id": ids, "findings": pairing.studies["reference"]})
    true = findings_of(ids, binarize(scored.true_labels, scored.uncertain_is_positive))
    studies = browsed_studies(test, None, true, systems, PageSettings())
    stored = [_table_paths(folder, name)[-1] for name in TABLES]
    write_page(scores, stored, [], studies, {}, folder / PAGE)
