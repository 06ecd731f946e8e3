"""Read a collection through its manifest."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import Limit
from cxrgen.images.film_watch import watch_films
from cxrgen.runtime.job import job
from cxrgen.sources.manifest import parse_manifest
from cxrgen.sources.problems import Severity
from cxrgen.sources.schemas import SPLITS
from cxrgen.sources.settings import ManifestLayout

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    params, output = snakemake.params, snakemake.output
    layout = ManifestLayout(**params.layout)
    parsed = parse_manifest(Path(snakemake.input[0]), layout, params.label_names)
    try:
        parsed.collection.check(*(Limit(**limit) for limit in params.limits))
    except CxrgenError as error:
        parsed.problems.add(Severity.ERROR, str(error))
    parsed.problems.stop_at_errors()
    for line in filter(None, [parsed.problems.describe(), *parsed.warnings]):
        log.warning("%s", line)
    watch_films(parsed.rows["path"], params.films_mark, Path(output.studies).parent)
    parsed.collection.write(output.studies, output.films, output.set_aside, parsed.warnings)
    SPLITS.write(parsed.splits, Path(output.split))
