"""`cxrgen score`: files of reports against their references, beside a floor and each other."""

import json
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from cxrgen.artifacts.text_files import check_encoding
from cxrgen.cli.labeler_options import labeler_settings
from cxrgen.cli.score_outputs import check_outputs, write_outputs
from cxrgen.cli.score_result import SEED, Scored, records
from cxrgen.errors import CxrgenError
from cxrgen.exports.headings import BARE
from cxrgen.exports.references import Pairing, pair
from cxrgen.exports.settings import ReportFile
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observation_methods import label_texts
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.registry import DEFAULT_METRICS, METRICS, choose_metrics, metric_of
from cxrgen.metrics.schemas import SHUFFLED
from cxrgen.metrics.settings import ScoringSettings, Tokens
from cxrgen.plugins.part import Part
from cxrgen.plugins.reader import read_plugins
from cxrgen.sources.collection import natural_order
from cxrgen.text.constant_report import choose_constant, cross_validated_constants
from cxrgen.text.sentences import split_sentences

FLOOR = "constant"
_ON_THE_PAGE = {"cider", "clinical", "findings"}  # Its verdict and warnings rest on these.

# A file, or what a JSON file would hold: texts in order, texts by id, or a table.
Source = str | os.PathLike[str] | Sequence[Any] | Mapping[Any, Any] | pd.DataFrame


def score(
    *reports: Source,
    references: Source | None = None,
    per_study: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What `cxrgen score --json` prints. `options` are its others, such as `tokens="r2gen"`."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"reports_{n + 1}" for n in range(len(reports))]
        files = [
            _as_file(own, Path(folder, name)) for own, name in zip(reports, names, strict=True)
        ]
        truth = None if references is None else _as_file(references, Path(folder, "references"))
        table, pages = (None if path is None else Path(path) for path in (per_study, output))
        return score_files(files, truth, per_study=table, output=pages, **options).as_dict()


def score_files(
    files: Sequence[Path],
    references: Path | None,
    *,
    per_study: Path | None = None,
    output: Path | None = None,
    tokens: Tokens = "coco",
    split: str | None = None,
    id_column: str | None = None,
    report_column: str | None = None,
    reference_column: str | None = None,
    order: Path | None = None,
    repeats: Literal["refuse", "first"] = "refuse",
    metrics: Sequence[str] = (),
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    plugins: Sequence[Path] = (),
    labeler: str = "builtin",
    checkpoint: Path | None = None,
    uncertain: Literal["positive", "negative"] = "positive",
    encoding: str = "utf-8",
) -> Scored:
    names = system_names(files)
    if id_column and order:
        raise CxrgenError("--id-column and --order both say whose the reports are. Keep one.")
    inputs = [Path(path) for path in (*files, references, order, checkpoint, *plugins) if path]
    check_outputs(per_study, output, inputs)
    parts = read_plugins(map(Path, plugins), {"metric": METRICS})
    plugged = {name: part for (kind, name), part in parts.items() if kind == "metric"}
    labelling = labeler_settings(labeler, checkpoint)
    if uncertain not in ("positive", "negative"):
        raise CxrgenError(f"--uncertain is positive or negative, not '{uncertain}'.")
    skipped = _skipped(metrics, only, skip, plugged, has_page=output is not None)
    settings = ScoringSettings(
        tokens=tokens,
        uncertain_is_positive=uncertain == "positive",
        metrics=[*plugged, _asked(metrics, only)],
    )
    choose_metrics(settings.chosen_metrics, plugged)  # A wrong name costs no wait.

    try:
        check_encoding(encoding)
    except ValueError as error:
        raise CxrgenError(f"--encoding: {error}.") from error
    columns = {"id_column": id_column, "report_column": report_column}
    given = [
        ReportFile(reports=file, order=order, repeats=repeats, encoding=encoding, **columns)
        for file in files
    ]
    pairing = pair(given, references, reference_column, split)
    submissions = dict(zip(names, pairing.files, strict=True))
    floor = FLOOR if FLOOR not in names else f"{FLOOR} (floor)"
    texts = {name: own.joined.reports for name, own in submissions.items()}
    texts[floor] = _floor_reports(pairing)

    studies = pairing.studies[["reference", "patient_id"]]
    studies = studies.assign(patient_id=studies["patient_id"].where(studies["patient_id"] != ""))
    sides, count = [list(studies["reference"]), *texts.values()], len(studies)
    flat = [text for side in sides for text in side]  # So that a model is loaded once.
    every = (
        builtin_labeler().label_all(flat) if labeler == "builtin" else label_texts(flat, labelling)
    )
    true, *found = (
        every[n : n + count].reset_index(drop=True) for n in range(0, len(every), count)
    )
    labels = dict(zip(texts, found, strict=True))
    caveats = {name: [*pairing.warnings, *own.joined.warnings] for name, own in submissions.items()}
    # In a cohort's order, so that the resamples and shuffles are those of the workflow.
    rows = pairing.studies["study_id"].map(natural_order).sort_values(kind="stable").index
    runs = []
    for name, reports in texts.items():
        tables = (studies.assign(generated=reports), true, labels[name])
        written, wanted, stated = (table.loc[rows] for table in tables)
        runs.append(Run(name, SEED, written, wanted, stated, caveats.get(name, ())))
    rivals = {name: [*names[index + 1 :], floor] for index, name in enumerate(names)}
    evaluation = evaluate(
        runs,
        rivals,
        settings,
        plugins=plugged,
        labeler=labelling.name,
        training=pairing.training,
        skip=skipped,
    )
    scored = Scored(
        pairing,
        submissions,
        floor,
        texts,
        labels,
        true,
        evaluation,
        uncertain == "positive",
        frozenset(score.name for name in skipped for score in METRICS[name].scores),
    )
    write_outputs(scored, per_study, output)
    return scored


def _floor_reports(pairing: Pairing) -> list[str]:
    """What the workflow's `constant` writes for these studies."""
    studies = pairing.studies
    if pairing.has_unscored_training:
        reports = [choose_constant(pairing.training, pairing.validation)] * len(studies)
    else:
        patients = [patient or row for row, patient in enumerate(studies["patient_id"])]
        reports = cross_validated_constants(list(studies["reference"]), patients)
    spaced = {report: " ".join(split_sentences(report)) for report in set(reports)}
    return [spaced[report] for report in reports]


def _skipped(
    metrics: Sequence[str],
    only: Sequence[str],
    skip: Sequence[str],
    plugged: Mapping[str, Part],
    has_page: bool,
) -> set[str]:
    """The default metrics that are not to be run."""

    def named(option: str, entries: Sequence[str]) -> set[str]:
        return {metric_of(name, plugged, option) for name in _asked(entries)}

    kept, skipped = named("--only", only), named("--skip", skip)
    added = named("scoring.metrics", metrics)
    if faults := skipped - DEFAULT_METRICS.keys() | skipped & (kept | added):
        raise CxrgenError(f"--skip: {min(faults)} is not a default metric, or is also asked for.")
    if kept:
        skipped |= DEFAULT_METRICS.keys() - kept - added
    if has_page and (needed := sorted(skipped & _ON_THE_PAGE)):
        raise CxrgenError(f"The page of --output needs {', '.join(needed)}. Do not leave them out.")
    return skipped - {"distinct"}  # It costs nothing, and warns of a collapse.


def _asked(*options: Sequence[str]) -> dict[str, Any]:
    """Each metric's settings, from entries like `green` and `bertscore.layer=4`."""
    asked: dict[str, Any] = {}
    typed = ",".join(own if isinstance(own, str) else ",".join(own) for own in options)
    for entry in re.findall(r"[^,\s]+", typed):
        if setting := re.fullmatch(r"([^.]+)\.(\w+)=(.*)", entry):
            asked.setdefault(setting[1], {})[setting[2]] = setting[3]
        else:
            asked.setdefault(entry, {})
    return asked


def system_names(files: Sequence[Path]) -> list[str]:
    """Each file's stem or, where two share it, as much more of its path as tells them apart."""
    if not files:
        raise CxrgenError("There is nothing to score. Give at least one file of reports.")
    paths = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100
    if twice := [file for file, path in zip(files, paths, strict=True) if paths.count(path) > 1]:
        raise CxrgenError(f"{twice[0]} is given twice. Give each file once.")
    choices = [_names(path) for path in paths]
    return [
        next((name for name in own if sum(name in each for each in choices) == 1), own[-1])
        for own in choices
    ]


def _names(path: Path) -> list[str]:
    stem, folders = Path(path.name.removesuffix(".gz")).stem, path.parent.parts[1:]
    starts = range(len(folders), -1, -1)
    names = ["/".join((*folders[n:], name)) for n in starts for name in (stem, path.name)]
    return [name for name in names if name not in (SHUFFLED, REFERENCES)] + [str(path)]


def _as_file(source: Source, draft: Path) -> Path:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if isinstance(source, pd.Series):
        source = source.to_frame(BARE)
    if isinstance(source, pd.DataFrame):
        # An index may hold the ids. One of unnamed integers only says where the rows once stood.
        has_ids = any(source.index.names) or not pd.api.types.is_integer_dtype(source.index)
        is_column = not set(source.index.names).isdisjoint(source.columns)
        source = records(source.reset_index(drop=is_column or not has_ids))
    held = {str(k): v for k, v in source.items()} if isinstance(source, Mapping) else list(source)
    draft.with_suffix(".json").write_text(json.dumps(held, default=_as_json))
    return draft.with_suffix(".json")


def _as_json(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
