"""Leaves out the sections of a report that say why the film was taken, not what it shows."""

import re

from cxrgen.labels.rule_files import GrammarFile, Wordings
from cxrgen.text.sentences import split_sentences


def _any_of(wordings: Wordings) -> str:
    choices = (r"[\s-]+".join(map(re.escape, words)) for words in wordings)
    return "|".join(choices) or "(?!)"


class HistoryFilter:
    def __init__(self, grammar: GrammarFile) -> None:
        history, report = _any_of(grammar.history_headers), _any_of(grammar.report_headers)
        self._header = re.compile(rf"\b(?:({history})|{report}) ?:", re.IGNORECASE)

    def sentences(self, text: str) -> list[str]:
        """The sentences about the film.

        A history section runs to the next header. If none follows, the findings may simply have
        no header, so only its first sentence is left out.
        """
        if ":" not in text:
            return split_sentences(text)
        start, *rest = self._header.split(text)
        sentences = split_sentences(start)
        for at in range(0, len(rest), 2):
            history_header, body = rest[at : at + 2]
            if history_header is None:
                sentences += split_sentences(body)
            elif at + 2 == len(rest):
                sentences += split_sentences(body)[1:]
        return sentences
