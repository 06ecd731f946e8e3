"""One system's scores on one set of studies, and paired tests between such scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.metrics.clinical import Labels, observation_table
from cxrgen.metrics.resampling import Floats, interval, p_greater, p_two_sided

METRICS = (
    *(f"bleu_{order}" for order in range(1, 5)),
    "meteor",
    "rouge_l",
    "cider",
    *(
        f"{ratio}_{average}"
        for average in ("macro", "micro", "example")
        for ratio in ("precision", "recall", "f1")
    ),
    "distinct",
    "cider_shuffled",
    "f1_macro_shuffled",
    "contradictions",
    "contradictions_reference",
)
# What stored comparisons call the other side of `against_references`.
REFERENCES = "the references"


@dataclass(frozen=True, eq=False)
class Measurement:
    # By metric: the value, then its resamples if it has any. What was not measured is absent.
    estimates: Mapping[str, Floats]
    true_labels: Labels
    generated_labels: Labels
    # Equal for two measurements whose resamples hold the same studies.
    pairing: tuple[object, ...]

    def scores(self) -> pd.DataFrame:
        """Each metric's value and 95% interval."""
        rows = [(metric, self._of(metric)[0], *interval(self._of(metric))) for metric in METRICS]
        return pd.DataFrame(rows, columns=["metric", "value", "low", "high"])

    def by_observation(self) -> pd.DataFrame:
        """Counts, precision, recall and F1 of each observation, with intervals. 0 over 0 is NaN."""
        table = observation_table(self.true_labels, self.generated_labels)
        for ratio in ("precision", "recall", "f1"):
            table[[f"{ratio}_low", f"{ratio}_high"]] = [
                interval(self._of(f"{ratio} {name}")) for name in table["observation"]
            ]
        return table

    def against_shuffled(self) -> pd.DataFrame:
        """How much better the reports fit their own studies than other studies.

        The p-value is one-sided. A few lucky matches carry CIDEr, so a system at chance level often
        falls below its shuffled mean, and a two-sided test would call that significant.
        """
        return _paired_tests(
            {
                name: (self._of(name), self._of(f"{name}_shuffled"))
                for name in ("cider", "f1_macro")
            },
            p_greater,
        )

    def against_references(self) -> pd.DataFrame:
        """How much more often the reports contradict themselves than their references do."""
        rates = self._of("contradictions"), self._of("contradictions_reference")
        return _paired_tests({"contradictions": rates}, p_two_sided)

    def _of(self, metric: str) -> Floats:
        return self.estimates.get(metric, np.array([np.nan]))


def compare(a: Measurement, b: Measurement) -> pd.DataFrame:
    """Each metric's difference, a - b, with a paired 95% interval and a two-sided p-value.

    For `contradictions` alone, a difference below zero favours `a`.
    """
    if a.pairing != b.pairing or not np.array_equal(a.true_labels, b.true_labels):
        raise CxrgenError(
            "These scores cannot be paired. Score both systems on the same references and labels "
            "in the same order, with the same tokeniser, seed and number of resamples."
        )
    return _paired_tests(
        {metric: (a._of(metric), b._of(metric)) for metric in METRICS}, p_two_sided
    )


def _paired_tests(
    pairs: Mapping[str, tuple[Floats, Floats]], p_value: Callable[[Floats], float]
) -> pd.DataFrame:
    rows = []
    for metric, (first, second) in pairs.items():
        # Unrounded, two equal scores summed in different orders could differ "significantly".
        differences = np.round(first - second, 12) + 0.0
        if np.isnan(differences[0]):
            differences = differences[:1]
        rows.append((metric, differences[0], *interval(differences), p_value(differences)))
    return pd.DataFrame(rows, columns=["metric", "difference", "low", "high", "p_value"])
