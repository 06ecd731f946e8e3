"""Why a file is set aside, and how many may be before the run stops."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from cxrgen.errors import CxrgenError

# A reason is one of these kinds, and may go on after a colon.
BROKEN_XML, NOT_A_REPORT = "unreadable XML", "not a report"
BROKEN_REPORT, TOO_LONG = "unreadable report", "report is too long"
MISSING_FILM, BROKEN_FILM, BLANK_FILM = "image file not found", "unreadable image", "blank image"
OTHER_PICTURE, MIXED_PATIENTS = "no chest film", "films of several patients"
MISPLACED_FILM = "film in a wrong position"
UNLISTED_FILM = "not in the metadata table"
NO_FINDINGS = "no findings section"

BAD_REPORTS = (BROKEN_XML, NOT_A_REPORT, BROKEN_REPORT, TOO_LONG)
BAD_FILMS = (
    MISSING_FILM,
    BROKEN_FILM,
    BLANK_FILM,
    OTHER_PICTURE,
    MIXED_PATIENTS,
    UNLISTED_FILM,
    MISPLACED_FILM,
)


class SetAside(NamedTuple):
    study_id: str | None
    file: str
    reason: str


def of_kinds(set_aside: pd.DataFrame, kinds: tuple[str, ...]) -> pd.DataFrame:
    return set_aside[_kinds(set_aside).isin(kinds)]


def summarize(set_aside: pd.DataFrame) -> str:
    """Such as "3 (blank image: 2; unreadable image: 1)"."""
    counts = _kinds(set_aside).value_counts()
    kinds = "; ".join(f"{kind}: {count}" for kind, count in counts.items())
    return f"{len(set_aside)} ({kinds})" if kinds else "0"


def _kinds(set_aside: pd.DataFrame) -> "pd.Series[str]":
    return set_aside["reason"].map(lambda reason: reason.partition(":")[0])


@dataclass(frozen=True)
class Limit:
    """The share of files that may be set aside, and the full name of the setting that says so."""

    share: float
    setting: str

    def check(self, bad: pd.DataFrame, total: int, what: str) -> None:
        if len(bad) and len(bad) / total > self.share:
            study, file, reason = bad.iloc[0][list(SetAside._fields)]
            owner = f" of study {study}" if pd.notna(study) else ""
            raise CxrgenError(
                f"Too many of the {total} {what} are set aside: {summarize(bad)}. The first is "
                f"{file}{owner} ({reason}). Check the files, or raise {self.setting} from "
                f"{self.share:g} to go on without them and have each listed."
            )
