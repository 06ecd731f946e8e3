"""Draw Figure 5."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.results.figure import figure
from cxrgen.results.hou.training_figures import draw_discriminators
from cxrgen.results.table import Heading
from cxrgen.runtime.job import job
from cxrgen.training.history import HISTORY

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    heading = Heading.of(snakemake.params.heading, seed=snakemake.params.seed)
    title = heading.title("Pre-training of the discriminators", "Figure 5 of Hou et al.")
    with figure(title, (10, 4), heading, snakemake.output) as drawing:
        draw_discriminators(drawing, HISTORY.read(Path(snakemake.input[0])))
