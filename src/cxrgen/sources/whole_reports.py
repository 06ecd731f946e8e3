"""A report as a hospital's system exports it: on any number of lines, with header and signature."""

import re
from itertools import takewhile

from cxrgen.sources.identifiers import (
    FILM_WORD,
    NAMED_DOCTOR,
    ends_open,
    goes_on,
    is_prose,
    without_identifiers,
)
from cxrgen.sources.report_sections import split_sections

_HEADERS = (
    r"findings? ?(?:and|&|/) ?impressions?|findings?|impressions?|conclusions?|opinion|summary"
    r"|(?:clinical |patient )?(?:indications?|history)|clinical (?:information|details|data)"
    r"|reason for (?:the )?(?:exam|examination|study)|comparisons?|technique"
    r"|(?:type of )?exam(?:ination)?|procedure|recommendations?|notification|addendum"
    r"|pfi|wet ?read"
)
_CAPITALS = _HEADERS.upper()
# In capitals a header can follow any word that is not in capitals, which would be part of it.
# In another case it must start a line or a sentence, or be one of the two main ones.
_HEADER = re.compile(
    rf"(?:(?:^|(?<=[.!?;|] )|(?<=  ))[ \t]?(?=[A-Z])(?P<any>(?i:{_HEADERS}))"
    rf"|(?<![A-Z][A-Z] )\b(?P<capitals>{_CAPITALS})"
    r"|\b(?P<main>CLINICAL (?:HISTORY|INDICATION)|FINDINGS|IMPRESSION|INDICATION"
    r"|COMPARISON|TECHNIQUE|Findings|Impression)"
    rf"|^(?P<lower>{_HEADERS})) ?:",
    re.MULTILINE,
)
# "Other findings:" and its like head a part of the findings, and stay in them.
_QUALIFIER = re.compile(
    r"(?:(?:\n|\A|\. +)(?!chest|radio|imaging)[a-z]+|other|additional|incidental) \Z", re.IGNORECASE
)
# Without a colon: in Markdown, alone on a line, before a dash, or as a table's cell.
_SET_OFF_HEADER = re.compile(
    rf"^[ \t#*_=\[-]{{0,12}}({_HEADERS})(?:[*_\]]{{0,2}}:[*_]{{0,2}}|[*_\]]{{0,2}} [|\u2013-] |\t"
    r"|[ \t*_=\]-]{0,12}$)",
    re.IGNORECASE | re.MULTILINE,
)
# These head the findings only in a report that has no header of that name.
_OTHER_NAME = re.compile(
    r"(?:^|(?<=[.|] )|(?<=  ))(?=[A-Z])(?i:report|results?|interpretation|description) ?:",
    re.MULTILINE,
)
_STANDS_FOR = {"opinion": "impression", "clinical": "indication", "patient": "indication"}
_SIGNED = (
    r"(?:signed|dictated|transcribed|verified|authenticated|approved|finali[sz]ed|interpreted"
    r"|authori[sz]ed|attested)"
)
_SIGNATURE = re.compile(
    rf"(?:(?:this|the) (?:\w+ )?(?:report|document) (?:was|has been) (?:\w+ )?{_SIGNED}"
    rf"|(?:(?:final )?report )?(?:electronically|digitally) (?:reviewed and )?{_SIGNED}"
    rf"|(?:^|(?<=[.!?] )|(?<=  ))[ \t*<(\[-]{{0,80}}(?:/e?s/|(?-i:(?=[A-Z]))"
    rf"(?:(?:report )?(?:(?:e-?|co-?)?{_SIGNED}|reported|read|reviewed)(?: and \w+)?"
    r"(?: electronically| off)?(?: by\b| ?:| on \d)|(?:electronic )?signature\b|attestation\b"
    r"|I(?:, [^\n]{1,60},)? have (?:personally )?reviewed|thank you for|(?:yours )?sincerely"
    r"|(?:kind |best )?regards\b|this (?:report|document|message) (?:is|contains) confidential"
    rf"|confidentiality notice|(?-i:[DT]: ?\d|{NAMED_DOCTOR})))"
    r"|\W{0,8}\bend of (?:report|impression)\b)",
    re.IGNORECASE | re.MULTILINE,
)
_OWN_LINE = re.compile(rf"^({_CAPITALS}|SIGNED):", re.MULTILINE)
_FINDINGS = re.compile(r"^FINDING[^:.\n]{0,20}:", re.MULTILINE)
_CLOSING = ("IMPRESSION", "CONCLUSION", "SUMMARY", "RECOMMEND", "NOTIF", "ADDENDUM", "SIGNED")
_ONE_SENTENCE_LONG = ("COMPARISON", "TECHNIQUE", "EXAM", "TYPE", "PROCEDURE")
# A history can run to several sentences, so only an empty line or the findings' wording ends it.
_END_OF_HISTORY = (
    r"\n\n|[.\n]\s?(?=(?i:(?:the )?lungs|the heart|heart size|the cardi|cardiomedi|there is no))"
)
_RULE = re.compile(r"[-=*~_ ]{4,}")
_LINE = re.compile(r".+")
_LABEL = re.compile(r"(?!Chest:)([^:.]{1,40}):")


def read_report(text: str) -> dict[str, str]:
    """The sections of a whole report. Any other text is the findings, as it stands."""
    is_plain = not is_whole_report(text) and not _headers(text)
    return {"findings": text} if is_plain else split_whole_report(text)


def is_whole_report(text: str) -> bool:
    """Whether it has a section other than the findings, a signature, or names and numbers."""
    lines = [line.strip() for line in text.splitlines()]
    return (
        any(not re.fullmatch(r"\W*findings?\W*", name, re.IGNORECASE) for name in _headers(text))
        or _close_at_signatures(text) != text
        or _drop_identifiers(lines) != lines
    )


def split_whole_report(text: str) -> dict[str, str]:
    """As `split_sections`, less names and numbers. Text under no header can be the findings."""
    text = "\n".join(_drop_identifiers(_lines_by_section(text)))
    if not _FINDINGS.search(text) and (start := _start_of_findings(text)) is not None:
        text = f"{text[:start]}\nFINDINGS: {text[start:]}"
    return split_sections(text)


def without_header_or_signature(text: str) -> str:
    """A report with all of its sections. One that names nobody comes back as it stands."""
    if not is_whole_report(text):
        return text
    lines = _lines_by_section(text)
    kept = list(takewhile(lambda line: not line.startswith("SIGNED:"), _drop_identifiers(lines)))
    is_unchanged = " ".join(kept).split() == " ".join(lines).split()
    return text if is_unchanged else "\n".join(filter(None, kept))


def _lines_by_section(text: str) -> list[str]:
    """Each header starts a line, in capitals, and a signature starts the section SIGNED."""
    text = _HEADER.sub(_own_line, _SET_OFF_HEADER.sub(r"\1:", text.replace("\r\n", "\n")))
    if not _FINDINGS.search(text):
        text = _OTHER_NAME.sub("\nFINDINGS: ", text)
    lines = (line.strip() for line in _close_at_signatures(text).splitlines())
    return [line for line in lines if not _RULE.fullmatch(line)]


def _headers(text: str) -> list[str]:
    """Plain findings can have "Comparison:" within a line, so that alone makes no section."""
    return [
        found[0]
        for found in (*_HEADER.finditer(text), *_SET_OFF_HEADER.finditer(text))
        if not _is_qualified(found)
        if "omparison" not in found[0] or text[found.start() - 1 : found.start()] in "\n"
    ]


def _is_qualified(header: re.Match[str]) -> bool:
    before = header.string[max(0, header.start() - 20) : header.start()]
    return header[0].upper().startswith("FINDINGS") and bool(_QUALIFIER.search(before))


def _own_line(header: re.Match[str]) -> str:
    if _is_qualified(header):
        return header[0]
    name = header[header.lastgroup or 0].lower()
    return f"\n{_STANDS_FOR.get(name.split()[0], name).upper()}: "


def _close_at_signatures(text: str) -> str:
    """Above the report's text, a doctor's name is one more field of the header."""
    first = FILM_WORD.search(text) or _OWN_LINE.search(text)

    def close(signature: re.Match[str]) -> str:
        if ends_open(text[max(0, signature.start() - 20) : signature.start()]):
            return signature[0]
        if first and signature.start() < first.start():
            return "\nRadiologist: name "
        return f"{'.' * signature[0].startswith('.')}\nSIGNED: "

    return _SIGNATURE.sub(close, text)


def _drop_identifiers(lines: list[str]) -> list[str]:
    kept, previous = [], ""
    for line in lines:
        header = found[0] if (found := _OWN_LINE.match(line)) else ""
        is_text = bool(header) or goes_on(previous, line)
        text = without_identifiers(line[len(header) :].strip(), is_text=is_text)
        kept.append(f"{header} {text}".strip())
        previous = kept[-1] or (previous if previous.endswith(":") else "")
    return kept


def _start_of_findings(text: str) -> int | None:
    """Under no header of their own, they come just before the impression, or else first."""
    headers = list(_OWN_LINE.finditer(text))
    end = next((found.start() for found in headers if found[1].startswith(_CLOSING)), len(text))
    above = [found for found in headers if found.start() < end]
    spans = [(0, above[0].start() if above else end)]
    if above:
        ending = r"\.\s|\n" if above[-1][1].startswith(_ONE_SENTENCE_LONG) else _END_OF_HISTORY
        section = re.compile(rf"\s*+\S.*?(?:{ending})", re.DOTALL)
        if ended := section.match(text, above[-1].end(), end):
            spans.insert(0, (ended.end(), end))
    for start, stop in spans:
        for line in _LINE.finditer(text, start, stop):
            label = _LABEL.match(line[0])
            is_text = not label and (is_prose(line[0]) or (not above and line[0].endswith(".")))
            if is_text or (label and FILM_WORD.search(label[1])):
                return line.start()
    return None
