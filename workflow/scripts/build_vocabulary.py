"""Build a cohort's vocabulary from its training split."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.job import job
from cxrgen.text.settings import VocabularySettings
from cxrgen.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = VocabularySettings(**snakemake.params.settings)
    train = SAMPLES.read(Path(snakemake.input.samples)).query("split == 'train'")
    Vocabulary.fit(train["findings"], settings.min_count).write(Path(snakemake.output[0]))
