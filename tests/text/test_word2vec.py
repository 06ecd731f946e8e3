import numpy as np

from cxrgen.text.settings import Word2VecSettings
from cxrgen.text.vocabulary import Vocabulary, read_embeddings, write_embeddings
from cxrgen.text.word2vec import train_word2vec

# Long enough for gensim to cut it into several jobs, which more workers would race over.
TEXTS = [
    "Spot in the left lung. Spot in the right lung.",
    "Heart seems very large today. Heart seems very small today.",
] * 600
VOCABULARY = Vocabulary.fit(TEXTS, 1)


def train(**settings):
    return train_word2vec(TEXTS, VOCABULARY, 16, Word2VecSettings(**{"epochs": 3} | settings))


def test_seed_alone_decides_the_vectors():
    vectors = train(seed=1)
    assert np.array_equal(vectors, train(seed=1))
    assert not np.array_equal(vectors, train(seed=2))


def test_words_of_the_same_context_are_nearest():
    vectors = train(epochs=20, window=2)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    for word, twin in (("left", "right"), ("large", "small")):
        nearest = np.argsort(unit @ unit[VOCABULARY.tokens.index(word)])[-2]
        assert VOCABULARY.tokens[nearest] == twin


def test_every_token_has_a_stored_vector_even_an_unused_unk(tmp_path):
    vectors = train()
    assert vectors.shape == (len(VOCABULARY), 16)
    assert vectors.any(axis=1).all()
    write_embeddings(VOCABULARY, vectors, tmp_path / "embeddings.parquet")
    assert np.array_equal(read_embeddings(tmp_path / "embeddings.parquet"), vectors)
