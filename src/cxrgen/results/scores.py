"""A cohort's scores as rows of tables, with their warnings and highlights."""

import math
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from cxrgen.metrics.comparisons import family, is_final
from cxrgen.metrics.evaluation import Evaluation
from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.metric import REFERENCE_SUFFIX, YARDSTICKS, Score
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.resampling import DIGITS
from cxrgen.metrics.schemas import REPORTS, SHUFFLED
from cxrgen.metrics.significance import SIGNIFICANCE
from cxrgen.results.patient_data import without_ids
from cxrgen.results.rule_job import RuleJob
from cxrgen.results.table import (
    ABOVE_FLOORS,
    BELOW_FLOOR,
    BETTER,
    OF_ALL_SEEDS,
    SIGNS,
    WARNING,
    WORSE,
    Cell,
    Estimate,
    Heading,
    Highlight,
    Row,
    Spread,
    best_values,
    final_rows,
    listed,
)

METRIC_NAMES = {name: score.heading for name, score in DEFAULT_SCORES.items()}
SCORES_NOTE = (
    "Brackets hold 95% intervals over patients, where enough of them bear on the score and differ. "
    "± is a standard deviation over seeds. Seeds that all wrote the same reports are one run. "
    "A shuffled score is that of the same reports given to other studies: what the system earns "
    "without reading the films. In a warning, to beat is to be ahead by the paired test over "
    "all seeds and folds, with an uncorrected p below 0.05."
)
# A system with fewer distinct reports than this share of the studies has collapsed.
COLLAPSED_SHARE = 0.05
UNDECIDED = "undecided"
_UNMEASURED = Estimate(math.nan, math.nan, math.nan)


def collapse(distinct: int, studies: int) -> str:
    """What a system has collapsed to, or nothing if it has not."""
    if studies < 2 or distinct >= max(2, COLLAPSED_SHARE * studies):
        return ""
    return "one report" if distinct == 1 else f"{distinct} distinct reports"


def outcome(score: Score, difference: float, p: float) -> str:
    """What a paired test says of the first of its two sides: BETTER, WORSE or UNDECIDED."""
    # Two BLEU scores without any match differ by their smoothing alone, in every resample.
    if not p < SIGNIFICANCE or round(difference, DIGITS) == 0:
        return UNDECIDED
    return BETTER if difference * score.sign > 0 else WORSE


class Scores:
    """The scores of `systems` and `floors`, from an Evaluation or the files that hold one."""

    def __init__(self, source: Any, systems: Sequence[str], floors: Sequence[str]) -> None:
        self.evaluation = source if isinstance(source, Evaluation) else Evaluation.read(source)
        self.described = {score.name: score for score in self.evaluation.described}
        self._scores = {
            (row["system"], row["seed"], row["metric"]): Estimate(
                row["value"], row["low"], row["high"]
            )
            for row in self.evaluation.scores.to_dict("records")
        }
        self.seeds_of: dict[str, list[int]] = {}  # By system. Copies of a run are not among them.
        for system, seed in dict.fromkeys((system, seed) for system, seed, _ in self._scores):
            self.seeds_of.setdefault(system, []).append(seed)
        self.floors = list(floors)
        self.systems = [*systems, *floors]
        self.runs = [(system, seed) for system in self.systems for seed in self.seeds_of[system]]
        # The longest of the systems' lists of seeds.
        self.seeds = max((self.seeds_of[system] for system in self.systems), key=len, default=[])

    @classmethod
    def of(cls, job: RuleJob) -> tuple[Self, Heading]:
        """The scores among a rule's inputs, and the heading of what is made from them."""
        scores = cls(job.files, job.params["systems"], job.params["floors"])
        return scores, replace(job.heading(**scores.facts), floors=scores.floors)

    def read_reports(self, job: RuleJob) -> dict[tuple[str, int], pd.DataFrame]:
        """The reports of each run that was scored, which leaves out copies of a run."""
        reports = job.read_all(REPORTS, "reports", map(tuple, job.params["runs"]))
        return {run: reports[run] for run in self.runs}

    def run_count(self, *names: str) -> int:
        """The most runs, by seed and fold, that any of these systems has. By default, of all."""
        folds, unfitted = self.evaluation.folds or 1, set(self.evaluation.unfitted)
        return max(
            len(self.seeds_of[name]) * (1 if name in unfitted else folds)
            for name in names or self.systems
            if name in self.seeds_of
        )

    @property
    def facts(self) -> dict[str, str | int]:
        """What a heading says. Patients are counted only if some have several studies."""
        scored = self.evaluation
        facts: dict[str, str | int] = {"tokens": scored.tokens, "labeler": scored.labeler}
        facts["studies"] = scored.studies
        if scored.patients and scored.patients < scored.studies:
            facts["patients"] = scored.patients
        if scored.folds:
            facts["folds"] = scored.folds
        if self.shared_caveats:
            facts["caveat"] = ". ".join(self.shared_caveats)
        return facts

    @cached_property
    def shared_caveats(self) -> list[str]:
        """The warnings that every system has, such as on the references. Headings give them."""
        first, *others = map(self._caveats, self.seeds_of)
        return [text for text in first if others and all(text in other for other in others)]

    def estimate(self, system: str, seed: int, metric: str) -> Estimate:
        return self._scores.get((system, seed, metric), _UNMEASURED)

    def over_seeds(self, system: str, metric: str) -> Estimate:
        """The mean of the value, and of each end of its interval."""
        estimates = [astuple(self.estimate(system, seed, metric)) for seed in self.seeds_of[system]]
        return Estimate(*map(float, np.mean(estimates, axis=0)))

    def summarised(self, system: str, metric: str) -> Estimate | Spread:
        """One run's value with its interval, or the mean of several with their spread."""
        values = [self.estimate(system, seed, metric).value for seed in self.seeds_of[system]]
        if len(values) == 1:
            return self.over_seeds(system, metric)
        return Spread(float(np.mean(values)), float(np.std(values, ddof=1)))

    @cached_property
    def leads(self) -> dict[str, str]:
        """By score, the system that paired tests put ahead of every other, if there is one."""
        return {lead["metric"]: lead["system"] for lead in self.evaluation.leads}

    @property
    def correction(self) -> str:
        """A sentence that says which tests Holm's correction covers."""
        tests, primary = self.evaluation.comparisons, list(self.evaluation.primary)
        claims = tests[tests["p_holm"].notna() & tests["metric"].isin(primary)]
        counts = family(claims["against"], self.floors).value_counts(sort=False)
        if counts.empty:
            return "No test could be made on a primary score, so none is corrected."
        kinds = [f"the {count} against {rival}" for rival, count in counts.items()]
        scores = listed(
            [self.described[name].heading for name in primary if name in self.described]
        )
        return (
            f"Holm's correction covers the tests on the primary scores ({scores}), each kind "
            f"apart: {listed(kinds)}."
        )

    @cached_property
    def outcomes(self) -> dict[tuple[str, str, str], str]:
        """The outcome of each corrected test, by system, rival and metric, in both orders."""
        outcomes = {}
        for test in self.evaluation.comparisons.dropna(subset="p_holm").to_dict("records"):
            system, rival, metric = test["system"], test["against"], test["metric"]
            for pair, sign in (((rival, system), -1), ((system, rival), 1)):
                found = outcome(self.described[metric], sign * test["difference"], test["p_holm"])
                outcomes[*pair, metric] = found
        return outcomes

    def standing(self, system: str, metric: str) -> str | None:
        """To the best floor: ABOVE_FLOORS, BELOW_FLOOR or UNDECIDED. None without such a test."""
        found = {self.outcomes.get((system, floor, metric)) for floor in self.floors} - {None}
        if system in self.floors or not found:
            return None
        return ABOVE_FLOORS if found == {BETTER} else BELOW_FLOOR if WORSE in found else UNDECIDED

    def highlights(self, rows: Sequence[Row]) -> list[Highlight]:
        """Mark the best value of each score, and how each system stands to the floors."""
        judged = [
            s for s in self.described.values() if not s.count and not s.name.endswith(YARDSTICKS)
        ]
        return best_values(rows, {score.heading: score.better for score in judged}) + [
            Highlight(index, score.heading, standing)
            for index, row in final_rows(rows)
            for score in judged
            if score.heading in row
            if (standing := self.standing(str(row["system"]), score.name)) and standing in SIGNS
        ]

    def collapse(self, system: str, seed: int) -> str:
        distinct = self.estimate(system, seed, "distinct").value
        return "" if math.isnan(distinct) else collapse(int(distinct), self.evaluation.studies)

    def cells(self, system: str, seed: int, metrics: Sequence[str]) -> dict[str, Cell]:
        cells: dict[str, Cell] = {}
        for score in (self.described[metric] for metric in metrics):
            estimate = self.estimate(system, seed, score.name)
            cells[score.heading] = whole(estimate.value) if score.count else estimate
        return cells

    def rows(self, metrics: Sequence[str]) -> list[Row]:
        """A row for each run. It warns about those `metrics` whose yardstick is among them."""
        judged = [name for name in metrics if any(name + end in metrics for end in YARDSTICKS)]
        return [
            {
                "system": system,
                "seed": seed,
                **self.cells(system, seed, metrics),
                **self.warnings(system, seed, judged),
            }
            for system, seed in self.runs
        ]

    def warnings(self, system: str, seed: int, metrics: Sequence[str]) -> dict[str, Cell]:
        """The cells that hold a run's warnings. Floors are not judged."""
        of_run, of_all = list[str](), list[str]()
        if system not in self.floors:
            if reports := self.collapse(system, seed):
                of_run.append(f"has collapsed to {reports} for {self.evaluation.studies} studies")
            tests = self.evaluation.comparisons
            tests = tests[tests["system"] == system]
            tests = tests[is_final(tests) & (tests["seed"].fillna(seed) == seed)]
            has_mean = len(self.seeds_of[system]) > 1 and tests["seed"].isna().any()
            (of_all if has_mean else of_run).extend(self._faults(system, seed, tests, metrics))
        of_run.append(self.caveat(system, seed))
        cells: dict[str, Cell] = {WARNING: ", and ".join(filter(None, of_run))}
        return cells | ({OF_ALL_SEEDS: ", and ".join(of_all)} if of_all else {})

    def caveat(self, system: str, seed: int) -> str:
        """The warnings that came with a run's reports, without ids or an earlier seed's."""
        texts = [text for text, first in self._caveats(system).items() if first == seed]
        texts = [text for text in texts if text not in self.shared_caveats]
        return f"comes with a caveat: {'. '.join(texts)}" if texts else ""

    def _caveats(self, system: str) -> dict[str, int]:
        """Each of a system's warnings, without ids, and the first seed that has it."""
        first: dict[str, int] = {}
        for warning in self.evaluation.warnings:
            if warning["system"] == system:
                first.setdefault(without_ids(warning["text"]).rstrip("."), warning["seed"])
        return first

    def _faults(
        self, system: str, seed: int, tests: pd.DataFrame, metrics: Sequence[str]
    ) -> list[str]:
        faults = []
        for score in (self.described[metric] for metric in metrics):
            if not self.evaluation.reference_texts and math.isnan(
                self.estimate(system, seed, score.name).value
            ):
                continue
            clear = tests[(tests["metric"] == score.name) & (tests["p_value"] < SIGNIFICANCE)]
            gain = clear["difference"] * score.sign
            if score.name + REFERENCE_SUFFIX in self.described:
                if REFERENCES in set(clear["against"][gain < 0]):
                    faults.append(
                        "contradicts itself more often than the references do"
                        if score.name == "contradictions"
                        else f"is worse than the references on {score.heading}"
                    )
                continue
            rivals = {**{floor: floor for floor in self.floors}, SHUFFLED: "its shuffled reports"}
            beaten = set(clear["against"][gain > 0])
            if unbeaten := [shown for rival, shown in rivals.items() if rival not in beaten]:
                faults.append(f"does not beat {listed(unbeaten, 'or')} on {score.heading}")
        return faults


def whole(count: float) -> int | float:
    """A count, or NaN if it was not measured."""
    return count if math.isnan(count) else int(count)
