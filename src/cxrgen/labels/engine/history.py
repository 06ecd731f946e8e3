"""Leaves out the sections of a report that say why the film was taken, not what it shows."""

import re

from cxrgen.labels.engine.rule_files import GrammarFile, Wordings
from cxrgen.text.sentences import split_sentences

_BLANK_LINE = r"\n[ \t\r]*\n"
# Ends a statement though it may not end a sentence: a bullet, "2)", a full stop with no space.
_BREAK = re.compile(
    rf"{_BLANK_LINE}|\n[ \t]*[-*\u2022] |(?<= )\(?\d\) |(?<=[A-Za-z]{{3}})\.(?=[A-Za-z]{{2}})"
)
_WRAP_WIDTH = 60
_UNFINISHED = re.compile(
    r"(?:[,:/-]|\b(?:no|not|of|for|or|and|with|without|the|an?|is|are))$", re.I
)
_UNLISTED_HEADER = re.compile(rf"{_BLANK_LINE}|[.\n](?=[A-Za-z /]{{3,40}}:)")


def _any_of(wordings: Wordings) -> str:
    choices = (r"[\s-]+".join(map(re.escape, words)) for words in wordings)
    return "|".join(choices) or "(?!)"


def _statements(text: str) -> list[str]:
    lines = (line for piece in _BREAK.split(text) for line in _listed_lines(piece))
    return [sentence for line in lines for sentence in split_sentences(line)]


def _listed_lines(text: str) -> list[str]:
    """Its lines, if it has a statement on each and is not merely wrapped. Otherwise, all of it."""
    lines = [line.strip() for line in text.strip().split("\n")]
    is_list = (
        len(lines) > 1
        and all(line[:1].isupper() and len(line) < _WRAP_WIDTH for line in lines)
        and any(map(str.islower, text.split()))  # Capitals mean nothing where every word has one.
        and not any(_UNFINISHED.search(line) for line in lines[:-1])
    )
    return lines if is_list else [text]


class HistoryFilter:
    def __init__(self, grammar: GrammarFile) -> None:
        history, report = _any_of(grammar.history_headers), _any_of(grammar.report_headers)
        self._header = re.compile(rf"\b(?:({history})|{report}) ?:", re.IGNORECASE)

    def sentences(self, text: str) -> list[str]:
        """The sentences about the film.

        A history section runs to the next header or blank line. If none follows, the findings may
        simply have no header, so only its first sentence is left out.
        """
        if ":" not in text:
            return _statements(text)
        start, *rest = self._header.split(text)
        sentences = _statements(start)
        for at in range(0, len(rest), 2):
            history_header, body = rest[at], rest[at + 1].strip()
            if history_header is None:
                sentences += _statements(body)
            elif end := _UNLISTED_HEADER.search(body):
                sentences += _statements(body[end.end() :])
            elif at + 2 == len(rest):
                sentences += _statements(body)[1:]
        return sentences
