"""Draw how well each reward follows clinical F1."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.results.figure import figure
from cxrgen.results.reward_figure import draw_rewards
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
    title = "Each reward against what is right, on the validation split"
    with figure(title, (12, 4), heading, snakemake.output) as drawing:
        draw_rewards(drawing, histories)
