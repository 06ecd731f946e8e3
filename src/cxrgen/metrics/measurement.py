"""One system's scores on one set of studies, and paired tests between such scores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.clinical import RATIOS
from cxrgen.metrics.finding_errors import ERRORS, Outcomes
from cxrgen.metrics.metric import REFERENCE_SUFFIX, SHUFFLED_SUFFIX, Reports, Score
from cxrgen.metrics.probabilities import MEASURES
from cxrgen.metrics.resampling import NO_INTERVAL, Floats, Patients, interval, share_interval
from cxrgen.metrics.significance import PairedTest, paired_test

# What stored comparisons call the other side of `against_references`.
REFERENCES = "the references"
TEST_COLUMNS = ["metric", "difference", "low", "high", "p_value"]
GroupName = tuple[str, str]  # A column, and one of its values.


@dataclass(frozen=True, eq=False)
class Group:
    """Some of the studies, such as one site's, and the estimates of their scores."""

    members: NDArray[np.bool_]
    estimates: dict[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Measurement:
    """`Scorer.measure` fills in the mappings, by score. What was not measured is absent."""

    references: Reports
    reports: Reports
    patients: Patients
    # Equal for two measurements whose resamples hold the same studies.
    pairing: tuple[object, ...]
    described: dict[str, Score] = field(default_factory=dict)
    # The value, then its resamples if it has any.
    estimates: dict[str, Floats] = field(default_factory=dict)
    # The value with each fold left out in turn.
    without_fold: dict[str, Floats] = field(default_factory=dict)
    study_values: dict[str, Floats] = field(default_factory=dict)
    # These come from `Metric.study_contributions`.
    contributions: dict[str, Floats] = field(default_factory=dict)
    shares: set[str] = field(default_factory=set)  # The scores that are a share of the studies.
    # For a shuffled score, the chance that a random order of the reports is as good as their own.
    chance_of_order: dict[str, float] = field(default_factory=dict)
    groups: dict[GroupName, Group] = field(default_factory=dict)
    # For each study, what its report made of each finding.
    finding_outcomes: list[Outcomes] = field(default_factory=list)

    @property
    def known(self) -> list[str]:
        """The scores that have a value."""
        return [name for name in self.described if not np.isnan(self._of(name)[0])]

    def counted(self, name: str) -> NDArray[np.bool_]:
        """Which studies have a part in a score."""
        rows = self.contributions.get(name, self.patients)
        return np.asarray(~np.isnan(np.column_stack([rows])).all(axis=1))

    def scores(self) -> pd.DataFrame:
        """Each score's value and 95% interval."""
        rows = [(name, self._of(name)[0], *self._interval(name)) for name in self.described]
        return pd.DataFrame(rows, columns=["metric", "value", "low", "high"])

    def scores_within(self, group: Group) -> pd.DataFrame:
        """As `scores`, but without the counts, which describe all the studies."""
        described = {name: score for name, score in self.described.items() if not score.count}
        contributions = {
            name: np.where(group.members, self.contributions.get(name, self.patients).T, np.nan).T
            for name in described
        }
        return replace(
            self, described=described, estimates=group.estimates, contributions=contributions
        ).scores()

    def per_study(self) -> pd.DataFrame:
        """A row for each study, and a column for each score that has a value for one study."""
        return pd.DataFrame(self.study_values, index=range(len(self.patients)))

    def errors_per_study(self) -> pd.DataFrame:
        """For each study and each kind of error, its findings, joined by semicolons."""
        names = {
            error: [
                ";".join(name for name, outcome in study.items() if outcome == error)
                for study in self.finding_outcomes
            ]
            for error in (ERRORS if self.finding_outcomes else ())
        }
        return pd.DataFrame(names, index=range(len(self.patients)))

    def by_observation(self) -> pd.DataFrame:
        """Counts, precision, recall and F1 of each observation, with intervals. 0 over 0 is NaN."""
        support = pd.Series(self.references.labels.sum(axis=0)).where(self.references.labelled)
        table = pd.DataFrame({"observation": OBSERVATIONS, "support": support})
        table["predicted"] = self.reports.labels.sum(axis=0)
        table["proportion"] = support / (len(self.patients) or np.nan)
        measures = [*RATIOS, *(name for name in MEASURES if name in self.described)]
        names = {m: [f"{m} {name}" for name in OBSERVATIONS] for m in measures}
        table = table.assign(**{m: [self._of(name)[0] for name in names[m]] for m in measures})
        for measure in measures:
            table[[f"{measure}_low", f"{measure}_high"]] = list(map(self._interval, names[measure]))
        return table

    def against_shuffled(self) -> pd.DataFrame:
        """How much better the reports fit their own studies than other studies.

        The p-value is one-sided. A few lucky matches carry CIDEr, so a system at chance level often
        falls below its shuffled mean, and a two-sided test would call that significant.
        """
        return paired_tests([self], [self], SHUFFLED_SUFFIX)[TEST_COLUMNS]

    def against_references(self) -> pd.DataFrame:
        """How much more often the reports contradict themselves than their references do."""
        return paired_tests([self], [self], REFERENCE_SUFFIX)[TEST_COLUMNS]

    def _of(self, name: str) -> Floats:
        return self.estimates.get(name, np.array([np.nan]))

    def _interval(self, name: str) -> tuple[float, float]:
        estimates = self._of(name)
        measure, _, observation = name.partition(" ")
        if len(estimates) < 2 or np.isnan(estimates[0]):
            return NO_INTERVAL
        if name not in self.shares and not (measure in RATIOS and observation):
            return interval(estimates, self.patients[self.counted(name)])
        hits = self.contributions[name]
        if measure != "f1":
            return share_interval(estimates, hits, self.patients)
        # F1 is 2J / (1 + J), where J is the share of hits among the hits, misses and false alarms.
        low, high = share_interval(estimates / (2 - estimates), hits, self.patients)
        return 2 * low / (1 + low), 2 * high / (1 + high)


def paired_tests(
    ours: Sequence[Measurement],
    theirs: Sequence[Measurement],
    suffix: str = "",
    folds: int = 0,
    only: Collection[str] = (),
) -> pd.DataFrame:
    """Test each of our scores against their score of that name and `suffix`.

    Each side has a measurement for each seed. The test covers the spread between the seeds and,
    if their number is given, between the `folds`. `only` limits the scores.
    """
    first = ours[0]
    for other in (*ours, *theirs):
        same_labels = np.array_equal(other.references.labels, first.references.labels)
        if other.pairing != first.pairing or not same_labels:
            raise CxrgenError(
                "These scores cannot be paired. Score both systems on the same references and "
                "labels in the same order, with the same tokeniser, seed and number of resamples."
            )
    pairs = list(
        zip(ours, theirs, strict=True) if len(ours) == len(theirs) else product(ours, theirs)
    )
    rows, unlike = [], [] if suffix else [_unlike(a.reports, b.reports) for a, b in pairs]
    for name, score in first.described.items():
        rival = name + suffix
        if rival not in theirs[0].described or (only and name not in only):
            continue
        test = PairedTest(np.nan)
        if all(name in a.estimates and rival in b.estimates for a, b in pairs):
            one_sided = suffix == SHUFFLED_SUFFIX
            sign = score.sign if one_sided else 1
            left_out = 0 if score.count else folds
            # A score and its yardstick are of the same reports.
            possible = unlike or [a.counted(name) for a, _ in pairs]
            equal = [_equal(a, name, b, rival) for a, b in pairs]
            differing = (np.array(possible) & ~np.array(equal)).any(axis=0)
            test = paired_test(
                sign * _by_seed(ours, name, left_out),
                sign * _by_seed(theirs, rival, left_out),
                first.patients[first.counted(name) | differing],
                first.patients[differing],
                left_out,
                one_sided,
                min(b.chance_of_order.get(rival, 0) for b in theirs) if one_sided else 0,
            )
            if sign < 0:
                test = test.reversed()
        rows.append((name, *test))
    return pd.DataFrame(rows, columns=["metric", *PairedTest._fields])


def _by_seed(seeds: Sequence[Measurement], name: str, folds: int) -> Floats:
    return np.array([np.r_[run.estimates[name], run.without_fold[name][:folds]] for run in seeds])


def _unlike(a: Reports, b: Reports) -> NDArray[np.bool_]:
    """The studies for which two runs gave other reports, labels or probabilities."""
    texts = np.array([x != y for x, y in zip(a.texts, b.texts, strict=True)], bool)
    unlike: NDArray[np.bool_] = (a.labels != b.labels).any(axis=1) | texts
    if a.probabilities is not None and b.probabilities is not None:
        unlike |= (a.probabilities != b.probabilities).any(axis=1)
    return unlike


def _equal(a: Measurement, name: str, b: Measurement, rival: str) -> NDArray[np.bool_]:
    """The studies that are known to put the same into the two scores."""
    if name not in a.contributions or rival not in b.contributions:
        return np.zeros(len(a.patients), bool)
    ours, theirs = a.contributions[name], b.contributions[rival]
    same = np.isclose(ours, theirs, rtol=1e-9, atol=0, equal_nan=True)
    return np.asarray(np.column_stack([same]).all(axis=1))
