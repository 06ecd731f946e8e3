"""Scores for all the systems and seeds of a cohort, and the comparisons between them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.evidence import unreadable_warning
from cxrgen.labels.labeler import labeler_for
from cxrgen.labels.observations import OBSERVATIONS, binarize, hedges
from cxrgen.metrics.comparisons import (
    claimed_tests,
    compare_systems,
    corrected,
    originals_of,
    primary_scores,
    real_leads,
)
from cxrgen.metrics.finding_errors import count_errors
from cxrgen.metrics.groups import group_members, group_scores
from cxrgen.metrics.measurement import Measurement
from cxrgen.metrics.metric import Score
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.resampling import Floats, patient_numbers
from cxrgen.metrics.schemas import COMPARISONS, OBSERVATION_SCORES, SCORES, SCORING
from cxrgen.metrics.scorer import Scorer
from cxrgen.metrics.settings import PRIMARY, ScoringSettings
from cxrgen.plugins.part import Part

_FRAMES = {"scores": SCORES, "observation_scores": OBSERVATION_SCORES, "comparisons": COMPARISONS}


@dataclass(frozen=True)
class Run:
    """One system with one seed. Each table has a row for each study.

    `reports` needs only `reference` and `generated`, and the labels need no `study_id`.
    """

    system: str
    seed: int
    reports: pd.DataFrame
    reference_labels: pd.DataFrame
    generated_labels: pd.DataFrame
    warnings: Sequence[str] = ()  # Shown under the tables.
    readings: Sequence[str] = ()  # How imported reports were read from their file.


@dataclass(frozen=True)
class Evaluation:
    """All that scoring found. The three frames have the columns of metrics/schemas.py."""

    scores: pd.DataFrame
    observation_scores: pd.DataFrame
    comparisons: pd.DataFrame
    tokens: str
    labeler: str
    studies: int
    patients: int | None = None
    folds: int | None = None
    reference_texts: bool = True  # False where a collection has labels and no reports.
    described: Sequence[Score] = tuple(DEFAULT_SCORES.values())
    warnings: Sequence[Mapping[str, Any]] = ()  # Each has a system, a seed and a text.
    unfitted: Sequence[str] = ()  # The systems that learn nothing here, and so have no folds.
    readings: Sequence[str] = ()  # A sentence for each file that reports were imported from.
    primary: Sequence[str] = PRIMARY  # The scores whose tests are corrected.
    leads: Sequence[Mapping[str, str]] = ()  # Each has a metric, and the system that beats all.
    errors: Sequence[Mapping[str, Any]] = ()  # By system and finding, the outcomes of a mean run.
    groups: Sequence[Mapping[str, Any]] = ()  # Each run's scores within each group of studies.
    # Each study's scores and errors, by run, indexed as its reports are. It is not stored.
    per_study: Mapping[tuple[str, int], pd.DataFrame] = field(default_factory=dict)

    def write(self, files: Any) -> None:
        """`files` has a path under `scores`, `observation_scores`, `comparisons` and `scoring`."""
        for name, artifact in _FRAMES.items():
            artifact.write(getattr(self, name), Path(files[name]))
        facts = {name: getattr(self, name) for name in SCORING.columns}
        facts["described"] = [asdict(score) for score in self.described]
        SCORING.write(pd.DataFrame([facts]), Path(files["scoring"]))

    @classmethod
    def read(cls, files: Any) -> Self:
        (row,) = SCORING.read(Path(files["scoring"])).dropna(axis=1).to_dict("records")
        facts = {str(name): fact for name, fact in row.items()}
        if "described" in facts:
            facts["described"] = [Score(**score) for score in facts["described"]]
        facts |= {name: artifact.read(Path(files[name])) for name, artifact in _FRAMES.items()}
        return cls(**facts)


def evaluate(
    runs: Sequence[Run],
    baselines: Mapping[str, Sequence[str]],
    settings: ScoringSettings,
    meteor: bool = True,
    rules: Path | None = None,
    *,
    plugins: Mapping[str, Part] | None = None,
    labeler: str = "builtin",
    training: Sequence[str] = (),
    skip: Collection[str] = (),
    unfitted: Sequence[str] = (),
    floors: Collection[str] = (),
    also_tested: Mapping[str, Sequence[str]] | None = None,
    columns: pd.DataFrame | None = None,
) -> Evaluation:
    """Compares each system with its shuffled reports, its references, and its baselines.

    `rules` are those of the built-in labeler, which finds contradictions whatever made the labels.
    `labeler` names what did make them. `plugins` has the metrics of plug-in files, by name.
    `unfitted` are the systems that learn nothing here. A run that only copies another is left out.
    The tests against `also_tested`, and against any but the best of the `floors`, are no claims.
    `columns` has each study's value for `settings.by`, in the order of the first run.
    """
    first = runs[0].reports
    tables = [_tables(run, first) for run in runs]
    written = [reports for reports, _, _ in tables]
    # An imported system knows neither patients nor folds, so they come from any run that does.
    patients, folds = _known("patient_id", written), _known("fold", written)
    has_texts = bool(first["reference"].str.strip().any()) or first.empty
    originals = originals_of([run.system for run in runs], written, unfitted)
    measured: dict[str, dict[int, Measurement]] = {}
    scores, observations, warnings = [], [], []
    per_study: dict[tuple[str, int], pd.DataFrame] = {}
    described: dict[str, Score] = {}
    reader = labeler_for(rules)
    groups = group_members(settings.by, columns, first, tables[0][1], reader)
    with Scorer(
        settings.tokens,
        settings.resamples,
        meteor=meteor,
        labeler=reader,
        metrics=settings.chosen_metrics,
        plugins=plugins,
        training=training,
        skip=skip,
    ) as scorer:
        scorer.tokenize(chain(first["reference"], *(table["generated"] for table in written)))
        for run, original, (reports, true, generated) in zip(runs, originals, tables, strict=True):
            named: dict[str, Any] = {"system": run.system, "seed": runs[original].seed}
            warnings += [named | {"text": text} for text in run.warnings]
            if runs[original] is not run:
                per_study[run.system, run.seed] = per_study[run.system, runs[original].seed]
                continue
            probabilities, doubts = _probabilities(run, reports)
            for column, what in (("reference", "references"), ("generated", "reports")):
                count = sum(not reader.is_readable(text) for text in reports[column])
                if count and (has_texts or column == "generated"):
                    doubts.append(unreadable_warning(count, len(reports), what))
            # A labeler leaves blank what a report does not mention, so only a collection's own
            # labels can show that an observation is not labelled.
            labelled = true[list(OBSERVATIONS)].notna().any().to_numpy() | has_texts
            measurement = scorer.measure(
                list(reports["reference"]),
                list(reports["generated"]),
                binarize(true, settings.uncertain_is_positive),
                binarize(generated, settings.uncertain_is_positive),
                patients=patients,
                folds=folds,
                probabilities=probabilities,
                labelled=labelled,
                hedged=(hedges(true), hedges(generated)),
                groups=groups,
            )
            measured.setdefault(run.system, {})[run.seed] = measurement
            described |= measurement.described
            scores.append(measurement.scores().assign(**named))
            observations.append(measurement.by_observation().assign(**named))
            by_study = measurement.per_study().join(measurement.errors_per_study())
            per_study[run.system, run.seed] = by_study.set_axis(reports.index)
            warnings += [named | {"text": text} for text in doubts]
    uncertain = "positive" if settings.uncertain_is_positive else "negative"
    note = f"Observations are by the labeler {labeler}, with uncertain counted as {uncertain}."
    described["f1_macro"] = replace(described["f1_macro"], note=note)
    fold_count = len(set(folds or ()))
    folds_of = {name: fold_count for name in measured if fold_count > 1 and name not in unfitted}
    known = {name for seeds in measured.values() for run in seeds.values() for name in run.known}
    primary = primary_scores(settings.primary, described, known)
    described |= {name: replace(described[name], compared=True) for name in primary}
    claims = {*claimed_tests(measured, baselines, floors, (described[name] for name in primary))}
    rivals = {
        name: list(dict.fromkeys([*baselines.get(name, ()), *(also_tested or {}).get(name, ())]))
        for name in measured
    }
    comparisons = pd.concat(compare_systems(measured, rivals, folds_of), ignore_index=True)
    readings = [f"The reports of {run.system} are {how}." for run in runs for how in run.readings]
    return Evaluation(
        pd.concat(scores, ignore_index=True),
        pd.concat(observations, ignore_index=True),
        corrected(comparisons, described, claims, floors),
        scorer.tokenizer_name,
        labeler,
        len(first),
        patients=len(set(patient_numbers(patients))) if patients else None,
        folds=fold_count if fold_count > 1 else None,
        reference_texts=has_texts,
        described=list(described.values()),
        warnings=warnings,
        unfitted=unfitted,
        readings=list(dict.fromkeys(readings)),
        primary=primary,
        leads=list(real_leads(measured, described, folds_of)),
        errors=[
            {"system": system, **row}
            for system, seeds in measured.items()
            for row in count_errors([run.finding_outcomes for run in seeds.values()])
        ],
        groups=list(group_scores(measured)),
        per_study=per_study,
    )


def _tables(run: Run, first: pd.DataFrame) -> list[pd.DataFrame]:
    """Its reports and both sides' labels, with their studies in the order of `first`."""
    reports, tables = run.reports, [run.reports]
    for labels in (run.reference_labels, run.generated_labels):
        if "study_id" in reports and "study_id" not in labels and len(labels) == len(reports):
            labels = labels.assign(study_id=reports["study_id"].to_numpy())
        tables.append(labels)
    for index, table in enumerate(tables):
        if "study_id" not in table or "study_id" not in first:
            continue
        ids, wanted = pd.Index(table["study_id"]), pd.Index(first["study_id"])
        if not ids.equals(wanted):
            if not ids.is_unique or not ids.sort_values().equals(wanted.sort_values()):
                raise CxrgenError(
                    f"The reports or labels of {run.system} are not of the same studies as the "
                    "other systems', each once, so their scores cannot be paired."
                )
            tables[index] = table.iloc[ids.get_indexer(wanted)]
    return tables


def _known(column: str, reports: Sequence[pd.DataFrame]) -> list[Any] | None:
    """The column's values in the first table that has any, with None for blanks."""
    for table in reports:
        if column in table and (is_known := table[column].notna()).any():
            return list(table[column].astype(object).where(is_known, None))
    return None


def _probabilities(run: Run, reports: pd.DataFrame) -> tuple[Floats | None, list[str]]:
    """[studies, 14] if every study has them, and a warning if only some do."""
    given = reports.get("probabilities", pd.Series()).dropna()
    if len(given) < len(reports) or given.empty:
        lacking = f"{len(reports) - len(given)} of {len(reports)} studies have no probabilities"
        return None, [f"{lacking}, so none are scored."] * bool(len(given))
    if set(given.map(len)) != {len(OBSERVATIONS)}:
        raise CxrgenError(f"{run.system} must give {len(OBSERVATIONS)} probabilities for a study.")
    return np.array(given.tolist(), np.float64), []
