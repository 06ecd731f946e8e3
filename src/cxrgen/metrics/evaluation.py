"""Scores for all the systems and seeds of a cohort, and the comparisons between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import binarize
from cxrgen.labels.schemas import OBSERVATION_LABELS
from cxrgen.metrics.measurement import REFERENCES, Measurement, compare
from cxrgen.metrics.schemas import REPORTS, SHUFFLED
from cxrgen.metrics.scorer import Scorer
from cxrgen.metrics.settings import ScoringSettings


@dataclass(frozen=True)
class Run:
    """One system with one seed, and its files."""

    system: str
    seed: int
    reports: Path
    reference_labels: Path
    generated_labels: Path


@dataclass(frozen=True)
class Evaluation:
    scores: pd.DataFrame
    observation_scores: pd.DataFrame
    comparisons: pd.DataFrame
    tokens: str
    studies: int


def evaluate(
    runs: list[Run],
    baselines: Mapping[str, list[str]],
    settings: ScoringSettings,
    meteor: bool = True,
    rules: Path | None = None,
) -> Evaluation:
    """Compares each system with its shuffled reports, its references, and its seed's baselines.

    `rules` are those of the built-in labeler, which finds contradictions whatever made the labels.
    """
    labeler = Labeler(rules)
    with Scorer(settings.tokens, settings.resamples, meteor=meteor, labeler=labeler) as scorer:
        measured = {(run.system, run.seed): _measure(scorer, run, settings) for run in runs}
    scores, observation_scores, comparisons = [], [], []
    for (system, seed), measurement in measured.items():
        scores.append(measurement.scores().assign(system=system, seed=seed))
        observation_scores.append(measurement.by_observation().assign(system=system, seed=seed))
        tests = {SHUFFLED: measurement.against_shuffled()}
        for baseline in baselines.get(system, []):
            tests[baseline] = compare(measurement, measured[baseline, seed])
        tests[REFERENCES] = measurement.against_references()
        comparisons += [
            test.assign(system=system, seed=seed, against=against)
            for against, test in tests.items()
        ]
    return Evaluation(
        pd.concat(scores),
        pd.concat(observation_scores),
        pd.concat(comparisons),
        scorer.tokenizer_name,
        len(measurement.true_labels),
    )


def _measure(scorer: Scorer, run: Run, settings: ScoringSettings) -> Measurement:
    reports = REPORTS.read(run.reports)
    true, generated = (
        binarize(OBSERVATION_LABELS.read(path), settings.uncertain_is_positive)
        for path in (run.reference_labels, run.generated_labels)
    )
    return scorer.measure(list(reports["reference"]), list(reports["generated"]), true, generated)
