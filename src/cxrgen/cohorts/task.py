"""What a cohort's systems write, and what they may read beside the films."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from cxrgen.settings_base import Settings

Target = Literal["findings", "impression", "both"]
Context = list[Literal["indication"]]


class Task(Settings):
    target: Target = "findings"
    context: Context = []  # noqa: RUF012 - pydantic copies it.

    @property
    def sections(self) -> Sequence[str]:
        return ("findings", "impression") if self.target == "both" else (self.target,)

    def texts(self, studies: pd.DataFrame) -> pd.DataFrame:
        """`findings` is the target, and is empty for a study that lacks any section of it."""
        if self.target == "both":
            has_both = has_text(studies, "findings") & has_text(studies, "impression")
            target = whole_text(studies).where(has_both, "")
        else:
            target = studies[self.target]
        indication = studies["indication"] if self.context else ""
        return pd.DataFrame({"findings": target, "indication": indication})


def has_text(studies: pd.DataFrame, section: str) -> "pd.Series[bool]":
    return studies[section].str.strip() != ""


def whole_text(studies: pd.DataFrame) -> "pd.Series[str]":
    """The findings and then the impression, which starts a sentence of its own."""
    findings, impression = studies["findings"].str.strip(), studies["impression"].str.strip()
    is_open = (findings != "") & ~findings.str.endswith((".", "!", "?"))
    return (findings.mask(is_open, findings + ".") + " " + impression).str.strip()
