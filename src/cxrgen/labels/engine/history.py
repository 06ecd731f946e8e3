"""A report's sentences, without the sections that say why the film was taken."""

import re
from functools import lru_cache
from itertools import dropwhile

from cxrgen.labels.engine.ellipses import (
    with_implied_findings,
    with_search_results,
    without_dismissed_lists,
)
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
_NO_HISTORY = re.compile(r"none\b|no\.?$", re.I)
_REMEMBERED_SENTENCES = 20_000
_REPORTS_ON_FILM = re.compile(
    r"\b(?:show|reveal|demonstrat|seen|noted|identified|visible|now|no\b|due to|explained)|:", re.I
)
# How the findings begin when they follow the history with no header of their own.
_OPENS_FINDINGS = re.compile(
    r"(?!.*\b(?:patient|pt|he|she|known|prior|previous|history|recent|pain|post|s/p|evaluate)\b)"
    r"(?:there (?:is|are)|the |heart|lungs?|(?:small|large|moderate|mild|patchy|new|stable) "
    r"|(?:left|right|bilateral|bibasilar) (?:\w+ ){0,3}(?:opacit|consolidat|effusion|atelecta)"
    r"|.*\b(?:is|are) (?:\w+ )?(?:seen|noted|present|identified|visible|clear|normal|enlarged)"
    r"|no (?:\w+ ){0,2}(?:pneumothorax|effusion|consolidation))",
    re.I,
)


class HistoryFilter:
    def __init__(self, grammar: GrammarFile) -> None:
        history, report = any_of(grammar.history_headers), any_of(grammar.report_headers)
        self._header = re.compile(
            rf"\b(?<!following )(?<!these )(?:(?P<history>{history})"
            rf"|(?P<disclaimer>{any_of(grammar.disclaimer_headers)})|{report}) ?:",
            re.IGNORECASE,
        )
        self._opener = re.compile(rf"(?:{_AGE}|{any_of(grammar.history_openers)})\b", re.I)
        self._layout = Layout(grammar)
        self._is_about_film = lru_cache(_REMEMBERED_SENTENCES)(self._reports_on_film)

    def sentences(self, text: str) -> list[str]:
        """The sentences about the film, free of markup and layout."""
        text = self._layout.plain(clean_report(text))
        sentences = list(filter(self._is_about_film, self._outside_history_sections(text)))
        sentences = list(with_search_results([*without_dismissed_lists(sentences)]))
        return list(with_implied_findings(sentences))

    def _reports_on_film(self, sentence: str) -> bool:
        is_dated = len(sentence) < _DATED_LENGTH and _DATED.fullmatch(sentence)
        is_history = is_dated or self._opener.match(sentence)
        return bool(not is_history or _REPORTS_ON_FILM.search(sentence))

    def _outside_history_sections(self, text: str) -> list[str]:
        """A history section, or a disclaimer, runs to the next header or blank line.

        The findings may follow a history with no header. So if the text has no header for them,
        the history ends where they open or, if nothing else follows, after its first sentence.
        """
        headers = list(self._header.finditer(text)) if ":" in text else []
        ends = [*(header.start() for header in headers), len(text)]
        has_findings = any(header[0].lower().startswith("finding") for header in headers)
        sentences = statements(text[: ends[0]])
        for header, end in zip(headers, ends[1:], strict=True):
            body = text[header.end() : end].strip()
            if not header.lastgroup:
                sentences += statements(body)
                continue
            border = _UNLISTED_HEADER.search(body)
            if header.lastgroup == "history":
                first, *later = statements(body[: border.start()] if border else body) or [""]
                if (end == len(text) and not border) or _NO_HISTORY.match(first):
                    sentences += later
                elif not has_findings:
                    sentences += dropwhile(lambda line: not _OPENS_FINDINGS.match(line), later)
            if border:
                sentences += statements(body[border.end() :])
        return sentences
