"""Draw Figure 8."""

from typing import TYPE_CHECKING

from cxrgen.results.figure import figure
from cxrgen.results.hou.score_figures import draw_sweep
from cxrgen.results.scores import Scores
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    scores = Scores(snakemake.input, list(snakemake.params.weights), [])
    heading = scores.heading(snakemake.params.heading, "test")
    title = heading.title("The lambda sweep", "Figure 8 of Hou et al.")
    with figure(title, (10, 4), heading, snakemake.output) as drawing:
        draw_sweep(drawing, scores, snakemake.params.weights)
