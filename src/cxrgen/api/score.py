"""Any model's reports scored against their references, beside a floor and each other."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeVar

import pandas as pd

from cxrgen.api.arguments import FilePath, check_outputs, labeler_settings, validated, writing
from cxrgen.api.scored_systems import (
    blaming_stray_tables,
    check_not_among_runs,
    rivals_of,
    run_warnings,
    runs_by_system,
    system_names,
)
from cxrgen.artifacts.table_formats import check_writable, write_table
from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.exports.forms import InMemory, Source
from cxrgen.exports.references import Pairing, pair
from cxrgen.exports.rows import ExportSettings
from cxrgen.labels.observation_methods import label_texts
from cxrgen.labels.settings import LabelerSettings
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.registry import (
    DEFAULT_METRICS,
    METRICS,
    check_score_names,
    choose_metrics,
    metric_of,
)
from cxrgen.metrics.settings import PRIMARY, ScoringSettings, Tokens
from cxrgen.plugins.part import Part
from cxrgen.plugins.reader import read_plugins
from cxrgen.results.scored import Scored
from cxrgen.results.scored_files import folder_files, per_study_table, write_folder, write_latex
from cxrgen.results.settings import LatexSettings
from cxrgen.sources.collection import natural_order
from cxrgen.text.constant_report import choose_constant, cross_validated_constants
from cxrgen.text.sentences import split_sentences

T = TypeVar("T")

FLOOR = "constant"
_ON_THE_PAGE = {"cider", "clinical", "findings"}  # Its verdict and warnings rest on these.

# A file, a folder of runs, or what a JSON file would hold: texts in order or by id, or a table.
Reports = FilePath | Sequence[Any] | Mapping[Any, Any] | pd.DataFrame


def score(
    *reports: Reports,
    references: Reports | None = None,
    per_study: FilePath | None = None,
    output: FilePath | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What `cxrgen score --json` prints. `options` are its others, such as `tokens="r2gen"`."""
    return score_reports(reports, references, per_study, output, **options).as_dict()


def score_reports(
    reports: Sequence[Reports],
    references: Reports | None = None,
    per_study: FilePath | None = None,
    output: FilePath | None = None,
    *,
    tokens: Tokens = "coco",
    split: str | None = None,
    id_column: str | None = None,
    report_column: str | None = None,
    reference_column: str | None = None,
    order: FilePath | None = None,
    repeats: Literal["refuse", "first"] = "refuse",
    metrics: Sequence[str] = (),
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    plugins: Sequence[FilePath] = (),
    labeler: str = "builtin",
    checkpoint: FilePath | None = None,
    uncertain: Literal["positive", "negative"] = "positive",
    encoding: str = UTF8,
    baseline: str | None = None,
    primary: Sequence[str] = (),
    by: Sequence[str] | None = None,
    latex: FilePath | None = None,
    latex_metrics: Sequence[str] = (),
    caption: str = "",
    label: str = LatexSettings().label,
) -> Scored:
    sources = [_source(given, f"reports_{number}") for number, given in enumerate(reports, 1)]
    truth = None if references is None else _source(references, "references")
    names = system_names(sources)
    floor = FLOOR if FLOOR not in names else f"{FLOOR} (floor)"
    rivals = rivals_of(names, baseline, floor)
    runs_of = runs_by_system(dict(zip(names, sources, strict=True)), [truth, order])
    folders = [source for source in sources if isinstance(source, Path) and source.is_dir()]
    run_sources = [source for runs in runs_of.values() for source in runs]
    if (latex_metrics or caption) and not (latex or output):
        raise CxrgenError("--latex-metrics and --caption shape a table. Give --latex or --output.")
    if id_column and order:
        raise CxrgenError("--id-column and --order both say whose the reports are. Keep one.")
    columns = {"id_column": id_column, "report_column": report_column}
    reading = validated(ExportSettings, order=order, repeats=repeats, encoding=encoding, **columns)
    outputs = [(path, "--output") for path in folder_files(Path(output))] if output else []
    outputs += [(Path(latex), "--latex")] if latex else []
    if per_study:
        check_writable(Path(per_study))
        outputs.insert(0, (Path(per_study), "--per-study"))
    files = [source for source in (*run_sources, truth) if isinstance(source, Path)]
    check_outputs(outputs, [path for path in (*files, reading.order, checkpoint, *plugins) if path])
    check_not_among_runs(outputs, folders)

    parts = read_plugins(map(Path, plugins), {"metric": METRICS})
    plugged = {name: part for (kind, name), part in parts.items() if kind == "metric"}
    labelling = labeler_settings(labeler, checkpoint)
    if uncertain not in ("positive", "negative"):
        raise CxrgenError(f"--uncertain is positive or negative, not '{uncertain}'.")
    skipped = _skipped(metrics, only, skip, plugged, has_page=bool(output))
    settings = validated(
        ScoringSettings,
        tokens=tokens,
        uncertain_is_positive=uncertain == "positive",
        metrics=[*plugged, _asked(metrics, only)],
        primary=list(_asked(primary)) or list(PRIMARY),
        by=_columns(by or ()),
    )
    printing = validated(
        LatexSettings, metrics=[*_asked(latex_metrics)], caption=caption, label=label
    )
    # A wrong name costs no wait.
    chosen = choose_metrics(settings.chosen_metrics, plugged)
    scores = [
        s for name, (metric, _) in chosen.items() if name not in skipped for s in metric.scores
    ]
    for option, asked in (("--primary", primary), ("--latex-metrics", latex_metrics)):
        check_score_names(_asked(asked), scores, option)

    with blaming_stray_tables(folders):
        pairing = pair(run_sources, truth, reading, reference_column, split)
    if not order:
        given = [g for g, runs in zip(reports, runs_of.values(), strict=True) for _ in runs]
        _check_indexes([*given, references], pairing)
    columns_by_study, files_left = pairing.groups(settings.by), iter(pairing.files)
    joined = {name: list(islice(files_left, len(runs))) for name, runs in runs_of.items()}
    texts = {(n, seed): f.reports for n, runs in joined.items() for seed, f in enumerate(runs)}
    texts[floor, 0] = _floor_reports(pairing)
    true, *stated = _label_all([list(pairing.studies["reference"]), *texts.values()], labelling)
    labels = dict(zip(texts, stated, strict=True))

    # The studies go in a cohort's order, so that the resamples and shuffles are the workflow's.
    rows = pairing.studies["study_id"].map(natural_order).sort_values(kind="stable").index
    runs = [
        Run(
            name,
            seed,
            _studies(pairing).assign(generated=generated).loc[rows],
            true.loc[rows],
            labels[name, seed].loc[rows],
            [*pairing.warnings, *run_warnings(joined[name], seed)] if name in joined else [],
        )
        for (name, seed), generated in texts.items()
    ]
    evaluation = evaluate(
        runs,
        rivals,
        settings,
        plugins=plugged,
        labeler=labelling.name,
        training=pairing.training,
        skip=skipped,
        unfitted=names,
        floors=[floor],
        also_tested={
            name: [other for other in names[index + 1 :] if name not in rivals[other]]
            for index, name in enumerate(names)
        },
        columns=columns_by_study.loc[rows],
    )
    left_out = frozenset(score.name for name in skipped for score in METRICS[name].scores)
    scored = Scored(pairing, joined, floor, _first_runs(texts), evaluation, left_out)
    if per_study:
        with writing(Path(per_study), "--per-study"):
            write_table(per_study_table(scored), Path(per_study))
    if latex:
        with writing(Path(latex), "--latex"):
            write_latex(scored, printing, Path(latex))
    if output:
        with writing(Path(output), "--output"):
            is_positive = settings.uncertain_is_positive
            write_folder(scored, true, _first_runs(labels), is_positive, printing, Path(output))
    return scored


def _columns(given: Sequence[str]) -> list[str]:
    """A heading may hold spaces, so only commas separate them."""
    typed = given if isinstance(given, str) else ",".join(given)
    return list(dict.fromkeys(filter(None, map(str.strip, typed.split(",")))))


def _studies(pairing: Pairing) -> pd.DataFrame:
    studies = pairing.studies[["reference", "patient_id"]]
    return studies.assign(patient_id=studies["patient_id"].where(studies["patient_id"] != ""))


def _first_runs(by_run: Mapping[tuple[str, int], T]) -> dict[str, T]:
    return {system: value for (system, seed), value in by_run.items() if seed == 0}


def _source(given: Reports, name: str) -> Source:
    if isinstance(given, str | os.PathLike):
        return Path(os.path.expanduser(given))  # noqa: PTH111
    if not isinstance(given, Iterable):
        raise CxrgenError(f"{name} is {given!r:.60}. Give a file, a list, a dict or a table.")
    return InMemory(Path(name), given)


def _check_indexes(given: Sequence[object], pairing: Pairing) -> None:
    """An unnamed index of integers holds no ids, but can show that rows are out of step."""
    *tables, references = (
        table.index if isinstance(table, pd.Series | pd.DataFrame) else None for table in given
    )
    for index, file in zip(tables, pairing.files, strict=True):
        if index is None or references is None or file.id_column:
            continue
        if set(index) == set(references) and not index.equals(references):
            raise CxrgenError(
                "The reports have the references' index in another order, so the rows can be "
                "joined in two ways. Join by it with .rename_axis('study_id') on both, or by order "
                "with .reset_index(drop=True)."
            )


def _label_all(sides: Sequence[list[str]], settings: LabelerSettings) -> list[pd.DataFrame]:
    """The labels of each side's texts, from one call, so that a model is loaded once."""
    labels, count = label_texts([text for side in sides for text in side], settings), len(sides[0])
    return [labels[n : n + count].reset_index(drop=True) for n in range(0, len(labels), count)]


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
    typed = ",".join(given if isinstance(given, str) else ",".join(given) for given in options)
    for entry in re.findall(r"[^,\s]+", typed):
        if setting := re.fullmatch(r"([^.]+)\.(\w+)=(.*)", entry):
            asked.setdefault(setting[1], {})[setting[2]] = setting[3]
        else:
            asked.setdefault(entry, {})
    return asked
