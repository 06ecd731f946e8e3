"""The names, dates and numbers that a hospital's system prints around a report's text."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise

from cxrgen.sources.finding_or_name import (
    FILM_WORD,
    NAME_PARTICLE,
    WORD,
    describes_film,
    is_known,
    is_read_as_findings,
    may_be_name,
    states_finding,
    without_names,
)

_GRAMMAR_WORD = re.compile(
    r"\b(?:the|there|is|are|was|were|no(?![.:]| ?[#\d])|not|none|with|without|in|on|from|since|to"
    r"|than|versus|vs|compared|comparison|prior|previous|again)\b",
    re.IGNORECASE,
)
_TITLE_WORD = re.compile(
    r"\b(?:chest|thorax|cxr|xr|cr|dx|x-?rays?|radiographs?|pa|ap|frontal|lat(?:eral)?|portable"
    r"|erect|upright|supine|views?|single|one|two|\d ?v?|final|report|and)\b",
    re.IGNORECASE,
)

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DATE = (
    r"\d{1,4}[/.-]\d{1,2}[/.-]\d{2,4}"
    rf"|\d{{1,2}}(?:st|nd|rd|th)?[ -]?{_MONTH}[ ,-]{{0,2}}\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
)
_NUMBER = rf"\b(?:{_DATE}|[A-Z]{{0,6}}-?\d{{5,20}}|\d{{3}}[ -]\d{{3}}[ -]\d{{4}})"
_ROLE = (
    r"physician|doctor|provider|clinician|radiologist|consultant|resident|attending|referrer|gp|md"
    r"|radiographer|technologist|tech|transcriptionist|author|reader"
)
_LABELS = (
    r"(?:(?:patient|pt|pat)(?:'s|\.)?[ _-]?|(?:first|last|full|family|given) |sur|fore)?name"
    r"|patient|pt|client|subject"
    r"|mrn?|d\.?o\.?b\.?|born|birth ?date|sex|gender|age(?:/sex)?|ssn|csn|fin|nhs|pid"
    r"|(?:(?:patient|pt|pat|study|exam|order|visit|case|job|hospital|unit|nhs|chi|record|encounter"
    r"|workstation|report|medical record|med rec)\.?[ _-]?)(?:id|no\.?|number|#)|id"
    r"|acc(?:ession|ount|t)?\.?(?: ?(?:id|no\.?|number|#))?"
    r"|(?:\w{2,12} )?date(?:(?:/| and | & )time| of \w{2,12})?|dos|time"
    rf"|(?:\w{{2,12}}ing |ref\.? )?(?:{_ROLE})|(?:ordered|requested|referred|performed) by"
    r"|facility|hospital|ward|address|phone|tel|fax|e-?mail|cc|copy to|workstation"
)
_START = r"(?:^|(?<=[.!?;|\t])|(?<=  ))[ \t*#_-]{0,8}"
_FIELD = re.compile(
    rf"{_START}(?-i:(?=[A-Z]|\w+:))(?:{_LABELS})[ *]{{0,20}}(?:[:=|\t]|(?<=#)|#)"
    rf"|^(?:{_LABELS})(?:  | - )"
    r"|\b(?:mrn|d\.?o\.?b|date of birth|patient name|accession|(?:nhs|hospital) n(?:o|umber))\b",
    re.IGNORECASE,
)
_LETTERHEAD = re.compile(
    r"\b(?:hospitals?|clinics?|infirmary|cent(?:er|re)|institute|university|department|trust"
    r"|radiology|imaging|health(?:care)?|associates|street|road|avenue|radiologist)\b"
    r"|^patient (?:details|information|demographics)$|www\.|https?:|@\w",
    re.IGNORECASE,
)
_SPECIALITY = re.compile(r"\b\w+ (?:hospital|clinic|cent(?:er|re)|institute)\b", re.IGNORECASE)
_PAGE = re.compile(r"\W*page \d+(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_NAMED_PATIENT = re.compile(r"(?:Mrs?|Ms|Miss)\.? [A-Z]")
_NUMBERS = re.compile(
    rf"{_NUMBER}|\b(?i:\d{{1,3}}[ -]?(?:y/?o|yrs?|years?[ -]old|days|months)|aged? \d+)\b"
)
# The start of a sentence: a capitalised word and then one in lower case, or a usual first word.
OPENING = re.compile(
    rf"\b(?:[A-Z][a-z]+ (?!(?:{NAME_PARTICLE}|at|on|years?)\b)[a-z]{{2}}"
    r"|(?:THE|THERE|NO|HEART|LUNGS|CARDI\w+|NORMAL|CLEAR|STABLE|MILD|The|There|No|Lungs|Heart|Normal)\b(?!,))"
)
SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])(?<!Prof\.)(?<!Mrs\.)\s+")
# What leads up to a name: any label, a greeting, or an examination's title.
_INTRODUCTION = re.compile(
    r"[^:.]{1,30}:|\[\w+\]|(?:dear|name)\b|patient(?=(?: \w+){2}$)"
    r"|[^.]{0,40}(?:ray|cxr|graph|report|chest)s?,? (?:of|for|-)",
    re.IGNORECASE,
)
_INITIALLED = re.compile(r"(?:[A-Z]\. ?){1,3}[A-Z][\w'-]+|[A-Z]{2,3}/[a-z]{2,3}")
_DENIAL = re.compile(r"(?i)\b(?:no|not|without|negative|resolved)\b[^\d:#]{0,40}$")
_OPEN_END = re.compile(r"(?:,|\b(?:of|on|at|from|to|since|with|the|by|and|dated))\s*\Z", re.I)
SIGNED = "SIGNED:"


class _Sign(Enum):
    """How surely a line is part of a header or a signature."""

    NONE = auto()
    NAME = auto()  # Nothing but what may be a name.
    WEAK = auto()  # A lone date, or a letterhead.
    SURE = auto()  # A field, a signature, a page's number, or a name with a date or a label.


@dataclass
class _ScreenedLine:
    header: str
    text: str  # Without what is surely an identifier.
    sign: _Sign
    rest: str = ""  # What is left of `text` if the sign holds.


def ends_open(text: str) -> bool:
    """Whether its last sentence must go on, perhaps with a name or a date."""
    return bool(_OPEN_END.search(text[-20:]))


def is_prose(text: str) -> bool:
    """Whether it reads as part of a sentence, and not as a name or an examination's title."""
    text = _TITLE_WORD.sub("", text)
    small = sum(word.islower() for word in re.findall(r"[^\W\d_]{3,}", text))
    return small >= 2 or bool(FILM_WORD.search(text) or _GRAMMAR_WORD.search(text))


def without_identifiers(headed: list[tuple[str, str]]) -> list[str]:
    """Remove identifiers from lines, each given as its section header (or "") and its text.

    A doubtful line is removed if it is above or below all of the findings, or beside a sure one.
    """
    lines = _read_lines(headed)
    if any(line.sign in (_Sign.NAME, _Sign.WEAK) for line in lines):
        _drop_doubtful(lines)
    return [f"{line.header} {line.text}".strip() for line in lines]


def _read_lines(headed: list[tuple[str, str]]) -> list[_ScreenedLine]:
    lines, previous, is_signed = [], "", False
    for header, text in headed:
        is_signed = header == SIGNED or (is_signed and not header)
        if is_signed:
            line = _ScreenedLine("", _after_signature(_without_fields(text)), _Sign.SURE)
            is_signed = not line.text
        else:
            line = _ScreenedLine(header, _without_fields(text), _Sign.NONE)
            if line.text and not header and not _goes_on(previous, text):
                line.sign, line.rest = _sign_of(line.text)
            if line.sign is _Sign.SURE:
                line.text = line.rest
            elif _FIELD.search(text):
                line.text = line.text if line.sign is _Sign.NONE else line.rest
                line.sign = _Sign.SURE
        lines.append(line)
        kept = line.header + (line.text if line.sign is _Sign.NONE else line.rest)
        previous = kept or (previous if previous.endswith(":") else "")
    return lines


def _drop_doubtful(lines: list[_ScreenedLine]) -> None:
    """Cut the lines that may be identifiers, by where their run stands among the report's text."""

    def is_text(number: int) -> bool:
        line = lines[number]
        return bool(line.header or line.text) and line.sign in (_Sign.NONE, _Sign.SURE)

    def is_findings(number: int) -> bool:
        header, text = lines[number].header, lines[number].text
        if header:
            return header.startswith(("FINDING", "IMPRESSION", "CONCLUSION"))
        return is_text(number) and describes_film(text)

    numbers = range(len(lines))
    first = next(filter(is_findings, numbers), -1)
    last = next(filter(is_findings, reversed(numbers)), -1)
    is_closed = any(line.header.startswith(("IMPRESSION", "CONCLUSION")) for line in lines)
    runs = [list(run) for is_kept, run in groupby(numbers, is_text) if not is_kept]
    for run in runs:
        sure = max((number for number in run if lines[number].sign is _Sign.SURE), default=-1)
        is_above, is_below = run[0] < first, run[0] > last
        is_marked = sure >= 0 or (is_below and any(lines[n].sign is _Sign.WEAK for n in run))
        is_set_off = first >= 0 and is_below and (is_closed or not lines[run[0]].text)
        for number in run:
            line = lines[number]
            if line.sign is _Sign.NAME and is_read_as_findings(line.text):
                goes = is_above and number < sure  # As "Ann Hickman" above her date of birth.
            elif line.sign is _Sign.NAME and not is_above and not is_marked:
                goes = is_set_off and not any(map(is_known, long_words(line.text)))
            else:
                goes = is_above or is_marked
            if goes:
                line.text = line.rest


def _goes_on(previous: str, line: str) -> bool:
    """Whether `line` has the rest of a sentence, or the first text under a header."""
    is_wrapped = previous[-1:].isalnum() and is_prose(previous)
    is_more = line[:1].islower() or bool(re.search(r"\w\w\w\.(?: |$)|^[A-Z ,-]{25,}$", line))
    return previous.endswith(":") or ends_open(previous) or (is_wrapped and is_more)


def _without_fields(line: str) -> str:
    spans = [field.span() for field in _FIELD.finditer(line)]
    if not spans:
        return line
    lead = line[: spans[0][0]].strip()
    tail = SENTENCE_END.split(lead)[-1]
    if (named := without_names(tail)) != tail and not describes_film(named):
        lead = lead.removesuffix(tail).strip()  # A name just before its number.
    values = (line[start:end] for (_, start), (end, _) in pairwise([*spans, (len(line), 0)]))
    return " ".join(filter(None, [lead, *map(_after_value, values)]))


def _after_value(text: str) -> str:
    """The report's text after a field's value, whose first word may be a surname such as Lung."""
    first = WORD.search(text)
    is_name = first and may_be_name(first[0]) and not text[: first.start()].strip()
    return _text_in(text[first.end() :] if first and is_name else text)


def _after_signature(line: str) -> str:
    """A signature runs on, with titles and notices, up to the next words about the film."""
    sentences = SENTENCE_END.split(line)
    for number, sentence in enumerate(sentences):
        named = without_names(sentence)
        is_surname = [*map(may_be_name, long_words(named))] == [True]
        if not is_surname and not _is_letterhead(named) and is_read_as_findings(named):
            start = sentence if named == sentence else _text_in(sentence)
            return " ".join([start, *sentences[number + 1 :]]).strip()
    return ""


def _sign_of(line: str) -> tuple[_Sign, str]:
    """How surely the line is an identifier, and what other text it has."""
    if _NAMED_PATIENT.match(line) or _PAGE.fullmatch(line):
        return _Sign.SURE, _text_in(line)
    opening = SENTENCE_END.split(line, maxsplit=1)[0]
    if number := _NUMBERS.search(opening):
        before, after = line[: number.start()], line[number.end() :]
        is_in_sentence = not before.strip() and after.lstrip()[:1].islower() and is_prose(after)
        if _is_only_a_name(before):
            return _Sign.SURE, _text_in(after)
        if not (is_in_sentence or is_prose(before) or describes_film(before)):
            return _Sign.WEAK, _text_in(after)
    lead = _INTRODUCTION.match(opening)
    is_labelled = lead and not FILM_WORD.search(lead[0]) and _is_only_a_name(opening[lead.end() :])
    if lead and is_labelled and not describes_film(lead[0]):
        return _Sign.SURE, _text_in(line[len(opening) :])
    if _is_letterhead(line):
        return _Sign.WEAK, ""
    if re.search(r"[:?]|\w\w\.$", line):
        return _Sign.NONE, ""
    words = long_words(line)
    is_bare = 2 <= len(words) <= 4 and words[0][0].isupper() and words[-1][0].isupper()
    if _INITIALLED.fullmatch(line) or (
        is_bare and any(map(may_be_name, words[: 1 + ("," in line)])) and _is_only_a_name(line)
    ):
        return _Sign.NAME, ""
    return _Sign.NONE, ""


def long_words(text: str) -> list[str]:
    """The words of two or more letters, except those of an examination's title."""
    return [word for word in WORD.findall(_TITLE_WORD.sub("", text)) if len(word) > 1]


def _is_only_a_name(text: str) -> bool:
    """Whether it names somebody, and says nothing else about the film."""
    text = _TITLE_WORD.sub("-", _NUMBERS.sub("-", text))
    words = long_words(text)
    if len(words) <= 3:
        text = text.title()
    elif sum(word[0].isupper() for word in words) < 2 and "." not in text:
        return False
    named = without_names(text)
    unknown = [word for word in long_words(named) if word.islower() and not is_known(word)]
    return named != text and len(unknown) < 2 and not describes_film(named)


def _is_letterhead(line: str) -> bool:
    if not _LETTERHEAD.search(line) or _GRAMMAR_WORD.search(line.removeprefix("The ")):
        return False
    small = [word for word in long_words(line) if word.islower() and len(word) > 3]
    is_sentence = line.endswith((".", "?")) and not line.endswith(("Inc.", "Ltd.", "St."))
    is_advice = re.search(r"(?i)recommend|advis|suggest|consider|follow|correlat", line)
    if is_advice or len(small) >= 3 or (is_sentence and is_prose(line)):
        return False
    return not states_finding(_SPECIALITY.sub("", line))


def _text_in(text: str) -> str:
    """Cut what follows an identifier on its line down to the first words about the film."""
    sentences = SENTENCE_END.split(text.strip())
    for number, sentence in enumerate(sentences):
        if (start := _start_of_text(sentence, is_whole=number > 0)) is not None:
            return " ".join([sentence[start:], *sentences[number + 1 :]])
    return ""


def _start_of_text(sentence: str, *, is_whole: bool) -> int | None:
    if _is_letterhead(sentence):
        return None
    if is_whole and without_names(sentence) == sentence:
        return 0 if describes_film(sentence) else None
    opening = OPENING.search(sentence)
    end = opening.start() if opening else len(sentence)
    first = next(
        (word for word in WORD.finditer(sentence, 0, end) if not may_be_name(word[0])), None
    )
    if opening and _DENIAL.search(sentence, 0, end):  # Cutting it off would reverse the finding.
        end = len(sentence)
    if first and states_finding(without_names(sentence[first.start() : end])):
        return first.start()
    is_text = opening and describes_film(without_names(sentence[opening.start() :]))
    return opening.start() if opening and is_text else None
