"""Stored word vectors, readable without gensim."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cxrgen.artifacts.parquet import Artifact
from cxrgen.text.vocabulary import Vocabulary

EMBEDDINGS = Artifact("embeddings", {"token": pa.string(), "vector": pa.list_(pa.float32())})


def write_embeddings(vocabulary: Vocabulary, vectors: NDArray[np.float32], path: Path) -> None:
    EMBEDDINGS.write(pd.DataFrame({"token": vocabulary.tokens, "vector": list(vectors)}), path)


def read_embeddings(path: Path) -> NDArray[np.float32]:
    """[tokens, size], in the order of the vocabulary."""
    return np.array(EMBEDDINGS.read(path)["vector"].tolist(), dtype=np.float32)
