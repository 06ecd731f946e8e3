"""Build a cohort's vocabulary from its training split."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.runtime.job import job
from cxrgen.text.settings import VocabularySettings
from cxrgen.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = VocabularySettings(**snakemake.params.settings)
    train = SAMPLES.read(Path(snakemake.input.samples)).query("split == 'train'")
    # The vocabulary goes into model folders, and a word of one patient's alone may be a name.
    by_patient = train.groupby("patient_id")["findings"].agg(" ".join)
    vocabulary = Vocabulary.fit(by_patient, settings.min_count, min(settings.min_count, 2))
    vocabulary.write(Path(snakemake.output[0]))
