"""Mine a cohort's templates from its training split."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.labels.labeler import Labeler
from cxrgen.runtime.job import job
from cxrgen.text.settings import TemplateSettings
from cxrgen.text.template_file import TEMPLATES
from cxrgen.text.templates import mine_templates
from cxrgen.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]) as log:
    labeler = Labeler()
    templates = mine_templates(
        SAMPLES.read(Path(snakemake.input.samples)).query("split == 'train'")["findings"],
        Vocabulary.read(Path(snakemake.input.vocabulary)),
        lambda sentence: tuple(labeler.label(sentence).values()),
        TemplateSettings(**snakemake.params.settings),
    )
    TEMPLATES.write(templates, Path(snakemake.output[0]))
    log.info("%d templates with %d variants", templates["template"].nunique(), len(templates))
