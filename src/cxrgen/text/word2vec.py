"""Pre-training of word vectors."""

from collections.abc import Iterable

import numpy as np
from gensim.models import Word2Vec
from numpy.typing import NDArray

from cxrgen.text.settings import Word2VecSettings
from cxrgen.text.vocabulary import BOS, EOS, Vocabulary


def train_word2vec(
    texts: Iterable[str], vocabulary: Vocabulary, size: int, settings: Word2VecSettings
) -> NDArray[np.float32]:
    """A vector per token of the vocabulary, [tokens, size]."""
    sentences = [
        [vocabulary.tokens[word] for word in (BOS, *sentence, EOS)]
        for text in texts
        for sentence in vocabulary.encode(text)
    ]
    model = Word2Vec(
        # The extra sentence gives <unk> a vector even when no word is rare.
        [*sentences, vocabulary.tokens],
        vector_size=size,
        window=settings.window,
        epochs=settings.epochs,
        min_count=1,
        seed=settings.seed,
        workers=1,  # More workers make every run differ.
    )
    return np.asarray(model.wv[vocabulary.tokens], dtype=np.float32)
