"""Which column holds the generated reports, and which the references. None is taken on trust.

A file is refused if two columns could be the output, or if the chosen one repeats the references
while another holds different prose. Only a heading that says nothing but "output" may hold a
perfect output beside a prompt, a history or reasoning.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.exports.cells import as_cell, filled, holds_prose, is_film, report_in
from cxrgen.exports.headings import (
    BARE,
    FINDINGS,
    IMPRESSION,
    Role,
    is_plain,
    mentions_reports,
    names_reports,
    role_of,
    roles_by_form,
    section_of,
    spelled,
    words_of,
)

# A copy agrees in this share of its rows and words. No model comes so close to its references.
_COPY_SHARE = 0.8
_NUMBER = re.compile(r"[-+]?\d[\d.,e+-]*|\[[\d\s.,e+-]*\]|true|false", re.IGNORECASE)
_TWO_WORDS = re.compile(r"[^\W\d_]{2} [a-z]{2}")
_ANSWERS = {"response", "output", "completion"}  # A data set for tuning calls its references so.


def option(setting: str) -> str:
    return f"`{setting}` (--{setting.replace('_', '-')} for cxrgen score)"


@dataclass(frozen=True)
class Side:
    """How messages speak of the generated reports, or of the references."""

    usual_heading: str
    noun: str
    option: str  # The one that names their column.


GENERATED = Side("generated", "reports", option("report_column"))
REFERENCE = Side("reference", "references", "--reference-column")


@dataclass(frozen=True)
class TextColumns:
    """The columns of a table that hold text, and what their headings say of them."""

    path: Path
    table: pd.DataFrame

    @cached_property
    def roles(self) -> Mapping[str, Role]:
        roles = {name: role_of(name) for name in self.table.columns}
        # A system's prompt is the same in each row, and a system's output is not.
        roles |= {n: Role.UNKNOWN for n in spelled(["system"], roles) if self.variety(n) > 1}
        return roles | roles_by_form(roles)

    def variety(self, name: str) -> int:
        return len(set(filled(self.table[name])))

    @cached_property
    def prose(self) -> list[str]:
        return [name for name in self.table.columns if holds_prose(self.table[name])]

    def reports(self, name: str) -> list[str]:
        asked = [self.table[n] for n in self.prompts if n != name]
        return [
            report_in(as_cell(cell), prompts)
            for cell, *prompts in zip(self.table[name], *asked, strict=True)
        ]

    @cached_property
    def prompts(self) -> list[str]:
        return [name for name, role in self.roles.items() if role == Role.PROMPT]

    def having(self, *roles: Role) -> list[str]:
        """The columns with these roles that hold prose, or words under a heading for reports."""
        return [
            name
            for name, role in self.roles.items()
            if role in roles and (name in self.prose or self._is_meant_for_text(name))
        ]

    def _is_meant_for_text(self, name: str) -> bool:
        if name != BARE and not names_reports(name):
            return False
        cells = filled(self.table[name])
        is_numeric = name != BARE and all(map(_NUMBER.fullmatch, cells))
        return not cells or not (is_numeric or 2 * sum(map(is_film, cells)) > len(cells))

    def rivals(self, name: str, *roles: Role) -> list[str]:
        """The other columns of prose with these roles, except copies and `name`'s impression."""
        return [
            other
            for other in self.having(*roles)
            if other in self.prose
            and other != name
            and (section_of(other) != IMPRESSION or section_of(name) == IMPRESSION)
            and not are_copies(self.reports(other), self.reports(name))
        ]

    def rivals_of_copy(self, name: str) -> list[str]:
        """The columns that could be the output, given that `name` repeats the references."""
        by_form = roles_by_form(self.roles)
        others = [other for other in self.roles if other != name and other not in by_form]
        if self.roles[name] != Role.OUTPUT:
            return [other for other in others if other in self.prose or self._is_terse(other)]
        asides = {Role.PROMPT, Role.CONTEXT}
        asides |= {Role.REMARK} if self.having(Role.REFERENCE, Role.LABEL) else set()
        is_clear = name in by_form or names_reports(name)
        is_sure = is_clear and (name in by_form or not set(words_of(name)) <= _ANSWERS)

        def is_aside(other: str) -> bool:
            is_trusted = is_sure or (is_clear and is_plain(other)) or self.variety(other) == 1
            return is_trusted and (self.roles[other] in asides or section_of(other) == IMPRESSION)

        return [other for other in others if other in self.prose and not is_aside(other)]

    def _is_terse(self, name: str) -> bool:
        """Whether it may be a poor model's output: a few words, or nothing in most rows."""
        cells, role = filled(self.table[name]), self.roles[name]
        has_words = any(_TWO_WORDS.search(cell) and not is_film(cell) for cell in cells)
        return (
            role in (Role.OUTPUT, Role.UNKNOWN) if has_words else role == Role.OUTPUT and not cells
        )

    def could_be_references(self, others: Iterable[str], name: str) -> list[str]:
        """Those that vary from study to study about as `name` does, unlike a stock sentence."""
        return [other for other in others if 2 * self.variety(other) > self.variety(name)]

    def output(self, named: str | None) -> tuple[str, list[str]]:
        """The generated reports' column, and others that must prove to be the references."""
        if named:
            return self._named(GENERATED, named), []
        if found := self.having(Role.OUTPUT):
            name = self._only(GENERATED, [name for name in found if name in self.prose] or found)
            # A `prediction` without prose may be a class that stands beside the report.
            is_class = name not in self.prose and bool(filled(self.table[name]))
            return name, self.rivals(name, Role.REPORT) if is_class else []
        found = [name for name in self.having(Role.REPORT) if section_of(name) != IMPRESSION]
        name = self._only(GENERATED, found or self.having(Role.UNKNOWN))
        return name, self.rivals(name, Role.UNKNOWN)

    def reference(self, named: str | None, output: str, is_beside: bool) -> str:
        """The references' column. `output` heads the reports, in this table if `is_beside`."""
        if named:
            return self._named(REFERENCE, named)
        taken = [output] * is_beside
        found = self.having(Role.REFERENCE)
        found = [name for name in found if name not in taken and filled(self.table[name])] or [
            name for name in found if not self.having(Role.REPORT, Role.LABEL)
        ]
        if not any(name in self.prose for name in found):
            found += [name for name in self.having(Role.REPORT, Role.LABEL) if name not in taken]
            # A `label` without prose is a class, if anything else can be the reference.
            classes = [n for n in found if self.roles[n] == Role.LABEL and n not in self.prose]
            found = [name for name in found if name not in classes] or found
            if found and not is_beside:
                others = filter(mentions_reports, self.having(Role.UNKNOWN))
                found += self.could_be_references(others, found[0])
        else:
            found = [name for name in found if name in self.prose]
        if not found and not is_beside:
            answers = [n for n in self.having(Role.OUTPUT) if set(words_of(n)) <= _ANSWERS]
            found = answers if self.prompts and answers else self.having(Role.UNKNOWN)
        section = section_of(output)
        of_same_section = [name for name in found if section and section_of(name) == section]
        return self._only(REFERENCE, of_same_section or found)

    def _named(self, side: Side, named: str) -> str:
        if found := spelled([named, BARE], self.table.columns):
            return found[0]
        raise self.not_found(side, named)

    def _only(self, side: Side, found: Sequence[str]) -> str:
        """The one column that is left once empty ones and impressions are passed over."""
        found = [name for name in found if filled(self.table[name])] or found
        found = [name for name in found if section_of(name) != IMPRESSION] or found
        if not found:
            raise self.not_found(side)
        if found[1:] and len({tuple(self.reports(name)) for name in found}) > 1:
            raise self.ambiguous(side, found)
        return found[0]

    def ambiguous(self, side: Side, names: Sequence[str], why: str = "") -> CxrgenError:
        return CxrgenError(
            f"{self.path}: the {side.noun} could be in {' or '.join(map(repr, names))}{why}. "
            f"Name the column with {side.option}."
        )

    def not_found(self, side: Side, named: str | None = None, advice: str = "Name") -> CxrgenError:
        texts = f" It has text in {', '.join(map(repr, self.prose))}." if self.prose else ""
        if not named:
            texts = f", nor another that is sure to hold the {side.noun}.{texts}"
        return CxrgenError(
            f"{self.path} has no column {named or side.usual_heading!r}{'.' * bool(named)}{texts} "
            f"{advice} the column of the {side.noun} with {side.option}."
        )


def are_copies(texts: Sequence[str | None], others: Sequence[str | None]) -> bool:
    """Whether most pairs are one report, however it was cleaned, and with or without headings."""
    pairs = [(a, b) for a, b in zip(texts, others, strict=True) if a and b]
    allowed = len(pairs) - math.ceil(_COPY_SHARE * len(pairs))
    unlike = (pair for pair in pairs if not _is_copy(*pair))
    return bool(pairs) and next(islice(unlike, allowed, None), None) is None


def _is_copy(text: str, other: str) -> bool:
    words, others = (re.findall(r"[^\W\d_]+", side.casefold()) for side in (text, other))
    if "".join(others) in "".join(words):
        return True
    all_words = {*words, *others} - {FINDINGS, IMPRESSION}
    return len(set(words) & set(others)) >= _COPY_SHARE * len(all_words)
