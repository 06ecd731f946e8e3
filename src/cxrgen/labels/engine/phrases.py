"""Words, the phrase notation of the rule files, and finding phrases in a sentence."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")

Span = tuple[int, int]

END = "."
MAX_WORDINGS = 20_000

_WORD = re.compile(r"[^\W_]+(?:'t)?|_+|[,;:/?&]|(?<= )[-\u2013\u2014]+(?= )|\.(?= ?$)")


def split_words(text: str) -> list[str]:
    """Lower-case words, masks and the punctuation that matters. A hyphen is a space."""
    return _WORD.findall(text.lower().replace("\u2019", "'"))


def sentence_words(sentence: str) -> list[str]:
    """The words of a sentence. The last is always `END`, so that a phrase can require the end."""
    words = split_words(sentence)
    return words if words[-1:] == [END] else [*words, END]


def words_before(words: Sequence[str], position: int, count: int) -> Sequence[str]:
    return words[max(0, position - count) : position]


def positions_in(spans: Iterable[Span]) -> set[int]:
    return {position for start, end in spans for position in range(start, end)}


def expand(phrase: str) -> list[str]:
    """Every wording of `phrase`: `(a|b)` is a choice, `?` makes a letter or a choice optional."""
    # One frame per open bracket: its finished alternatives, and the pieces of the current one.
    frames: list[tuple[list[str], list[list[str]]]] = [([], [])]
    for symbol in re.findall(r"\\.|[^()|?\\]+(?!\?)|.", phrase):
        finished, pieces = frames[-1]
        if symbol == "(":
            frames.append(([], []))
        elif symbol == "|":
            finished += _combine(pieces)
            pieces.clear()
        elif symbol == ")":
            frames.pop()
            if not frames:
                raise ValueError(f"'{phrase}' closes a bracket that it did not open")
            frames[-1][1].append(finished + _combine(pieces))
        elif symbol == "?":
            if not pieces:
                raise ValueError(f"'{phrase}' has a '?' that follows nothing")
            pieces[-1].append("")
        elif symbol in "[]*+" or (symbol[0] != "\\" and re.search(r"[][*+]", symbol)):
            raise ValueError(f"'{phrase}' is not a phrase: only ( | ) and ? are understood")
        else:
            pieces.append([symbol.removeprefix("\\")])
    if len(frames) > 1:
        raise ValueError(f"'{phrase}' leaves a bracket open")
    finished, pieces = frames[0]
    return finished + _combine(pieces)


def _combine(pieces: Iterable[list[str]]) -> list[str]:
    wordings = [""]
    for choices in pieces:
        if len(wordings) * len(choices) > MAX_WORDINGS:
            raise ValueError(f"a phrase has over {MAX_WORDINGS} wordings; split it")
        wordings = [start + choice for start in wordings for choice in choices]
    return wordings


@dataclass(slots=True)
class Match(Generic[T]):
    """The words from `start` up to `end`, and everything that the rules say they mean."""

    start: int
    end: int
    meanings: list[T]

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(slots=True)
class _Node(Generic[T]):
    following: dict[str, "_Node[T]"] = field(default_factory=dict)
    meanings: list[T] = field(default_factory=list)


class PhraseIndex(Generic[T]):
    """A trie of words, so the cost of a search does not grow with the number of phrases."""

    def __init__(self, by_meaning: Mapping[T, Iterable[Sequence[str]]]) -> None:
        self._root: _Node[T] = _Node()
        for meaning, wordings in by_meaning.items():
            self.add(wordings, meaning)

    def add(self, wordings: Iterable[Sequence[str]], meaning: T) -> None:
        for words in wordings:
            node = self._root
            for word in words:
                if word not in node.following:
                    node.following[word] = _Node()
                node = node.following[word]
            if meaning not in node.meanings:
                node.meanings.append(meaning)

    def find(self, words: Sequence[str]) -> list[Match[T]]:
        """Matches from left to right. The longest wins, and hides whatever it overlaps."""
        matches = []
        free, first_words = 0, self._root.following
        for start, word in enumerate(words):
            if word not in first_words or start < free:
                continue
            node: _Node[T] | None = first_words[word]
            meanings, end = None, start + 1
            while node is not None:
                if node.meanings:
                    meanings, free = node.meanings, end
                node = node.following.get(words[end]) if end < len(words) else None
                end += 1
            if meanings:
                matches.append(Match(start, free, meanings))
        return matches
