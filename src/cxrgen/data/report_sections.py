"""The sections of a report in hard-wrapped plain text, as MIMIC-CXR has them."""

import re
from difflib import get_close_matches
from functools import lru_cache

from cxrgen.data.schemas import SECTIONS

# What a header can open besides SECTIONS: the text under the examination's name, one organ's
# part of the findings, or something that is not kept.
_EXAMINATION, _ORGAN, _OTHER = "examination", "organ", "other"

# The first of these that a header has a word of decides.
_HEADER_WORDS = {
    _OTHER: (
        "wet preliminary provisional addendum notification recommendation recommendations technique"
    ),
    # Before the findings: a joint header's text is no plain description.
    "impression": "impression conclusion",
    "indication": "indication history reason",
    "comparison": "comparison",
    "findings": "findings",
    _ORGAN: (
        "lung lungs pleura heart cardiac mediastinum hila bones osseous tissues wall abdomen "
        "lines tubes devices"
    ),
    _EXAMINATION: "chest thorax portable pa ap frontal lateral view views rib ribs",
}
_WORDS = {kind: frozenset(words.split()) for kind, words in _HEADER_WORDS.items()}
_OFTEN_MISSPELT = (*SECTIONS, "conclusion", "history")
_LIKENESS = 0.82

_CAPITALS = re.compile(r"([A-Z][A-Z0-9 ,/()&_-]{1,78}):(?:\s|$)")
# These are headers in any letter case, with no space after the colon, or alone without one.
_PLAIN = re.compile(rf"({'|'.join(SECTIONS)})(?: ?:|$)", re.IGNORECASE)
_RUN_ON = re.compile(r"(?<=\. ) ?(?=(?:FINDINGS|IMPRESSION):)")
_BANNER = "FINAL REPORT"
# Three underscores are a mask. A line of them sets off an addendum or a wet read.
_DIVIDER = re.compile(r"_{10,}|FINAL ADDENDUM")
# What follows an examination's name may be just a date and a time.
_DESCRIPTION = re.compile(r"\b[a-z]{3,}\b")
_MIN_DESCRIPTION_WORDS = 3


def split_sections(text: str) -> dict[str, str]:
    """Each of SECTIONS on one line, or empty. Of a repeated section, the last with text wins."""
    found = dict.fromkeys((*SECTIONS, _EXAMINATION), "")
    for kind, lines in _blocks(text):
        body = " ".join(" ".join(lines).split())
        needed = _MIN_DESCRIPTION_WORDS if kind == _EXAMINATION else 0
        if any(map(str.isalpha, body)) and len(_DESCRIPTION.findall(body.lower())) >= needed:
            found[kind] = body
    found["findings"] = found["findings"] or found[_EXAMINATION]
    return {section: found[section] for section in SECTIONS}


def _blocks(text: str) -> list[tuple[str, list[str]]]:
    lines = [line.strip() for line in _RUN_ON.sub("\n", text).splitlines()]
    if _BANNER in lines:
        lines = lines[lines.index(_BANNER) + 1 :]
    blocks: list[tuple[str, list[str]]] = [(_OTHER, [])]
    for line in lines:
        inside, body = blocks[-1]
        if line == _BANNER or _DIVIDER.fullmatch(line):
            blocks.append((_OTHER, []))
        elif not (header := _match_header(line)):
            body.append(line)
        else:
            kinds, rest = _kinds_of(header[1]), line[header.end() :]
            # An organ's header stays, being the subject of what follows.
            if kinds[0] == _ORGAN and inside in ("findings", "impression", _EXAMINATION):
                body.append(line)
            elif kinds[0] == _ORGAN:
                blocks.append((_EXAMINATION, [rest if _EXAMINATION in kinds else line]))
            elif kinds[0] == _EXAMINATION and inside in ("findings", "impression"):
                body.append(rest)
            else:
                blocks.append((kinds[0], [rest]))
    return blocks


def _match_header(line: str) -> re.Match[str] | None:
    # A wrapped sentence can start a line with "findings:", but never with a capital.
    return (_PLAIN.match(line) or _CAPITALS.match(line)) if line[:1].isupper() else None


@lru_cache(maxsize=4096)
def _kinds_of(header: str) -> tuple[str, ...]:
    words = {
        next(iter(get_close_matches(word, _OFTEN_MISSPELT, n=1, cutoff=_LIKENESS)), word)
        for word in re.findall(r"[a-z]+", header.lower())
    }
    return (*(kind for kind, own in _WORDS.items() if own & words), _OTHER)
