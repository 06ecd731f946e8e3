"""Scores for all the systems and seeds of a cohort, and the comparisons between them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.evidence import unreadable_warning
from cxrgen.labels.labeler import labeler_for
from cxrgen.labels.observations import OBSERVATIONS, binarize
from cxrgen.metrics.comparisons import compare_systems, corrected, originals_of
from cxrgen.metrics.measurement import Measurement
from cxrgen.metrics.metric import Score
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.resampling import Floats, patient_numbers
from cxrgen.metrics.schemas import COMPARISONS, OBSERVATION_SCORES, SCORES, SCORING
from cxrgen.metrics.scorer import Scorer
from cxrgen.metrics.settings import ScoringSettings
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
    # Each study's scores, by system and seed, indexed as the run's reports are. It is not stored.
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
) -> Evaluation:
    """Compares each system with its shuffled reports, its references, and its baselines.

    `rules` are those of the built-in labeler, which finds contradictions whatever made the labels.
    `labeler` names what did make them. `plugins` has the metrics of plug-in files, by name.
    `unfitted` are the systems that learn nothing here. A run that only copies another is left out.
    """
    first = runs[0].reports
    tables = [_tables(run, first) for run in runs]
    written = [reports for reports, _, _ in tables]
    # An imported system knows neither patients nor folds, so they come from any run that does.
    patients, folds = _known("patient_id", written), _known("fold", written)
    has_texts = bool(first["reference"].str.strip().any()) or first.empty
    originals = originals_of([run.system for run in runs], written, unfitted)
    measured: dict[str, dict[int, Measurement]] = {}
    scores, observations, per_study, warnings = [], [], {}, []
    described: dict[str, Score] = {}
    reader = labeler_for(rules)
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
        for run, original, (reports, true, generated) in zip(runs, originals, tables, strict=True):
            named: dict[str, Any] = {"system": run.system, "seed": runs[original].seed}
            warnings += [named | {"text": text} for text in run.warnings]
            if runs[original] is not run:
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
            )
            measured.setdefault(run.system, {})[run.seed] = measurement
            described |= measurement.described
            scores.append(measurement.scores().assign(**named))
            observations.append(measurement.by_observation().assign(**named))
            per_study[run.system, run.seed] = measurement.per_study().set_axis(reports.index)
            warnings += [named | {"text": text} for text in doubts]
    uncertain = "positive" if settings.uncertain_is_positive else "negative"
    note = f"Observations are by the labeler {labeler}, with uncertain counted as {uncertain}."
    described["f1_macro"] = replace(described["f1_macro"], note=note)
    fold_count = len(set(folds or ()))
    folds_of = {name: fold_count for name in measured if fold_count > 1 and name not in unfitted}
    comparisons = pd.concat(compare_systems(measured, baselines, folds_of), ignore_index=True)
    readings = [f"The reports of {run.system} are {how}." for run in runs for how in run.readings]
    return Evaluation(
        pd.concat(scores, ignore_index=True),
        pd.concat(observations, ignore_index=True),
        corrected(comparisons, described),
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
