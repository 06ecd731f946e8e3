"""A report as a hospital's system exports it: on any number of lines, with a signature."""

import re

from cxrgen.sources.report_sections import split_sections

_HEADERS = (
    r"findings? (?:and|&|/) ?impressions?|findings?|impressions?|conclusions?|opinion|summary"
    r"|(?:clinical )?(?:indications?|history)|clinical (?:information|details|data)"
    r"|reason for (?:the )?(?:exam|examination|study)|comparisons?|technique"
    r"|(?:type of )?exam(?:ination)?|procedure|recommendations?|notification|addendum"
    r"|pfi|wet ?read"
)
_CAPITALS = _HEADERS.upper()
# In capitals a header can follow any word that is not in capitals, which would be part of it.
# In another case it must start a line or a sentence.
_HEADER = re.compile(
    rf"(?:(?:^|(?<=[.!?;] )|(?<=  ))[ \t]?(?=[A-Z])(?P<any>(?i:{_HEADERS}))"
    rf"|(?<![A-Z][A-Z] )\b(?P<capitals>{_CAPITALS})"
    r"|\b(?P<main>CLINICAL (?:HISTORY|INDICATION)|FINDINGS|IMPRESSION|INDICATION"
    r"|COMPARISON|TECHNIQUE)"
    rf"|^(?P<lower>{_HEADERS})) ?:",
    re.MULTILINE,
)
_STANDS_FOR = {"opinion": "impression", "clinical": "indication"}
_SIGNED = r"(?:signed|dictated|transcribed|verified|authenticated|approved|finalized|interpreted)"
_SIGNATURE = re.compile(
    rf"(?:(?:this|the) (?:\w+ )?(?:report|document) (?:was|has been) (?:\w+ )?{_SIGNED}"
    rf"|(?:(?:final )?report )?(?:electronically|digitally) (?:reviewed and )?{_SIGNED}"
    rf"|(?:^|(?<=[.!?] ))[ \t]{{0,80}}(?-i:(?=[A-Z]))(?:(?:e-)?{_SIGNED}|reported|read)"
    r"(?: electronically)?(?: by\b| ?:)|\W{0,8}\bend of (?:report|impression)\b)",
    re.IGNORECASE | re.MULTILINE,
)
_OWN_LINE = re.compile(rf"^({_CAPITALS}|SIGNED):", re.MULTILINE)
_CLOSING = ("IMPRESSION", "CONCLUSION", "SIGNED")
_MAIN = re.compile(r"^[ \t]*(?:findings|impression)[ \t\r]*$", re.IGNORECASE | re.MULTILINE)


def is_whole_report(text: str) -> bool:
    """Whether it has a signature, or a section other than the findings."""
    names = (*(match[0] for match in _HEADER.finditer(text)), *_MAIN.findall(text))
    others = (not re.fullmatch(r"\W*findings?\W*", name, re.IGNORECASE) for name in names)
    return any(others) or bool(_SIGNATURE.search(text))


def split_whole_report(text: str) -> dict[str, str]:
    """As `split_sections`, but text under no header can be the findings."""
    text = _SIGNATURE.sub(_close_section, _HEADER.sub(_own_line, text))
    sections = split_sections(text)
    if not sections["findings"]:
        lead, *rest = _OWN_LINE.split(text, maxsplit=1)
        lead = " ".join(lead.split())
        # It is a title or a letterhead if it has no full stop, or if other sections follow it.
        if rest:
            is_findings = rest[0].startswith(_CLOSING) and lead.endswith(".")
        else:
            is_findings = not any(sections.values())
        sections["findings"] = lead if is_findings else ""
    return sections


def _own_line(header: re.Match[str]) -> str:
    name = header[header.lastgroup or 0].lower()
    return f"\n{_STANDS_FOR.get(name.split()[0], name).upper()}: "


def _close_section(signature: re.Match[str]) -> str:
    return f"{'.' * signature[0].startswith('.')}\nSIGNED: "
