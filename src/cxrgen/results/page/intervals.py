"""The page's plot: each system's interval on one score, beside the floors'."""

import math
from dataclasses import dataclass

from cxrgen.metrics.metric import Score
from cxrgen.results.page.verdict import ranking
from cxrgen.results.scores import Scores
from cxrgen.results.table import Estimate

_MOST_STEPS = 4


@dataclass(frozen=True)
class Point:
    system: str
    estimate: Estimate
    is_floor: bool
    standing: str | None


@dataclass(frozen=True)
class IntervalPlot:
    score: Score
    points: list[Point]  # The best first.
    ticks: list[float]

    @property
    def best_floor(self) -> Point | None:
        return next((point for point in self.points if point.is_floor), None)

    def place(self, value: float) -> str:
        """Along the axis, in percent, so that the plot fits any width."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def interval_plot(scores: Scores, score: Score) -> IntervalPlot:
    points = []
    for name in ranking(scores, score):
        own = scores.over_seeds(name, score.name)
        points.append(Point(name, own, name in scores.floors, scores.standing(name, score.name)))
    ends = [end for p in points for end in (p.estimate.value, p.estimate.low, p.estimate.high)]
    ends = [end for end in ends if not math.isnan(end)]
    return IntervalPlot(score, points, _ticks(min(0, *ends), max(0, *ends)))


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span both. Matplotlib's locators would cost `score` a second to import."""
    if low == high:
        return [0, 1]
    least = (high - low) / _MOST_STEPS
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
    return [step * at for at in range(math.floor(low / step), math.ceil(high / step) + 1)]
