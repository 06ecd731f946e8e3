"""Hou's Figures 5 to 8: training histories, and test scores with their 95% intervals."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cxrgen.metrics.resampling import Floats
from cxrgen.results.figures import COLOURS, GREY, histories, label_epochs, new_figure
from cxrgen.results.rule_job import RuleJob
from cxrgen.results.scores import METRIC_NAMES, Scores
from cxrgen.training.history import HISTORY

OFFSET = 0.008  # Keeps two curves' intervals apart.


def plot_discriminators(job: RuleJob) -> Figure:
    heading, title = job.heading(seed=job.params["seed"]), "Pre-training of the discriminators"
    drawing = new_figure(heading, (10, 4), title, "Figure 5 of Hou et al.")
    history = job.read(HISTORY, "history")
    curves = _curves(history)
    loss, area = drawing.subplots(1, 2)
    for name, colour in zip(("fluency", "accuracy"), COLOURS, strict=False):
        loss.plot(curves[f"val_{name}_loss"], ".-", color=colour, label=f"{name}, validation")
        loss.plot(curves[f"train_{name}_loss"], ".:", color=colour, label=f"{name}, training")
        area.plot(curves[f"val_{name}_auc"], ".-", color=colour, label=f"{name}: real or generated")
    area.plot(
        curves["val_matched_auc"], ".-", color=COLOURS[2], label="accuracy: own or other labels"
    )
    area.axhline(0.5, color=GREY, linewidth=0.6)
    area.set_ylim(0, 1.02)
    for axes, label in ((loss, "loss"), (area, "validation AUC")):
        axes.axvline(_kept(history), color=GREY, linestyle="--", label="epoch kept")
        label_epochs(axes, "epoch", label)
        axes.legend()
    return drawing


def plot_training(job: RuleJob) -> Figure:
    """The first system is the base. The others go on from the epoch that it kept."""
    heading = job.heading(seed=job.params["seed"])
    drawing = new_figure(heading, (12, 4), "Training", "Figure 6 of Hou et al.")
    (base, first), *later = histories(job).items()
    start, curves = _kept(first), _curves(first)
    cider, loss, reward = drawing.subplots(1, 3)
    cider.plot(curves["val_cider"], color=COLOURS[0], label=base)
    cider.axvline(start, color=GREY, linestyle="--", label="ARL starts")
    loss.plot(curves["train_loss"], ":", color=COLOURS[0], label=f"{base}, training")
    loss.plot(curves["val_loss"].iloc[1:], color=COLOURS[0], label=f"{base}, validation")
    for (system, history), colour in zip(later, COLOURS[1:], strict=False):
        curves = _curves(history)
        cider.plot(curves.index + start, curves["val_cider"], ".-", color=colour, label=system)
        gap = curves["train_sampled_reward"] - curves["train_greedy_reward"]
        reward.plot(gap, ".-", color=colour, label=system)
    reward.axhline(0, color=GREY, linewidth=0.6)
    label_epochs(cider, "epoch", "validation CIDEr (r2gen tokens)")
    label_epochs(loss, "epoch", "cross-entropy loss")
    label_epochs(reward, "epoch of ARL", "sampled minus greedy reward")
    for axes in (cider, loss, reward):
        axes.legend()
    return drawing


def plot_ablation(job: RuleJob) -> Figure:
    scores, heading = Scores.of(job)
    drawing = new_figure(heading, (10, 3.6), "Ablation", "Figure 7 of Hou et al.")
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
        axes.set_xlabel(f"{METRIC_NAMES[metric]}{_axis_note(scores)}")
    panels[0].invert_yaxis()
    return drawing


def plot_sweep(job: RuleJob) -> Figure:
    """The paper's rescaling, and beside it the scores, whose intervals show what it magnifies."""
    (scores, heading), weights = Scores.of(job), job.params["weights"]
    drawing = new_figure(heading, (10, 4), "The lambda sweep", "Figure 8 of Hou et al.")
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
    absolute.set(ylabel=f"score{_axis_note(scores)}", ylim=(0, None))
    for axes in (relative, absolute):
        axes.set(xlabel="lambda (weight of fluency)", xticks=across)
        axes.legend()
    return drawing


def _curves(history: pd.DataFrame) -> pd.DataFrame:
    return history.pivot(index="epoch", columns="metric", values="value")


def _kept(history: pd.DataFrame) -> int:
    return int(history[history["kept"]]["epoch"].iloc[0])


def _over_seeds(scores: Scores, systems: Sequence[str], metric: str) -> Floats:
    """Value, low and high, each a mean over seeds: [3, systems]."""
    return np.array([astuple(scores.over_seeds(system, metric)) for system in systems]).T


def _by_seed(scores: Scores, systems: Sequence[str], metric: str) -> Floats:
    """Each seed's value, [systems, seeds], with NaN where a system has fewer than another."""
    return pd.DataFrame(
        [scores.estimate(system, seed, metric).value for seed in scores.seeds_of[system]]
        for system in systems
    ).to_numpy()


def _axis_note(scores: Scores) -> str:
    if (seeds := len(scores.seeds)) == 1:
        return ", with 95% interval"
    most = "up to " if any(len(runs) < seeds for runs in scores.seeds_of.values()) else ""
    return f": mean of {most}{seeds} seeds (ticks)\nand of their 95% intervals"
