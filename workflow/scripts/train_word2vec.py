"""Train a cohort's word vectors."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.runtime.job import job
from cxrgen.text.settings import Word2VecSettings
from cxrgen.text.vocabulary import Vocabulary, write_embeddings
from cxrgen.text.word2vec import train_word2vec

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = Word2VecSettings(**snakemake.params.settings)
    samples = SAMPLES.read(Path(snakemake.input.samples))
    corpus = samples if settings.corpus == "all" else samples.query("split == 'train'")
    vocabulary = Vocabulary.read(Path(snakemake.input.vocabulary))
    vectors = train_word2vec(corpus["findings"], vocabulary, snakemake.params.size, settings)
    write_embeddings(vocabulary, vectors, Path(snakemake.output[0]))
