"""Decide each film's view."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.images.bad_input import Limit, summarize
from cxrgen.images.schemas import FILMS, SET_ASIDE, VIEWS
from cxrgen.images.view_decision import decide_views
from cxrgen.runtime.job import job, optional_path

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    decided = decide_views(
        FILMS.read(Path(snakemake.input.films)),
        optional_path(snakemake.input.views_file),
        snakemake.threads,
        Limit(**snakemake.params.limit),
        snakemake.wildcards["source"],
        snakemake.params.manifest,
    )
    VIEWS.write(decided.views, Path(snakemake.output.views))
    SET_ASIDE.write(decided.set_aside, Path(snakemake.output.set_aside))
    log.info(
        "%d films have a view. Set aside: %s.", len(decided.views), summarize(decided.set_aside)
    )
