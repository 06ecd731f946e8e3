"""Write a system's reports for one split."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import job, optional_path
from cxrgen.metrics.schemas import REPORTS
from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import load_model
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.system import System
from cxrgen.training.report_table import report_table
from cxrgen.training.studies import Studies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    device = choose_device(claim_device(snakemake.config["device"], snakemake.resources))
    model = load_model(Path(snakemake.input.model), trust_code=True)
    writer = model.generator if isinstance(model, System) else model
    studies = Studies(
        Path(snakemake.input.samples),
        snakemake.params.split,
        Path(snakemake.input.images),
        device,
        optional_path(snakemake.input.concepts),
    )
    REPORTS.write(report_table(writer.to(device), studies), Path(snakemake.output[0]))
