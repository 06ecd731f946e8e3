"""Films with their reference, generated reports and predicted observations (Hou's Figure 9)."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from cxrgen.cohorts.schemas import CONCEPTS
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS
from cxrgen.metrics.schemas import REPORTS
from cxrgen.results.figures import COLOURS, new_figure
from cxrgen.results.marks import observations_in
from cxrgen.results.rule_job import RuleJob
from cxrgen.results.table import Heading
from cxrgen.runtime.shards import StudyArray, open_array
from cxrgen.text.sentences import split_sentences

ABNORMAL, NORMAL = 3, 1
LIKELIEST = 3  # The paper shows those above 0.5, which a rare observation seldom reaches.
LINE_CHARACTERS, LINE_INCHES, FILM_LINES = 42, 0.15, 10

# A line of text, and whether it is bold.
Line = tuple[str, bool]


@dataclass(frozen=True)
class Example:
    study_id: str
    films: NDArray[np.uint8]
    columns: Mapping[str, Sequence[Line]]

    @property
    def lines(self) -> int:
        return max(FILM_LINES, *map(len, self.columns.values()))


def choose_examples(
    test: pd.DataFrame,
    films: StudyArray,
    reports: Mapping[str, pd.DataFrame],
    concepts: pd.DataFrame | None,
) -> list[Example]:
    """Draw studies at random by their true labels alone, so that no system is flattered."""
    drawn = test.sample(frac=1, random_state=0)
    normal = drawn[NO_FINDING].isin([True])  # Blank where a collection does not label it.
    chosen = [drawn[normal].head(NORMAL), drawn[~normal].head(ABNORMAL)]
    examples = []
    for study in pd.concat(chosen).to_dict("records"):
        texts = {"reference": study["findings"]} | {
            system: table.set_index("study_id")["generated"][study["study_id"]]
            for system, table in reports.items()
        }
        columns = {name: _lines(text) for name, text in texts.items()}
        if not study["findings"]:  # The collection has labels alone.
            columns["reference"] = [(name, True) for name in OBSERVATIONS if study[name] is True]
        if concepts is not None:
            predicted = concepts.set_index("study_id")["unweighted"][study["study_id"]]
            ranked = sorted(zip(predicted, OBSERVATIONS, strict=False), reverse=True)[:LIKELIEST]
            columns["MLC's likeliest"] = [(f"{name} {p:.2f}", False) for p, name in ranked]
        examples.append(Example(study["study_id"], films[study["image_row"]], columns))
    return examples


def plot_examples(job: RuleJob) -> Figure:
    reports = job.read_all(REPORTS, "reports", job.params["systems"])
    concepts = job.read(CONCEPTS, "concepts") if job.files["concepts"] else None
    films = open_array(Path(job.files["films"]))
    examples = choose_examples(job.studies(), films, reports, concepts)
    return draw_examples(examples, job.heading(seed=job.params["seed"]))


def draw_examples(examples: Sequence[Example], heading: Heading) -> Figure:
    height = sum(LINE_INCHES * example.lines + 0.35 for example in examples)
    size = 3.2 + 2.9 * len(examples[0].columns), height + 0.9
    title = "Studies drawn at random, with findings in bold"
    drawing = new_figure(heading, size, title, "Figure 9 of Hou et al.")
    grid = drawing.subplots(
        len(examples),
        1 + len(examples[0].columns),
        squeeze=False,
        height_ratios=[example.lines for example in examples],
    )
    for (films, *panels), example in zip(grid, examples, strict=True):
        films.imshow(np.hstack(list(example.films)), cmap="gray", vmin=0, vmax=255)
        films.set_anchor("N")
        for axes, title in zip([films, *panels], [example.study_id, *example.columns], strict=True):
            axes.set_title(title, loc="left", fontsize=9, color=COLOURS[0])
            axes.set_axis_off()
        for axes, lines in zip(panels, example.columns.values(), strict=True):
            _write(axes, lines, example.lines)
    return drawing


def _lines(report: str) -> list[Line]:
    return [
        (line, bool(observations_in(sentence)))
        for sentence in split_sentences(report)
        for line in textwrap.wrap(sentence, LINE_CHARACTERS)
    ]


def _write(axes: Axes, lines: Sequence[Line], room: int) -> None:
    for row, (line, bold) in enumerate(lines):
        weight = "bold" if bold else "normal"
        axes.text(0, 1 - row / room, line, va="top", size=8, weight=weight, in_layout=False)
