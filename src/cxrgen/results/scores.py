"""A cohort's stored scores as rows, each with a plain word on what it is worth."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.schemas import COMPARISONS, OBSERVATION_SCORES, SCORES, SCORING, SHUFFLED
from cxrgen.results.table import WARNING, Cell, Estimate, Heading, Row

METRIC_NAMES = {
    **{f"bleu_{order}": f"BLEU-{order}" for order in range(1, 5)},
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "cider_shuffled": "CIDEr, shuffled",
    **{
        f"{ratio.lower()}_{average}": f"{average} {ratio}"
        for average in ("macro", "micro", "example")
        for ratio in ("precision", "recall", "F1")
    },
    "f1_macro_shuffled": "macro F1, shuffled",
    "contradictions": "contradictions",
    "contradictions_reference": "contradictions, references",
    "distinct": "distinct reports",
}
SCORES_NOTE = (
    "Brackets hold 95% bootstrap intervals over studies, and ± a standard deviation over seeds. "
    "A shuffled score is that of the same reports given to other studies: what the system earns "
    "without reading the films. To beat is to be ahead by the paired test, with p below 0.05."
)
# A system with fewer distinct reports than this share of the studies has collapsed.
COLLAPSED_SHARE = 0.05
SIGNIFICANCE = 0.05


def collapse(distinct: int, studies: int) -> str:
    """What a system has collapsed to, or nothing if it has not."""
    if studies < 2 or distinct >= max(2, COLLAPSED_SHARE * studies):
        return ""
    return "one report" if distinct == 1 else f"{distinct} distinct reports"


class Scores:
    """Those of `systems` and then `floors`, from the `files` that `score_reports` wrote."""

    def __init__(self, files: Any, systems: Sequence[str], floors: Sequence[str]) -> None:
        self.floors = list(floors)
        self.scoring = SCORING.read(Path(files["scoring"])).to_dict("records")[0]
        self.comparisons = COMPARISONS.read(Path(files["comparisons"]))
        self.observations = OBSERVATION_SCORES.read(Path(files["observation_scores"]))
        self._scores = {
            (row["system"], row["seed"], row["metric"]): Estimate(
                row["value"], row["low"], row["high"]
            )
            for row in SCORES.read(Path(files["scores"])).to_dict("records")
        }
        self.seeds: list[int] = list(dict.fromkeys(seed for _, seed, _ in self._scores))
        self.systems = [*systems, *floors]
        self.runs = [(system, seed) for system in self.systems for seed in self.seeds]

    def heading(self, planned: Mapping[str, Any], split: str) -> Heading:
        facts = {str(name): fact for name, fact in self.scoring.items()}
        return Heading.of(planned, split=split, **facts)

    def estimate(self, system: str, seed: int, metric: str) -> Estimate:
        return self._scores[system, seed, metric]

    def cells(self, system: str, seed: int, metrics: Sequence[str]) -> dict[str, Cell]:
        estimates = {metric: self.estimate(system, seed, metric) for metric in metrics}
        return {
            METRIC_NAMES[metric]: int(estimate.value) if metric == "distinct" else estimate
            for metric, estimate in estimates.items()
        }

    def rows(self, metrics: Sequence[str]) -> list[Row]:
        """A system is judged on each of the `metrics` whose yardstick is among them."""
        judged = [
            metric
            for metric in metrics
            if f"{metric}_shuffled" in metrics or f"{metric}_reference" in metrics
        ]
        return [
            {
                "system": system,
                "seed": seed,
                **self.cells(system, seed, metrics),
                WARNING: self.warning(system, seed, judged),
            }
            for system, seed in self.runs
        ]

    def warning(self, system: str, seed: int, metrics: Sequence[str]) -> str:
        """To beat is to be ahead by the paired test. Floors are not judged."""
        if system in self.floors:
            return ""
        faults = []
        studies = self.scoring["studies"]
        if reports := collapse(int(self.estimate(system, seed, "distinct").value), studies):
            faults.append(f"has collapsed to {reports} for {studies} studies")
        tests = self.comparisons
        tests = tests[(tests["system"] == system) & (tests["seed"] == seed)]
        for metric in metrics:
            above = (tests["difference"] > 0) & (tests["p_value"] < SIGNIFICANCE)
            exceeded = set(tests[above & (tests["metric"] == metric)]["against"])
            if metric == "contradictions":  # The one score where less is better.
                if REFERENCES in exceeded:
                    faults.append("contradicts itself more often than the references do")
                continue
            rivals = {**{floor: floor for floor in self.floors}, SHUFFLED: "its shuffled reports"}
            if unbeaten := [shown for rival, shown in rivals.items() if rival not in exceeded]:
                named = " or ".join(filter(None, [", ".join(unbeaten[:-1]), unbeaten[-1]]))
                faults.append(f"does not beat {named} on {METRIC_NAMES[metric]}")
        return ", and ".join(faults)
