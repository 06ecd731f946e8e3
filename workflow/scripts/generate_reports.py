"""Write a system's reports for one split."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from cxrgen.images.packing import PixelCache
from cxrgen.methods.features import FeatureCache
from cxrgen.methods.folder import load_model
from cxrgen.methods.interface import Films, Inputs, Model, Studies
from cxrgen.methods.report_table import report_table
from cxrgen.methods.table import method_of
from cxrgen.metrics.schemas import REPORTS
from cxrgen.models.settings import Decoding
from cxrgen.runtime.device import claim_device
from cxrgen.runtime.job import job, named_files
from cxrgen.runtime.shards import open_array
from cxrgen.training.packed import PackedStudies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def read_films(studies: pd.DataFrame, size: int) -> Films:
    for packed in packed_films:
        if packed.shape[-1] == size:
            return packed[studies["image_row"].to_numpy()]
    return pixel_cache.read(studies, size)


def generate(model: Model, table: pd.DataFrame) -> pd.DataFrame:
    studies = Studies(table, read_films, FeatureCache(cache), cache)
    model.use_device(device)
    # `--keep-models` may have kept a folder that has another decoding.
    model.use_decoding(Decoding(**snakemake.params.decoding or {}))
    warnings.extend(model.check(studies))
    readings.extend(model.how_reports_were_read(studies))
    return report_table(model, studies)


with job(snakemake.log[0]) as log:
    device = claim_device(snakemake.config["device"], snakemake.resources)
    cache, warnings = Path(snakemake.params.cache), list[str](snakemake.params.cautions)
    readings: list[str] = []
    seed = int(snakemake.wildcards["seed"])
    inputs = Inputs(named_files(snakemake.input), seed, device, cache=cache)
    packed_films = list(map(open_array, inputs.files["films"]))
    pixel_cache = PixelCache(cache, snakemake.threads)
    table = PackedStudies.read(inputs["samples"], snakemake.params.split, []).table
    if system := snakemake.params.unfitted:
        _, method, settings = method_of(system)
        nothing = PackedStudies(table[:0], [])
        parts = [generate(method.fit(settings, nothing, nothing, inputs), table)]
    else:
        parts = [
            generate(load_model(folder, trust_code=True), table[table["fold"].fillna(0) == fold])
            for fold, folder in enumerate(inputs.files["models"])
        ]
    notes = list(dict.fromkeys(warnings))
    for note in notes:
        log.warning("Warning: %s: %s", snakemake.wildcards["system"], note)
    REPORTS.write(pd.concat(parts).sort_index(), Path(snakemake.output[0]), notes, readings)
