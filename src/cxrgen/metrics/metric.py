"""What a metric is. docs/metrics.md shows how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from pydantic.dataclasses import dataclass as checked_dataclass

from cxrgen import settings_base
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.resampling import Floats, weighted_mean
from cxrgen.runtime.extras import require_extra

Labels = NDArray[np.bool_]
Statistics = TypeVar("Statistics")
# NAME_shuffled and NAME_reference are yardsticks of the score NAME, which is tested against them.
YARDSTICKS = SHUFFLED_SUFFIX, REFERENCE_SUFFIX = "_shuffled", "_reference"


@checked_dataclass(frozen=True)
class Score:
    """One number that a metric gives, and how tables show it."""

    name: str
    heading: str
    better: Literal["higher", "lower"] = "higher"
    table: Literal["language", "clinical", "probabilities"] = "clinical"
    compared: bool = True  # Whether the table of comparisons shows its paired tests.
    count: bool = False  # A whole number that describes the set of studies. It has no interval.
    note: str = ""  # Stands under its table.

    @property
    def sign(self) -> int:
        """A difference in this score, times its sign, is above zero where it is a gain."""
        return 1 if self.better == "higher" else -1


@dataclass(frozen=True, eq=False)
class Reports:
    """One side of a comparison, with an entry for each study."""

    texts: Sequence[str]  # As written.
    tokens: Sequence[str]  # Each text's tokens, joined by spaces.
    labels: Labels  # [studies, 14].
    labelled: Labels  # [14]. False for an observation that the collection does not label.
    shuffles: Sequence[NDArray[np.int64]]  # Seeded orders that move every report to another study.
    probabilities: Floats | None = None  # [studies, 14], if a model gave them.
    hedged: Labels | None = None  # [studies, 14]. True where the observation is uncertain.


class Metric(ABC, Generic[Statistics]):
    """Does its slow work once for each study, so that a thousand resamples cost little more."""

    Settings: ClassVar[type[BaseModel]] = settings_base.Settings
    scores: Sequence[Score]
    # Its scores are missing where a collection has labels and no reports.
    needs_reference_text: ClassVar[bool] = True
    # Names under resources/ that it reads, so that an edit of them scores again.
    resources: ClassVar[tuple[str, ...]] = ()
    # Whether each of its scores is a share of the studies, so that an exact interval can serve.
    gives_shares: ClassVar[bool] = False
    extra: ClassVar[str] = ""  # The optional library that it needs, if any.

    @classmethod
    def check_environment(cls) -> None:
        """Raise if a library is missing. Planning calls this, so it must import nothing slow."""
        if cls.extra:
            require_extra(cls.extra, f"The score {cls.scores[0].name}")

    def __init__(self, settings: Any, labeler: Labeler) -> None:
        self.settings, self.labeler = settings, labeler

    @abstractmethod
    def statistics(self, references: Reports, reports: Reports) -> Statistics | None:
        """What `reduce` needs of each study, or None if these studies cannot be scored."""

    @abstractmethod
    def reduce(self, statistics: Statistics, weights: Floats) -> Mapping[str, Floats]:
        """By score, a value for each row of `weights`, which says how often each study counts."""

    def per_study(self, statistics: Statistics) -> Mapping[str, Floats]:
        """By score, each study's own value, for the scores that have one."""
        return {}

    def study_contributions(self, statistics: Statistics) -> Mapping[str, Floats]:
        """By score, a row of what each study puts into it, where `per_study` does not say.

        A study that has no part in a score has NaN. Intervals and tests count the others' patients.
        """
        return {}

    def report_readings(self, side: Reports) -> Sequence[Hashable]:
        """What the metric reads in each report. A shuffle cannot tell equal readings apart."""
        return side.tokens

    def finding_outcomes(self, statistics: Statistics) -> Sequence[Mapping[str, str]]:
        """For the table of errors: what each report made of each finding, if the metric knows."""
        return ()

    def close(self) -> None:
        """Release what `__init__` took, once every system is scored."""


class MeanMetric(Metric[Mapping[str, Floats]]):
    """`statistics` gives each score's value for each study. A study with NaN is left out."""

    def reduce(self, statistics: Mapping[str, Floats], weights: Floats) -> Mapping[str, Floats]:
        by_score = self.per_study(statistics)
        return {name: weighted_mean(weights, values) for name, values in by_score.items()}

    def per_study(self, statistics: Mapping[str, Floats]) -> Mapping[str, Floats]:
        return {name: np.asarray(values, np.float64) for name, values in statistics.items()}
