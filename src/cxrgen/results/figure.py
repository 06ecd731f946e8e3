"""What the figures share: their style, and a line that says what they were measured on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.results.table import Heading

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
GREY = "#666666"


@contextmanager
def figure(
    title: str, size: tuple[float, float], heading: Heading, paths: Iterable[str | Path]
) -> Iterator[Figure]:
    """Yield a figure to draw on, then write it in the format of each path's suffix."""
    with matplotlib.rc_context(
        {
            "text.parse_math": False,  # A report's dollar signs stay text.
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "pdf.fonttype": 42,
        }
    ):
        drawing = Figure(figsize=size, dpi=130, layout="constrained")
        drawing.suptitle(title, fontweight="bold")
        drawing.supxlabel("\n".join([*heading.cautions, heading.line]), fontsize=8, color=GREY)
        yield drawing
        for path in map(Path, paths):
            with atomic_path(path) as draft:
                drawing.savefig(draft, format=path.suffix[1:])
