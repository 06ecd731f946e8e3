"""Draw Figure 6."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.results.figure import figure
from cxrgen.results.hou.training_figures import draw_training
from cxrgen.results.table import Heading
from cxrgen.runtime.job import job
from cxrgen.training.history import HISTORY, HISTORY_FILE

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    heading = Heading.of(snakemake.params.heading, seed=snakemake.params.seed)
    histories = {
        system: HISTORY.read(Path(folder) / HISTORY_FILE)
        for system, folder in zip(snakemake.params.systems, snakemake.input, strict=True)
    }
    title = heading.title("Training", "Figure 6 of Hou et al.")
    with figure(title, (12, 4), heading, snakemake.output) as drawing:
        draw_training(drawing, histories)
