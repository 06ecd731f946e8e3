"""Draw Figure 9."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import CONCEPTS, SAMPLES
from cxrgen.metrics.schemas import REPORTS
from cxrgen.results.figure import figure
from cxrgen.results.hou.example_figure import choose_examples, draw_examples, figure_size
from cxrgen.results.table import Heading
from cxrgen.runtime.job import job, optional_path
from cxrgen.runtime.shards import open_array

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, files = snakemake.params, snakemake.input
    concepts = optional_path(files.concepts)
    examples = choose_examples(
        SAMPLES.read(Path(files.samples)).query("split == 'test'"),
        open_array(Path(files.films)),
        {
            system: REPORTS.read(Path(path))
            for system, path in zip(params.systems, files.reports, strict=True)
        },
        CONCEPTS.read(concepts) if concepts else None,
    )
    heading = Heading.of(params.heading, split="test", seed=params.seed)
    title = heading.title(
        "Studies drawn at random, with findings in bold", "Figure 9 of Hou et al."
    )
    with figure(title, figure_size(examples), heading, snakemake.output) as drawing:
        draw_examples(drawing, examples)
