"""Figures of test scores (Hou's Figures 7 and 8). Lines through marks are 95% intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
from matplotlib.figure import Figure

from cxrgen.metrics.resampling import Floats
from cxrgen.results.figure import COLOURS, GREY
from cxrgen.results.scores import METRIC_NAMES, Scores

OFFSET = 0.008  # Keeps two curves' intervals apart.


def draw_ablation(drawing: Figure, scores: Scores) -> None:
    colours = [GREY if name in scores.floors else COLOURS[0] for name in scores.systems]
    panels = drawing.subplots(1, 3, sharey=True)
    for axes, metric in zip(panels, ("precision_macro", "recall_macro", "f1_macro"), strict=True):
        value, low, high = _over_seeds(scores, scores.systems, metric)
        axes.barh(scores.systems, value, color=colours)
        axes.hlines(scores.systems, low, high, color="black")
        for row, (shown, end) in enumerate(zip(value, np.fmax(value, high), strict=True)):
            axes.text(end, row, f" {shown:.3f}", va="center")
        if len(scores.seeds) > 1:
            values = _by_seed(scores, scores.systems, metric)
            axes.plot(values, range(len(values)), "|", color="black")
        axes.margins(x=0.2)
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(f"{METRIC_NAMES[metric]}{_marks(scores)}")
    panels[0].invert_yaxis()


def draw_sweep(drawing: Figure, scores: Scores, weights: Mapping[str, float]) -> None:
    """The paper's rescaling, and beside it the scores, whose intervals show what it magnifies."""
    systems = sorted(weights, key=weights.__getitem__)
    across = np.array([weights[system] for system in systems])
    relative, absolute = drawing.subplots(1, 2)
    for index, metric in enumerate(("cider", "f1_macro")):
        value, low, high = _over_seeds(scores, systems, metric)
        name, colour, shifted = METRIC_NAMES[metric], COLOURS[index], across + index * OFFSET
        least = value.min() or np.nan
        relative.plot(across, (value - least) / least, "o-", color=colour, label=name)
        absolute.plot(shifted, value, "o-", color=colour, label=name)
        absolute.vlines(shifted, low, high, color=colour)
        if len(scores.seeds) > 1:
            absolute.plot(shifted, _by_seed(scores, systems, metric), "_", color=colour)
    relative.set_ylabel("(score - least) / least")
    absolute.set(ylabel=f"score{_marks(scores)}", ylim=(0, None))
    for axes in (relative, absolute):
        axes.set(xlabel="lambda (weight of fluency)", xticks=across)
        axes.legend()


def _over_seeds(scores: Scores, systems: Sequence[str], metric: str) -> Floats:
    """Value, low and high, each a mean over seeds: [3, systems]."""
    return np.array([astuple(scores.over_seeds(system, metric)) for system in systems]).T


def _by_seed(scores: Scores, systems: Sequence[str], metric: str) -> Floats:
    """[systems, seeds], with NaN where a system has fewer than another."""
    values = np.full((len(systems), len(scores.seeds)), np.nan)
    for row, system in enumerate(systems):
        for column, seed in enumerate(scores.seeds_of[system]):
            values[row, column] = scores.estimate(system, seed, metric).value
    return values


def _marks(scores: Scores) -> str:
    if (seeds := len(scores.seeds)) == 1:
        return ", with 95% interval"
    most = "up to " if any(len(own) < seeds for own in scores.seeds_of.values()) else ""
    return f": mean of {most}{seeds} seeds (ticks)\nand of their 95% intervals"
