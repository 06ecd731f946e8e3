"""Sentence boundaries in radiology reports."""

import re
from collections.abc import Iterable, Sequence

# Dictation often drops the space after a full stop, so a capitalised word also starts a sentence.
_RUN_ON = re.compile(r"\.(?<=[A-Za-z]{2}\.)(?=[A-Z][a-z]|XXXX)")
# A question mark that stands alone is a hedge on what follows: "opacity, ? pneumonia".
_BOUNDARY = re.compile(r" (?:(?<=[.!] )|(?<=\S\? ))")
_ABBREVIATION = re.compile(
    r"(?:^|[ (])(?:dr|mr|mrs|ms|vs|approx|e\.g|i\.e|[ap]\.m|pl|pulm|bilat|poss|prob)\.$", re.I
)
_LONGEST_ABBREVIATION = len(" approx.")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")


def split_sentences(text: str) -> list[str]:
    """Split `text`. Line breaks mean nothing; list numbers and stray full stops are dropped."""
    groups: list[list[str]] = []
    continues = False
    for piece in _BOUNDARY.split(_RUN_ON.sub(". ", " ".join(text.split()))):
        if continues:
            groups[-1].append(piece)
        else:
            groups.append([piece])
        continues = _ABBREVIATION.search(piece, len(piece) - _LONGEST_ABBREVIATION) is not None
    sentences = (" ".join(group) for group in groups)
    return [
        sentence
        for sentence in sentences
        if any(map(str.isalnum, sentence)) and not _LIST_NUMBER.fullmatch(sentence)
    ]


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
