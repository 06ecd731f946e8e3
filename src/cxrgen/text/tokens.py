"""Two tokenisers in R2Gen's style.

`r2gen_tokens` serves early stopping, rewards and scoring. `original_tokens` keeps the oddities
behind the scores that were published on R2Gen's splits.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_DROPPED = re.compile(r"[^\w\s.]|_")
_R2GEN_TOKEN = re.compile(r"\d+(?:\.\d+)+\w*|\w+|\.")

REFERENCE_TOKENS = 59  # R2Gen keeps 60, of which the first marks the start.
KNOWN_COUNT = 3  # How often its training reports must hold a word, on IU X-Ray.
UNKNOWN = "<unk>"

# Any number that ends in 1 loses that digit and its sentence's end, not only a list's first.
_FIRST_ITEM = re.compile(r"1\. ")
_LATER_ITEM = re.compile(r"\.? [2-5]\. ")
_PUNCTUATION = re.compile(r"[^\w\s#$`|~-]|_")


def r2gen_tokens(text: str) -> list[str]:
    """Lower-case words and full stops. Other punctuation is deleted, so "X-ray" is "xray".

    A decimal point stays inside its number, where it cannot match the end of a sentence.
    """
    return _R2GEN_TOKEN.findall(_DROPPED.sub("", text.lower()))


def original_tokens(text: str) -> list[str]:
    """Lower-case words with their hyphens, and a full stop after each sentence.

    Other punctuation is deleted, so "1.5" is "15". A text without words has no tokens.
    """
    line = re.sub(r"\.+", ".", " ".join(text.lower().split()))
    sentences = _LATER_ITEM.sub(". ", _FIRST_ITEM.sub("", line)).split(". ")
    words = [_PUNCTUATION.sub("", sentence).split() for sentence in sentences]
    return [token for sentence in words for token in (*sentence, ".")] if any(words) else []


def original_lines(texts: Sequence[str]) -> list[str]:
    return [" ".join(original_tokens(text)) for text in texts]


def known_words(training: Iterable[str]) -> set[str]:
    counts = Counter(token for text in training for token in original_tokens(text))
    return {token for token, count in counts.items() if count >= KNOWN_COUNT}


def as_references(lines: Sequence[str], known: set[str] | None = None) -> list[str]:
    """R2Gen scores against what its decoder was taught: cut short, and without rare words."""
    cut = (line.split()[:REFERENCE_TOKENS] for line in lines)
    return [" ".join(w if known is None or w in known else UNKNOWN for w in line) for line in cut]
