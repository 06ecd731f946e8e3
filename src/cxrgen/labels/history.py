"""Leaves out the sections of a report that say why the film was taken, not what it shows."""

import re

from cxrgen.labels.rule_files import GrammarFile, Wordings
from cxrgen.text.sentences import split_sentences

_BLANK_LINE = r"\n[ \t\r]*\n"
# Ends a statement though it may not end a sentence: a bullet, "2)", a full stop with no space.
_BREAK = re.compile(
    rf"{_BLANK_LINE}|\n[ \t]*[-*\u2022] |(?<= )\(?\d\) |(?<=[A-Za-z]{{3}})\.(?=[A-Za-z]{{2}})"
)
_UNLISTED_HEADER = re.compile(rf"{_BLANK_LINE}|[.\n](?=[A-Za-z /]{{3,40}}:)")


def _any_of(wordings: Wordings) -> str:
    choices = (r"[\s-]+".join(map(re.escape, words)) for words in wordings)
    return "|".join(choices) or "(?!)"


def _statements(text: str) -> list[str]:
    return [sentence for piece in _BREAK.split(text) for sentence in split_sentences(piece)]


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
