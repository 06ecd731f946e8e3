"""Draw what the strictness of `grounded` trades."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.methods.grounded.curve import CURVE, CURVE_FILE
from cxrgen.results.figure import figure
from cxrgen.results.strictness_figure import draw_strictness
from cxrgen.results.table import Heading
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    curve = CURVE.read(Path(snakemake.input[0]) / CURVE_FILE)
    facts = {"split": "val", "studies": int(curve["studies"][0]), "seed": snakemake.params.seed}
    heading = Heading.of(snakemake.params.heading, **facts)
    title = f"Sensitivity against precision of the findings that {snakemake.params.system} states"
    with figure(title, (10, 4), heading, snakemake.output) as drawing:
        draw_strictness(drawing, curve)
