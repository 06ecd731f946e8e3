"""What all figures share, and those that belong to no paper."""

import math
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.methods.grounded.settings import CURVE, CURVE_FILE
from cxrgen.results.rule_job import RuleJob
from cxrgen.results.table import Heading
from cxrgen.training.history import HISTORY, HISTORY_FILE

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
GREY = "#666666"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A report's dollar signs stay text.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}
_REWARD_PANELS = {
    "val_reward_correlation": "r of reward with clinical F1, within a study",
    "val_macro_f1": "macro F1",
    "val_cider": "CIDEr (r2gen tokens)",
}
_TUNING_PANELS = {
    "loss of tuning": ("val_loss", "train_loss"),
    "reward": ("val_reward", "train_reward"),
    "pooled finding F1": ("val_finding_f1_pooled",),
    "CIDEr (r2gen tokens)": ("val_cider",),
    "words in a report": ("val_words",),
    "share of distinct reports": ("val_distinct_share",),
}
_LABEL_ROOM = 0.05  # A point gets no label if a labelled one is nearer than this.


def write_figure(plot: Callable[[RuleJob], Figure], job: RuleJob, paths: Iterable[str]) -> None:
    """Draw in the common style, and write in the format of each path's suffix."""
    with matplotlib.rc_context(_STYLE):
        drawing = plot(job)
        for path in map(Path, paths):
            with atomic_path(path) as draft:
                drawing.savefig(draft, format=path.suffix[1:])


def new_figure(heading: Heading, size: tuple[float, float], title: str, paper: str = "") -> Figure:
    """An empty figure that says what it was measured on. `paper` is as `Table.in_paper`."""
    drawing = Figure(figsize=size, dpi=130, layout="constrained")
    drawing.suptitle(heading.title(title, paper), fontweight="bold")
    footer = "\n".join([*heading.cautions, heading.line])
    drawing.supxlabel(footer, fontsize=8, color=GREY, wrap=True)
    return drawing


def histories(job: RuleJob) -> dict[str, pd.DataFrame]:
    """The training history in each system's model folder."""
    folders = zip(job.params["systems"], job.files["models"], strict=True)
    return {system: HISTORY.read(Path(folder) / HISTORY_FILE) for system, folder in folders}


def label_epochs(axes: Axes, xlabel: str, ylabel: str) -> None:
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def plot_rewards(job: RuleJob) -> Figure:
    """Whether each system's reward follows clinical F1. Epoch 0 is its base system."""
    title = "Each reward against what is right, on the validation split"
    drawing = new_figure(job.heading(seed=job.params["seed"]), (12, 4), title)
    by_system, shown = histories(job), dict(_REWARD_PANELS)
    if not any("val_macro_f1" in set(history["metric"]) for history in by_system.values()):
        del shown["val_macro_f1"]  # Only the repaired systems record it.
    panels = drawing.subplots(1, len(shown))
    for axes, (measure, label) in zip(panels, shown.items(), strict=True):
        for (system, history), colour in zip(by_system.items(), cycle(COLOURS)):
            if len(curve := history[history["metric"] == measure]):
                axes.plot(curve["epoch"], curve["value"], ".-", color=colour, label=system)
        label_epochs(axes, "epoch of reinforcement", label)
    panels[0].axhline(0, color=GREY, linewidth=0.6)
    panels[-1].legend()
    return drawing


def plot_tuning(job: RuleJob) -> Figure:
    """Each vision-language model's history, in which a collapse or a gamed reward would show."""
    by_system = histories(job)
    measured = {name for history in by_system.values() for name in history["metric"]}
    shown = {label: names for label, names in _TUNING_PANELS.items() if names[0] in measured}
    rows, title = math.ceil(len(shown) / 3), "Tuning and reinforcing vision-language models"
    drawing = new_figure(job.heading(seed=job.params["seed"]), (12, 1 + 3 * rows), title)
    for place, (label, names) in enumerate(shown.items(), 1):
        axes = drawing.add_subplot(rows, min(len(shown), 3), place)
        for (system, history), colour in zip(by_system.items(), cycle(COLOURS)):
            if not len(val := history[history["metric"] == names[0]]):
                continue
            train, kept = history[history["metric"].isin(names[1:])], val[val["kept"]]
            axes.plot(val["epoch"], val["value"], ".-", color=colour, label=system)
            axes.plot(train["epoch"], train["value"], ".:", color=colour)
            axes.plot(kept["epoch"], kept["value"], "o", color=colour, fillstyle="none", ms=10)
        label_epochs(axes, "epoch", label)
        axes.legend()
    return drawing


def plot_strictness(job: RuleJob) -> Figure:
    """What `grounded.strictness` trades. Where nothing is stated, there is no point to draw."""
    curve = CURVE.read(Path(job.files["models"][0]) / CURVE_FILE)
    heading = job.heading(split="val", studies=int(curve["studies"][0]), seed=job.params["seed"])
    title = f"Sensitivity against precision of the findings that {job.params['system']} states"
    drawing = new_figure(heading, (10, 4), title)
    curve = curve.assign(
        sensitivity=curve["right"] / curve["true"], precision=curve["right"] / curve["stated"]
    )
    chosen = curve[curve["chosen"]]
    label = f"in use: {chosen['strictness'].iloc[0]:g}"
    trade, by_setting = drawing.subplots(1, 2)
    trade.plot("sensitivity", "precision", ".-", data=curve, color=COLOURS[0], label="strictness")
    trade.plot("sensitivity", "precision", "o", data=chosen, color=COLOURS[3], label=label)
    taken = list(zip(chosen["sensitivity"], chosen["precision"], strict=True))
    for row in curve[~curve["chosen"]].dropna().to_dict("records"):
        place = (row["sensitivity"], row["precision"])
        if not any(math.dist(place, other) < _LABEL_ROOM for other in taken):
            taken.append(place)
            trade.annotate(f"{row['strictness']:g}", place, (3, 4), textcoords="offset points")
    trade.set(xlabel="sensitivity, over all 13 findings", ylabel="precision", xlim=(0, 1.05))
    for name, colour in zip(("sensitivity", "precision"), COLOURS[1:], strict=False):
        by_setting.plot("strictness", name, ".-", data=curve, color=colour)
    by_setting.axvline(chosen["strictness"].iloc[0], color=GREY, linestyle="--", label=label)
    by_setting.set(xlabel="strictness")
    for axes in (trade, by_setting):
        axes.set_ylim(0, 1.08)
        axes.legend()
    return drawing
