"""The sections of a report in hard-wrapped plain text, as MIMIC-CXR has them."""

import re
from difflib import get_close_matches
from functools import lru_cache

from cxrgen.sources.schemas import SECTIONS

# What a header can open besides SECTIONS: the text under the examination's name, one organ's
# part of the findings, or one of three kinds of text that is not kept.
_EXAMINATION, _ORGAN, _OTHER, _DETAILS = "examination", "organ", "other", "details"
_PRELIMINARY = "preliminary"
_DESCRIBING = ("findings", _EXAMINATION)
_WITH_ORGANS = (*_DESCRIBING, "impression")

# A header is of the first kind that shares a word with it.
_HEADER_WORDS = {
    # PFI is a provisional findings impression.
    _PRELIMINARY: "wet wetread pfi preliminary provisional",
    _OTHER: "addendum notification recommendation recommendations technique communication",
    # This precedes the findings, so that FINDINGS AND IMPRESSION counts as an impression.
    "impression": "impression conclusion summary",
    "indication": "indication history reason",
    "comparison": "comparison",
    "findings": "findings",
    _ORGAN: (
        "lung lungs pleura heart cardiac mediastinum hila bones osseous tissues wall abdomen "
        "lines tubes devices pleural cardiomediastinal mediastinal"
    ),
    _EXAMINATION: "chest thorax portable pa ap frontal lateral view views rib ribs",
    # Last, since an examination's name can have these words too.
    _DETAILS: (
        "examination exam study studies procedure date time clinical information diagnosis "
        "condition comment comments note dose signed dictated"
    ),
}
_WORDS = {kind: frozenset(words.split()) for kind, words in _HEADER_WORDS.items()}
_OFTEN_MISSPELT = (
    *SECTIONS,
    "conclusion",
    "history",
    "technique",
    "notification",
    "recommendation",
)
_LOOK_ALIKES = ("compression", "contusion", "occlusion", "ossification")
_LIKENESS = 0.82

# A colon or a full stop inside a header is that of a time, as in 5:30 A.M.
_CAPITALS = re.compile(
    r"([A-Z](?:[A-Z0-9 ,/()&_-]|:(?=\d)|(?<![A-Z]{2})(?<=[A-Z])\.|[ap]\.?m\b\.?){1,78}):(?:\s|$)"
)
# CHEST WITHOUT COMPARISON names an examination, not a comparison.
_QUALIFIER = re.compile(r"\b(?:WITH|WITHOUT|W/O|NO|IN COMPARISON)\b")
# These are headers in any letter case, with no space after the colon, or alone without one.
_PLAIN = re.compile(rf"({'|'.join(SECTIONS)}|pfi|wet ?read)(?: ?:|$)", re.IGNORECASE)
_RUN_ON = re.compile(r"(?<=\. ) ?(?=(?:FINDINGS|IMPRESSION|PFI|WET ?READ):)")
_BANNER, _ADDENDUM = "FINAL REPORT", "FINAL ADDENDUM"
# Three underscores are a mask. A line of them sets off an addendum or a wet read.
_DIVIDER = re.compile(r"_{10,}")
# What follows an examination's name may be just a date and a time.
_DATE = re.compile(r"___|\d")
_DESCRIPTION = re.compile(r"\b[a-z]{3,}\b")
_MIN_DESCRIPTION_WORDS = 3


def split_sections(text: str) -> dict[str, str]:
    """Each of SECTIONS on one line, or empty."""
    found = dict.fromkeys((*SECTIONS, _EXAMINATION), "")
    for part in _parts(text):
        found |= _read_part(part)
    found["findings"] = found["findings"] or found[_EXAMINATION]
    return {section: found[section] for section in SECTIONS}


def _parts(text: str) -> list[list[str]]:
    """The lines between dividers. A later part wins a section, so addenda are put first."""
    lines = [line.strip() for line in _RUN_ON.sub("\n", text).splitlines()]
    if _BANNER in lines:
        lines = lines[lines.index(_BANNER) + 1 :]
    parts: list[list[str]] = [[]]
    for line in lines:
        if line in (_BANNER, _ADDENDUM) or _DIVIDER.fullmatch(line):
            parts.append([])
        parts[-1].append(line)
    return sorted(parts, key=lambda part: _ADDENDUM not in part)


def _read_part(lines: list[str]) -> dict[str, str]:
    """Findings add up until the impression. Of another repeated section, the last wins."""
    found: dict[str, str] = {}
    closed: set[str] = set()
    for kind, subject, block in _blocks(lines):
        body = " ".join(" ".join(block).split())
        is_date = kind == _EXAMINATION and _DATE.search(body) and not _describes(body)
        if is_date or kind in closed or not any(map(str.isalpha, body)):
            continue
        if kind in _DESCRIBING and kind in found:
            body = " ".join(filter(None, (found[kind], subject, body)))
        found[kind] = body
        if kind == "impression":
            closed = found.keys() & _DESCRIBING
    if not _describes(found.get(_EXAMINATION, "")):
        found.pop(_EXAMINATION, None)
    return found


def _describes(text: str) -> bool:
    return len(_DESCRIPTION.findall(text.lower())) >= _MIN_DESCRIPTION_WORDS


def _blocks(lines: list[str]) -> list[tuple[str, str, list[str]]]:
    """Cut at headers. A block is its kind, its header if that names a subject, and its lines."""
    blocks: list[tuple[str, str, list[str]]] = [(_OTHER, "", [])]
    for line in lines:
        inside, _, body = blocks[-1]
        header = _match_header(line)
        kinds = _kinds_of(header[1]) if header else ()
        # An unknown header, like an organ's, stays: it is the subject of what follows.
        if not header or not kinds or (kinds[0] == _ORGAN and inside in _WITH_ORGANS):
            body.append(line)
            continue
        rest = line[header.end() :]
        if inside == _PRELIMINARY and not any(body) and kinds[0] in (_ORGAN, _EXAMINATION):
            body.append(line)
        elif kinds[0] == _ORGAN:
            blocks.append((_EXAMINATION, "", [rest if _EXAMINATION in kinds else line]))
        elif kinds[0] == _EXAMINATION and inside in ("findings", "impression"):
            body.append(line if any(body) else rest)
        else:
            is_bare = kinds[0] == "findings" and header[1].isalpha()
            blocks.append((kinds[0], "" if is_bare else header[0].strip(), [rest]))
    return blocks


def _match_header(line: str) -> re.Match[str] | None:
    # A wrapped sentence can start a line with "findings:", but never with a capital.
    return (_PLAIN.match(line) or _CAPITALS.match(line)) if line[:1].isupper() else None


@lru_cache(maxsize=4096)
def _kinds_of(header: str) -> tuple[str, ...]:
    """The kinds that the header has a word of, in order of precedence."""
    named, *qualifier = _QUALIFIER.split(header, maxsplit=1)
    if qualifier and (kinds := _kinds_of(named)):
        return kinds
    words = set(map(_respell, re.findall(r"[a-z]+", header.lower())))
    return tuple(kind for kind, known in _WORDS.items() if known & words)


def _respell(word: str) -> str:
    if word in _LOOK_ALIKES:
        return word
    return next(iter(get_close_matches(word, _OFTEN_MISSPELT, n=1, cutoff=_LIKENESS)), word)
