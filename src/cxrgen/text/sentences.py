"""Sentence boundaries in radiology reports."""

import re

# Dictation often drops the space after a full stop, so a capitalised word also starts a sentence.
# A question mark that stands alone is a hedge on what follows: "opacity, ? pneumonia".
_BOUNDARY = re.compile(r"(?<=[.!]) |(?<=\S\?) |(?<=[A-Za-z]{2}\.)(?=[A-Z][a-z]|XXXX)")
_ABBREVIATION = re.compile(
    r"(?:^|[ (])(?:dr|mr|mrs|ms|vs|approx|e\.g|i\.e|[ap]\.m|pl|pulm|bilat|poss|prob)\.$", re.I
)
_LONGEST_ABBREVIATION = len(" approx.")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")


def split_sentences(text: str) -> list[str]:
    """Split `text`. Line breaks mean nothing; list numbers and stray full stops are dropped."""
    groups: list[list[str]] = []
    continues = False
    for piece in _BOUNDARY.split(" ".join(text.split())):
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
