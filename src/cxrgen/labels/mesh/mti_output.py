"""The text that NLM's Medical Text Indexer writes: a line a term, split by bars."""

import re
from dataclasses import dataclass

_FIELDS = 8
_NOISE = ("NOT DONE LOOP", "<< EOT >>")
_FAILED_ITEM = re.compile(r"\[\s*\d+\s*\]\s*:.*\bERROR\b")
_PREFERRED_HEADING = re.compile(r'"([^"]+)"')
_ENTRY_TERM = "ET"
_HEADING_TYPES = ("MH", "HM", "CT", _ENTRY_TERM)
# Subheadings and supplementary concepts.
_OTHER_TYPES = ("SH", "NM")


class MtiFormatError(ValueError):
    """Names the line, and never quotes it: it could be anything that a server sent."""


@dataclass(frozen=True)
class MtiOutput:
    headings: dict[str, set[str]]  # By the id in the first field.
    failed_items: int


def parse_mti_output(text: str) -> MtiOutput:
    headings: dict[str, set[str]] = {}
    failed_items = 0
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith(_NOISE):
            continue
        fields = [field.strip() for field in line.split("|")]
        if len(fields) >= _FIELDS and fields[4] in _HEADING_TYPES + _OTHER_TYPES:
            found = headings.setdefault(fields[0], set())
            if fields[4] in _HEADING_TYPES:
                found.add(_heading(fields, number))
        elif _FAILED_ITEM.search(line):
            failed_items += 1
        else:
            raise MtiFormatError(f"line {number} is not id|term|CUI|score|type|notes|place|paths")
    return MtiOutput(headings, failed_items)


def _heading(fields: list[str], number: int) -> str:
    """An entry term is mapped back to its heading, or Lung and Lungs would be two labels."""
    heading = fields[1].removeprefix("*")
    if fields[4] == _ENTRY_TERM:
        preferred = _PREFERRED_HEADING.search(fields[5])
        heading = preferred[1] if preferred else ""
    if not heading:
        raise MtiFormatError(f"line {number} names no heading")
    return heading
