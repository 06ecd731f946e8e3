"""Decide each film's view."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.data.schemas import FILMS, SET_ASIDE, VIEWS
from cxrgen.data.views import decide_views
from cxrgen.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    views_file = Path(snakemake.input.views_file) if snakemake.input.views_file else None
    decided = decide_views(FILMS.read(Path(snakemake.input.films)), views_file, snakemake.threads)
    VIEWS.write(decided.views, Path(snakemake.output.views))
    SET_ASIDE.write(decided.set_aside, Path(snakemake.output.set_aside))
    log.info("%d films have a view; %d set aside", len(decided.views), len(decided.set_aside))
