"""One system's scores on one set of studies, and paired tests between such scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.metrics.clinical import RATIOS, observation_counts
from cxrgen.metrics.metric import REFERENCE_SUFFIX, SHUFFLED_SUFFIX, Labels, Reports, Score
from cxrgen.metrics.probabilities import MEASURES
from cxrgen.metrics.resampling import Floats, interval
from cxrgen.metrics.significance import PairedTest, over_patients, over_runs

# What stored comparisons call the other side of `against_references`.
REFERENCES = "the references"
_TEST_COLUMNS = ["metric", "difference", "low", "high", "p_value"]


@dataclass(frozen=True, eq=False)
class Measurement:
    described: Mapping[str, Score]
    # By score: the value, then its resamples if it has any. What was not measured is absent.
    estimates: Mapping[str, Floats]
    # By score, its value with each fold left out in turn.
    without_fold: Mapping[str, Floats]
    study_values: Mapping[str, Floats]
    references: Reports
    reports: Reports
    # Equal for two measurements whose resamples hold the same studies.
    pairing: tuple[object, ...]

    @property
    def true_labels(self) -> Labels:
        return self.references.labels

    @property
    def generated_labels(self) -> Labels:
        return self.reports.labels

    def scores(self) -> pd.DataFrame:
        """Each score's value and 95% interval."""
        rows = [(name, self._of(name)[0], *interval(self._of(name))) for name in self.described]
        return pd.DataFrame(rows, columns=["metric", "value", "low", "high"])

    def per_study(self) -> pd.DataFrame:
        """A row for each study, and a column for each score that has a value for one study."""
        return pd.DataFrame(self.study_values, index=range(len(self.true_labels)))

    def by_observation(self) -> pd.DataFrame:
        """Counts, precision, recall and F1 of each observation, with intervals. 0 over 0 is NaN."""
        table = observation_counts(self.references, self.reports)
        measures = [*RATIOS, *(name for name in MEASURES if name in self.described)]
        own = {m: [self._of(f"{m} {name}") for name in table["observation"]] for m in measures}
        table = table.assign(**{name: [each[0] for each in own[name]] for name in measures})
        for name in measures:
            table[[f"{name}_low", f"{name}_high"]] = [interval(each) for each in own[name]]
        return table

    def against_shuffled(self) -> pd.DataFrame:
        """How much better the reports fit their own studies than other studies.

        The p-value is one-sided. A few lucky matches carry CIDEr, so a system at chance level often
        falls below its shuffled mean, and a two-sided test would call that significant.
        """
        return paired_tests([self], [self], SHUFFLED_SUFFIX)[_TEST_COLUMNS]

    def against_references(self) -> pd.DataFrame:
        """How much more often the reports contradict themselves than their references do."""
        return paired_tests([self], [self], REFERENCE_SUFFIX)[_TEST_COLUMNS]

    def _of(self, name: str) -> Floats:
        return self.estimates.get(name, np.array([np.nan]))


def compare(a: Measurement, b: Measurement) -> pd.DataFrame:
    """Each score's difference, a - b, with a paired 95% interval and a two-sided p-value.

    Where lower is better, as for `contradictions`, a difference below zero favours `a`.
    """
    return paired_tests([a], [b])[_TEST_COLUMNS]


def paired_tests(
    ours: Sequence[Measurement], theirs: Sequence[Measurement], suffix: str = "", runs: bool = False
) -> pd.DataFrame:
    """Each of our scores less their score of that name and `suffix`. Both have one for each seed.

    With `runs`, the test covers the spread between seeds and folds. Without, give one seed.
    """
    first = ours[0]
    for other in (*ours, *theirs):
        if other.pairing != first.pairing or not np.array_equal(
            other.true_labels, first.true_labels
        ):
            raise CxrgenError(
                "These scores cannot be paired. Score both systems on the same references and "
                "labels in the same order, with the same tokeniser, seed and number of resamples."
            )
    rows, pairs = [], list(zip(ours, theirs, strict=True))
    for name, score in first.described.items():
        rival = name + suffix
        if rival not in theirs[0].described:
            continue
        test = PairedTest(np.nan)
        if all(name in a.estimates and rival in b.estimates for a, b in pairs):
            differences = _less([(a.estimates[name], b.estimates[rival]) for a, b in pairs])
            one_sided = suffix == SHUFFLED_SUFFIX
            sign = -1 if one_sided and score.better == "lower" else 1
            if runs:
                left_out = _less([(a.without_fold[name], b.without_fold[rival]) for a, b in pairs])
                test = over_runs(sign * differences, sign * left_out, one_sided)
            else:
                test = over_patients(sign * differences[0], one_sided)
            if sign < 0:
                test = test.reversed()
        rows.append((name, *test))
    return pd.DataFrame(rows, columns=["metric", *PairedTest._fields])


def _less(pairs: Sequence[tuple[Floats, Floats]]) -> Floats:
    # Unrounded, two equal scores summed in different orders could differ "significantly".
    return np.round([first - second for first, second in pairs], 12) + 0.0
