"""Whether the reward of a reinforced system follows what is right, and what it changes."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cxrgen.results.figure import COLOURS, GREY

_PANELS = {
    "val_reward_correlation": "r of reward with clinical F1, within a study",
    "val_macro_f1": "macro F1",
    "val_cider": "CIDEr (r2gen tokens)",
}


def draw_rewards(drawing: Figure, histories: Mapping[str, pd.DataFrame]) -> None:
    """Epoch 0 is the base system. A history that lacks a measure has no line in its panel."""
    recorded = {measure for history in histories.values() for measure in history["metric"]}
    # Only the repaired systems record their macro F1.
    shown = [each for each in _PANELS.items() if each[0] in recorded or each[0] != "val_macro_f1"]
    panels = drawing.subplots(1, len(shown))
    for axes, (measure, label) in zip(panels, shown, strict=True):
        for (system, history), colour in zip(histories.items(), cycle(COLOURS)):
            if len(own := history[history["metric"] == measure]):
                axes.plot(own["epoch"], own["value"], ".-", color=colour, label=system)
        axes.set(xlabel="epoch of reinforcement", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panels[0].axhline(0, color=GREY, linewidth=0.6)
    panels[-1].legend()
