"""Draw Figure 7."""

from typing import TYPE_CHECKING

from cxrgen.results.figure import figure
from cxrgen.results.hou.score_figures import draw_ablation
from cxrgen.results.scores import Scores
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    scores = Scores(snakemake.input, snakemake.params.systems, snakemake.params.floors)
    heading = scores.heading(snakemake.params.heading, "test")
    title = heading.title("Ablation", "Figure 7 of Hou et al.")
    with figure(title, (10, 3.6), heading, snakemake.output) as drawing:
        draw_ablation(drawing, scores)
