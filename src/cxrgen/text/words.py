"""The words that models read and write. Scores have tokenisers of their own."""

import re
from collections.abc import Iterable, Sequence

from cxrgen.text.sentences import split_sentences

# Commas and semicolons are kept: they decide how far a negation reaches.
_WORD = re.compile(r"\d+(?:\.\d+)+|\w+(?:[-/']\w+)*|[,;]")
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,;])")
_IU_MASK = "xxxx"


def split_words(text: str) -> list[list[str]]:
    """Lower-case words, sentence by sentence."""
    return [_WORD.findall(sentence.lower()) for sentence in split_sentences(text)]


def join_words(sentences: Iterable[Sequence[str]]) -> str:
    """Write words out as prose, with capitals and full stops."""
    written = (
        _SPACE_BEFORE_PUNCTUATION.sub("", " ".join(words)).strip(",; ") for words in sentences
    )
    prose = " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in written if sentence)
    return re.sub(_IU_MASK, _IU_MASK.upper(), prose, flags=re.IGNORECASE)
