"""Figures of training histories (Hou's Figures 5 and 6)."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cxrgen.results.figure import COLOURS, GREY


def draw_discriminators(drawing: Figure, history: pd.DataFrame) -> None:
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
        _finish(axes, "epoch", label)


def draw_training(drawing: Figure, histories: Mapping[str, pd.DataFrame]) -> None:
    """The first history is of the base system. The others go on from the epoch that it kept."""
    (base, first), *later = histories.items()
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
    _finish(cider, "epoch", "validation CIDEr (r2gen tokens)")
    _finish(loss, "epoch", "cross-entropy loss")
    _finish(reward, "epoch of ARL", "sampled minus greedy reward")


def _curves(history: pd.DataFrame) -> pd.DataFrame:
    return history.pivot(index="epoch", columns="metric", values="value")


def _kept(history: pd.DataFrame) -> int:
    return int(history[history["kept"]]["epoch"].iloc[0])


def _finish(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
