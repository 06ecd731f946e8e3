"""The curve along which `grounded.strictness` moves."""

import math

import pandas as pd
from matplotlib.figure import Figure

from cxrgen.results.figure import COLOURS, GREY

_LABEL_ROOM = 0.05  # Of the axes. A point that is nearer to a labelled one gets no label.


def draw_strictness(drawing: Figure, curve: pd.DataFrame) -> None:
    """A strictness at which nothing is stated has no precision, and so no point."""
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
