"""What other programs call their columns."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError

KEY = "key"  # Stands for the keys of a JSON object.
FILM_IDS = (
    *("dicom_id", "image_id", "image", "image_path", "image_name", "path"),
    *("file", "file_name", "frontal", "lateral"),
)
IDS = ("study_id", "study", KEY, "id", "uid", "case_id", "question_id", *FILM_IDS)
PATIENT_IDS = ("patient_id", "subject_id", "patient")
EITHER_TEXT = ("report", "text", "caption", "answer")


@dataclass(frozen=True)
class TextColumn:
    ranks: tuple[tuple[str, ...], ...]  # A name outranks those of later groups.
    setting: str  # How the user names another column.

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for rank in self.ranks for name in rank)

    def named(self, name: str | None) -> "TextColumn":
        return TextColumn(((name,),), self.setting) if name else self

    def beside_the_other(self) -> "TextColumn":
        """In a file with both texts, a name such as `report` could be either."""
        return TextColumn(self.ranks[:2], self.setting)

    def choose(self, path: Path, table: pd.DataFrame) -> str:
        for rank in self.ranks:
            found = [name for name in rank if name in table]
            if len(found) > 1:
                raise CxrgenError(
                    f"{path}: the reports could be in {' or '.join(map(repr, found))}. "
                    f"Name the column with {self.setting}."
                )
            if found:
                return found[0]
        raise self.not_found(path)

    def not_found(self, path: Path) -> CxrgenError:
        # No cell is quoted: without a header, it could be a patient's report.
        usual = " or ".join(repr(rank[0]) for rank in self.ranks)
        return CxrgenError(
            f"{path} has no column {usual}. Give it a header, or name the column of the reports "
            f"with {self.setting}."
        )


def option(setting: str) -> str:
    return f"`{setting}` (--{setting.replace('_', '-')} for cxrgen score)"


GENERATED = TextColumn(
    (
        ("generated",),
        (
            *(
                "prediction",
                "generated_report",
                "generated_text",
                "generation",
                "hypothesis",
                "hyp",
            ),
            *("predictions", "pred", "predicted", "predicted_report", "pred_report"),
            *("candidate", "output", "response", "res"),
        ),
        EITHER_TEXT,
        ("findings",),
    ),
    option("report_column"),
)
REFERENCE = TextColumn(
    (
        ("reference",),
        ("ground_truth", "gt", "gts", "gt_report", "references", "reference_report", "ref"),
        EITHER_TEXT,
        ("findings",),
        ("target",),
    ),
    "--reference-column",
)
KNOWN = (*IDS, *PATIENT_IDS, *GENERATED.names, *REFERENCE.names, "split", "error", "view")
