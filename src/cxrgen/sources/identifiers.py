"""The names, dates and numbers that a hospital's system prints around a report's text."""

import re
from itertools import pairwise

# A text with one of these is about what a film shows. An examination's title has none.
FILM_WORD = re.compile(
    r"\b(?:lungs?|heart|cardi|pulmon|pleur|mediastin|hil(?:a|um|ar)\b|aort|trache|diaphragm|hemi"
    r"|pneumo|effusion|consolidat|infiltrat|opaci|atelect|o?edema|emphysem|nodul|granulom|mass\b"
    r"|fractur|bon[ey]|osseous|skelet|spine|ribs?\b|tissue|vascul|vessel|airspace|airway|lobe|apic"
    r"|bas(?:e|es|al|ilar)\b|costo|stern|tubes?\b|lines?\b|catheter|device|pacemaker|hardware|picc"
    r"|interstit|degenerat|calcif|scoli|infect|thoracic|silhouette|prominen|mild(?:ly)?\b|severe"
    r"|clear|normal|unremarkable|negative|stable|unchanged|acute|enlarge|chronic|left\b|right\b)",
    re.IGNORECASE,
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
    r"|patient|pt|mrn?|d\.?o\.?b\.?|born|birth ?date|sex|gender|age(?:/sex)?|ssn|csn|fin|nhs|pid"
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
_WORD = r"[^\W\d_a-z](?:\.(?:[A-Z]\.)?|[\w'-]{0,30})"
_NAME = rf"{_WORD}(?:[ ,^]{{1,2}}(?:{_WORD}|van|von|de[lnr]?|da|di|la|bin|al)){{0,5}}"
_DEGREE = r"(?:M\.? ?D|D\.O|(?<=, )DO|MBBS|MBChB|FRCR|FRANZCR|FRCPC|Ph\.?D|(?i:radiologist))"
# A name with a title or a degree, as a sentence of its own.
NAMED_DOCTOR = (
    rf"(?:(?:Dr|DR|Prof)\.? ?{_NAME}(?=[ ,.]*(?:$|[\d(|]))"
    rf"|{_NAME},? {_DEGREE}\b(?!\.? (?:[a-z]|NOT\b|WAS\b|IS\b)))"
)
_LETTERHEAD = re.compile(
    r"\b(?:hospitals?|clinics?|infirmary|cent(?:er|re)|institute|university|department|trust"
    r"|radiology|imaging|health(?:care)?|associates|street|road|avenue|page \d+ of \d+)\b"
    r"|www\.|https?:|@\w",
    re.IGNORECASE,
)
_NAMED_PATIENT = re.compile(r"(?:Mrs?|Ms|Miss)\.? [A-Z]")
_NUMBERS = re.compile(rf"{_NUMBER}|\b\d{{1,3}}[ -]?(?i:y/?o|yrs?|years?[ -]old)\b")
# A capital and then a small word, as names have none, or a word that opens sentences in capitals.
_OPENING = re.compile(
    r"\b(?:[A-Z][a-z]+ (?!(?:van|von|de[lnr]?|da|di|la|bin|al|at|on|years?)\b)[a-z]{2}"
    r"|(?:THE|THERE|NO|HEART|LUNGS|CARDI\w+|NORMAL|CLEAR|STABLE|MILD|Lungs|Heart|Normal)\b(?!,))"
)
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?])\s+")
_FIRST_WORD = re.compile(r"^\W*\w*")
_OPEN_END = re.compile(r"(?:,|\b(?:of|on|at|from|to|since|with|the|by|and|dated))\s*\Z", re.I)


def ends_open(text: str) -> bool:
    """Whether its last sentence must go on, perhaps with a name or a date."""
    return bool(_OPEN_END.search(text[-20:]))


def goes_on(previous: str, line: str) -> bool:
    """Whether `line` has the rest of a sentence, or the first text under a header."""
    is_wrapped = previous[-1:].isalnum() and is_prose(previous)
    is_more = line[:1].islower() or bool(re.search(r"\w\w\w\.(?: |$)|^[A-Z ,-]{25,}$", line))
    return previous.endswith(":") or ends_open(previous) or (is_wrapped and is_more)


def without_identifiers(line: str, *, is_text: bool) -> str:
    """What a line has besides labelled fields and, unless it `is_text`, names and letterheads."""
    spans = [field.span() for field in _FIELD.finditer(line)] + [(len(line), len(line))]
    lead = line[: spans[0][0]].strip()
    if spans[1:] and not is_prose(tail := _SENTENCE_END.split(lead)[-1]) and tail != lead:
        lead = lead.removesuffix(tail).strip()  # A name just before its number.
    kept = [lead if is_text else _without_unlabelled(lead)]
    for (_, start), (end, _) in pairwise(spans):
        # A field's value has a word at least, and that may be the surname Lung.
        kept.append(_prose_in(_FIRST_WORD.sub("", line[start:end])))
    return " ".join(filter(None, kept))


def _without_unlabelled(line: str) -> str:
    if _NAMED_PATIENT.match(line):
        return _prose_in(line)
    if number := _NUMBERS.search(line):
        before, after = line[: number.start()], line[number.end() :]
        is_in_sentence = not before.strip() and after.lstrip()[:1].islower() and is_prose(after)
        if not is_in_sentence and not is_prose(before):
            return _prose_in(after)
    words = re.findall(r"[^\W\d_][\w'.-]*", line)
    is_sentence = line.endswith((".", "?")) and not line.endswith(("Inc.", "Ltd.", "St."))
    small = [word for word in words if word.islower() and len(word) > 3]
    if _LETTERHEAD.search(line) and len(small) < 3 and not (is_sentence and is_prose(line)):
        return ""
    names = _TITLE_WORD.sub("", " ".join(words)).split()
    is_name = len(names) >= 2 and len(words) <= 4 and not small and ":" not in line
    return "" if is_name and not is_sentence and not is_prose(line) else line


def is_prose(text: str) -> bool:
    """Whether it reads as part of a sentence, and not as a name or an examination's title."""
    text = _TITLE_WORD.sub("", text)
    small = sum(word.islower() for word in re.findall(r"[^\W\d_]{3,}", text))
    return small >= 2 or bool(FILM_WORD.search(text) or _GRAMMAR_WORD.search(text))


def _prose_in(text: str) -> str:
    """From the first sentence about the film, in a report that has lost its line breaks."""
    sentences = _SENTENCE_END.split(text.strip())
    for number, sentence in enumerate(sentences):
        opening = _OPENING.search(sentence)
        if opening and FILM_WORD.search(sentence, opening.start()):
            return " ".join([sentence[opening.start() :], *sentences[number + 1 :]])
        if number and FILM_WORD.search(sentence):
            return " ".join(sentences[number:])
    return ""
