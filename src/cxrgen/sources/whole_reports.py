"""A report as a hospital's system exports it: on any number of lines, with header and signature."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from cxrgen.sources.finding_or_name import (
    NAME_PARTICLE,
    WORD,
    describes_film,
    is_known,
    is_read_as_findings,
    states_finding,
    without_names,
)
from cxrgen.sources.identifiers import (
    OPENING,
    SENTENCE_END,
    SIGNED,
    ends_open,
    is_prose,
    long_words,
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
    rf"|(?:^|(?<=[.|] )(?=findings)|(?<=  )(?=findings))(?P<lower>{_HEADERS})) ?:",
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
_WORD = r"[^\W\d_a-z](?:\.(?:[A-Z]\.)?|[\w'-]{0,30})"
_NAME = rf"{_WORD}(?:[ ,^]{{1,2}}(?:{_WORD}|{NAME_PARTICLE})){{0,5}}"
_DEGREE = r"(?:M\.? ?D|D\.O|(?<=, )DO|MBBS|MBChB|FRCR|FRANZCR|FRCPC|Ph\.?D|(?i:radiologist))"
# A name with a title or a degree, as a sentence of its own.
_NAMED_DOCTOR = (
    rf"(?:(?:Dr|DR|Prof)\.? ?{_NAME}(?=[ ,.]*(?:$|[\d(|]))"
    rf"|{_NAME},? {_DEGREE}\b(?!\.? (?:[a-z]|NOT\b|WAS\b|IS\b)))"
)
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
    rf"|confidentiality notice|(?-i:[DT]: ?\d|{_NAMED_DOCTOR})))"
    r"|\W{0,8}\bend of (?:report|impression)\b)",
    re.IGNORECASE | re.MULTILINE,
)
# A sentence of the findings can open so too, as in "Read by CT as a nodule".
_ANY_READER = re.compile(r"\W*(?:report )?(?:re(?:ad|ported|viewed)|verified|interpreted)\b", re.I)
_SIGNER = re.compile(
    rf"(?<=[Bb][Yy])(?::? {_WORD})(?=[ ,.]*(?:$|on |\d))|{_WORD} {_WORD},? {_DEGREE}"
)
_LONGEST_SIGNATURE = 200
_LEADING_HEADER = re.compile(rf"^({_CAPITALS}|SIGNED):", re.MULTILINE)
_FINDINGS = re.compile(r"^FINDING[^:.\n]{0,20}:", re.MULTILINE)
_CLOSING = ("IMPRESSION", "CONCLUSION", "SUMMARY", "RECOMMEND", "NOTIF", "ADDENDUM")
# These sections can name a finding that the film does not show.
_OTHER_TEXT = r"[A-Z ]{0,20}(?:INDICATION|HISTORY|REASON|DIAGNOSIS|PFI|WET ?READ)[A-Z ]{0,20}:"
_ONE_SENTENCE_LONG = ("COMPARISON", "TECHNIQUE", "EXAM", "TYPE", "PROCEDURE")
# A history can run to several sentences, so only an empty line or the findings' wording ends it.
_END_OF_HISTORY = (
    r"\n\n|[.\n]\s?(?=(?i:(?:the )?lungs|the heart|heart size|the cardi|cardiomedi|there is no))"
)
_RULE = re.compile(r"[-=*~_ ]{4,}")
_LINE = re.compile(r".+")
# What the referrer suspects is no finding.
_REQUEST = re.compile(r"diagnos|clinical|reason|symptom|complaint|question|problem|dx", re.I)
_LABEL = re.compile(r"(?!Chest:)([^:.]{1,40}):")


def read_report(text: str) -> dict[str, str]:
    """The sections of a whole report. Any other text is the findings, as it stands."""
    return {"findings": text} if _is_plain(text) else split_whole_report(text)


def is_whole_report(text: str) -> bool:
    """Whether it has a section other than the findings, a signature, or names and numbers."""
    lines = [line.strip() for line in text.splitlines()]
    return (
        any(not re.fullmatch(r"\W*findings?\W*", name, re.IGNORECASE) for name in _headers(text))
        or _close_at_signatures(text) != text
        or _drop_identifiers(lines) != lines
    )


def split_whole_report(text: str) -> dict[str, str]:
    """The sections, without names and numbers. Text under no header can be the findings."""
    text = "\n".join(_drop_identifiers(_lines_by_section(text)))
    if not _FINDINGS.search(text) and (start := _start_of_findings(text)) is not None:
        text = f"{text[:start]}\nFINDINGS: {text[start:]}"
    sections = split_sections(text)
    if header := _FINDINGS.search(text):  # Nothing above it may stand in for the findings.
        lines = _resume_findings(text[header.start() :].splitlines())
        sections["findings"] = split_sections("\n".join(lines))["findings"]
    return sections


def without_header_or_signature(text: str) -> str:
    """A report with all of its sections. One that names nobody comes back as it stands."""
    if _is_plain(text):
        return text
    lines = _lines_by_section(text)
    kept = _drop_identifiers(lines)
    if any(map(_FINDINGS.match, kept)):
        kept = list(dropwhile(lambda line: not _LEADING_HEADER.match(line), kept))
    is_unchanged = " ".join(kept).split() == " ".join(lines).split()
    return text if is_unchanged else "\n".join(filter(None, kept))


def _is_plain(text: str) -> bool:
    return not _headers(text) and not is_whole_report(text)


def _lines_by_section(text: str) -> list[str]:
    """Each header starts a line, in capitals, and a signature starts the section SIGNED."""
    text = _HEADER.sub(_on_new_line, _SET_OFF_HEADER.sub(r"\1:", text.replace("\r\n", "\n")))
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
    qualifier = header[0].upper().startswith("FINDINGS") and _QUALIFIER.search(before)
    return bool(qualifier and is_known(qualifier[0].strip(". \n")))


def _on_new_line(header: re.Match[str]) -> str:
    if _is_qualified(header):
        return header[0]
    name = header[header.lastgroup or 0].lower()
    return f"\n{_STANDS_FOR.get(name.split()[0], name).upper()}: "


def _close_at_signatures(text: str) -> str:
    def close(signature: re.Match[str]) -> str:
        if not _is_signature(signature):
            return signature[0]
        return f"{'.' * signature[0].startswith('.')}\n{SIGNED} "

    return _SIGNATURE.sub(close, text)


def _is_signature(opening: re.Match[str]) -> bool:
    """A signature says nothing about the film, and "Read by" needs a person or a date."""
    text, start = opening.string, opening.start()
    if ends_open(text[max(0, start - 20) : start]):
        return False
    line = text[start : start + _LONGEST_SIGNATURE].strip(". \n").partition("\n")[0]
    sentence = SENTENCE_END.split(line, maxsplit=1)[0]
    # In a report that has lost its line breaks, the findings can follow the name directly.
    for following in OPENING.finditer(sentence, 1):
        if without_names(signed := sentence[: following.start()]) != signed:
            sentence = signed
            break
    unnamed = _SIGNER.sub("", without_names(sentence))
    if is_read_as_findings(re.sub(r"(?i)(?:\w+ )?radiolog\w+", "", unnamed)):
        return False
    after = sentence[len(opening[0].strip()) :]
    words = WORD.findall(after)
    names_reader = not all(map(is_known, words)) and (len(words) <= 3 or unnamed != sentence)
    return not _ANY_READER.match(sentence) or names_reader or not words or "Dr" in words


def _drop_identifiers(lines: list[str]) -> list[str]:
    headers = [found[0] if (found := _LEADING_HEADER.match(line)) else "" for line in lines]
    pairs = zip(headers, lines, strict=True)
    return without_identifiers([(header, line[len(header) :].strip()) for header, line in pairs])


def _resume_findings(lines: list[str]) -> Iterator[str]:
    """A header such as COMPARISON or NOTE among the findings must not take any of them away."""
    is_aside = False
    for number, line in enumerate(lines):
        if line.startswith(_CLOSING) or re.match(_OTHER_TEXT, line):
            yield from lines[number:]
            return
        if number and ":" in line and not is_aside:
            is_aside = split_sections(f"FINDINGS: x\n{line} x")["findings"] == "x"
        if is_aside and any(map(states_finding, line.split(":", 1))):
            yield f"FINDINGS: {line}"
            is_aside = False
        else:
            yield line


def _start_of_findings(text: str) -> int | None:
    """Findings without a header come just before the impression, or else at the very start."""
    headers = list(_LEADING_HEADER.finditer(text))
    end = next((found.start() for found in headers if found[1].startswith(_CLOSING)), len(text))
    above = [found for found in headers if found.start() < end]
    spans = [(0, above[0].start() if above else end)]
    if above:
        ending = r"\.\s|\n" if above[-1][1].startswith(_ONE_SENTENCE_LONG) else _END_OF_HISTORY
        section = re.compile(rf"\s*+\S.*?(?:{ending})", re.DOTALL)
        if ended := section.match(text, above[-1].end(), end):
            spans.insert(0, (ended.end(), end))
        first = ended[0] if ended else text[above[-1].end() : end]
        if above[-1][1].startswith("COMPARISON") and states_finding(first):
            return above[-1].end()
    for start, stop in spans:
        for line in _LINE.finditer(text, start, stop):
            title = _LABEL.match(line[0])
            if title and not long_words(title[1]) and describes_film(line[0][title.end() :]):
                return line.start() + title.end()
            if _opens_findings(line[0]) or (not above and re.fullmatch(r"[^:]*\.", line[0])):
                return line.start()
    return None


def _opens_findings(line: str) -> bool:
    if label := _LABEL.match(line):
        is_finding = describes_film(label[1]) or states_finding(line)
        return is_finding and not _REQUEST.search(label[1])
    words = long_words(line)
    return is_prose(line) or describes_film(line) or (bool(words) and all(map(is_known, words)))
