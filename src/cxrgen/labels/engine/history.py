"""A report's sentences, without the sections that say why the film was taken."""

import re

from cxrgen.labels.engine.layout import BLANK_LINE, Layout, any_of, statements
from cxrgen.labels.engine.rule_files import GrammarFile
from cxrgen.text.markup import clean_report

_UNLISTED_HEADER = re.compile(rf"{BLANK_LINE}|[.\n](?=[A-Za-z /&,]{{3,40}}:)")
_AGE = (
    r"(?:an? |the patient is an? )?\d{1,3}[ -]?(?:(?:years?|yrs?)[ -]old|y/?o)"
    # "72F" and "M/54", but not a "12F drain".
    r"|(?:\d\d(?: ?y)?[ /]?[MF]|[MF] ?/ ?\d\d)(?= ?[,.]| with| w/| c/o| presen)"
)
# A few words and a time: "Pneumonia 6 weeks ago". A comparison, or a device's date, is no history.
_DATED = re.compile(
    r"(?!.*\b(?:is|are|was|were|has|have|as|than|since|from|to|with|like|not|new|stable|unchanged"
    r"|similar|same|placed|implanted|inserted|fitted)\b)"
    r"(?:[a-z-]+ ){1,5}(?:in (?:19|20)\d\d|\w+ (?:week|month|year)s? ago|last (?:month|year))\.?",
    re.I,
)
_DATED_LENGTH = 80
_REPORTS_ON_FILM = re.compile(
    r"\b(?:show|reveal|demonstrat|seen|noted|identified|visible|now|no\b|due to|explained)|:", re.I
)


class HistoryFilter:
    def __init__(self, grammar: GrammarFile) -> None:
        history, report = any_of(grammar.history_headers), any_of(grammar.report_headers)
        self._header = re.compile(
            rf"\b(?<!following )(?<!these )(?:({history})|{report}) ?:", re.IGNORECASE
        )
        self._opener = re.compile(rf"(?:{_AGE}|{any_of(grammar.history_openers)})\b", re.I)
        self._layout = Layout(grammar)

    def sentences(self, text: str) -> list[str]:
        """The sentences about the film, free of markup and layout."""
        text = self._layout.plain(clean_report(text))
        return [
            sentence
            for sentence in self._outside_history_sections(text)
            if not self._is_history(sentence) or _REPORTS_ON_FILM.search(sentence)
        ]

    def _is_history(self, sentence: str) -> bool:
        is_dated = len(sentence) < _DATED_LENGTH and _DATED.fullmatch(sentence)
        return bool(is_dated or self._opener.match(sentence))

    def _outside_history_sections(self, text: str) -> list[str]:
        """A history section runs to the next header or blank line.

        If none follows, the findings may have no header, so only its first sentence is left out.
        """
        if ":" not in text:
            return statements(text)
        start, *rest = self._header.split(text)
        sentences = statements(start)
        for at in range(0, len(rest), 2):
            history_header, body = rest[at], rest[at + 1].strip()
            if history_header is None:
                sentences += statements(body)
            elif end := _UNLISTED_HEADER.search(body):
                sentences += statements(body[end.end() :])
            elif at + 2 == len(rest):
                sentences += statements(body)[1:]
        return sentences
