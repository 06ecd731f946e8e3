"""The mapping between words and the numbers that models use, and the words' stored vectors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cxrgen.artifacts.parquet import Artifact
from cxrgen.errors import CxrgenError
from cxrgen.text.sentences import join_words, split_words

SPECIAL_TOKENS = ("<bos>", "<eos>", "<unk>")
BOS, EOS, UNKNOWN = range(len(SPECIAL_TOKENS))

# Word ids, sentence by sentence, without BOS or EOS.
Report = list[list[int]]

VOCABULARY = Artifact("vocabulary", {"token": pa.string()})


class Vocabulary:
    """A token's id is its position. The special tokens come first."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = list(tokens)
        self._ids = {token: index for index, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    @classmethod
    def fit(cls, texts: Iterable[str], min_count: int, min_texts: int = 1) -> Self:
        """A word must occur `min_count` times in all, and in `min_texts` different texts."""
        counts, holders = Counter[str](), Counter[str]()
        for text in texts:
            words = [word for sentence in split_words(text) for word in sentence]
            counts.update(words)
            holders.update(set(words))
        kept = sorted(
            word for word in counts if counts[word] >= min_count and holders[word] >= min_texts
        )
        if not kept:
            raise CxrgenError(
                f"No word occurs {min_count} times in the training reports. "
                "Lower the cohort's vocabulary.min_count."
            )
        return cls([*SPECIAL_TOKENS, *kept])

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(VOCABULARY.read(path)["token"].tolist())

    def write(self, path: Path) -> None:
        VOCABULARY.write(pd.DataFrame({"token": self.tokens}), path)

    def encode(self, text: str) -> Report:
        return [[self._ids.get(word, UNKNOWN) for word in words] for words in split_words(text)]

    def decode(self, report: Report) -> str:
        return join_words([self.tokens[word] for word in sentence] for sentence in report)


EMBEDDINGS = Artifact("embeddings", {"token": pa.string(), "vector": pa.list_(pa.float32())})


def write_embeddings(vocabulary: Vocabulary, vectors: NDArray[np.float32], path: Path) -> None:
    EMBEDDINGS.write(pd.DataFrame({"token": vocabulary.tokens, "vector": list(vectors)}), path)


def read_embeddings(path: Path) -> NDArray[np.float32]:
    """[tokens, size], in the order of the vocabulary."""
    return np.array(EMBEDDINGS.read(path)["vector"].tolist(), dtype=np.float32)
