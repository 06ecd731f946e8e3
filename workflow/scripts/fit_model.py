"""Fit a system by its method, and store its folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.methods.folder import save_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.side_files import write_side_files
from cxrgen.methods.table import method_of
from cxrgen.runtime.device import claim_device, set_cpu_precision
from cxrgen.runtime.job import job, named_files
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.packed import PackedStudies
from cxrgen.training.stored import train_once

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    device = claim_device(snakemake.config["device"], snakemake.resources)
    inputs = Inputs(
        named_files(snakemake.input), int(snakemake.wildcards["seed"]), device, checkpoints
    )
    line, method, settings = method_of(snakemake.params.system)
    plugin = (line, line.file.read_bytes()) if line.file else None  # It may be edited meanwhile.
    samples, images = inputs["samples"], inputs.files["images"]
    train, val = (PackedStudies.read(samples, split, images) for split in ("train", "val"))
    if train.precision:  # The model must go on reading films as its cached features were read.
        set_cpu_precision(train.precision)
    model = method.fit(settings, train, val, inputs)
    save_model(model, snakemake.params.system["method"], folder, plugin)


train_once(snakemake, make)
with job(snakemake.log[0], append=True):
    write_side_files(
        Path(snakemake.output[0]), named_files(snakemake.input), snakemake.params.decoding
    )
