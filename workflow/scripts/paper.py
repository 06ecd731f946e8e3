"""Join the cohorts' tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.results.table_files import join_tables, write_result_table
from cxrgen.runtime.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]), atomic_path(Path(snakemake.output[0])) as folder:
    for name, files in snakemake.params.tables.items():
        paths = [folder / f"{name}{suffix}" for suffix in (".csv", ".md", ".tex")]
        write_result_table(*join_tables(name, files), paths)
