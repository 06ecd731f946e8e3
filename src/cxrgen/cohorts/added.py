"""Studies that a cohort only trains on: another source's, and those with labels and no report."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cxrgen.cohorts.schemas import LABELS_ONLY
from cxrgen.cohorts.task import has_text

# Many collections number their patients from 1. A hospital's record number is longer.
SERIAL_NUMBER = re.compile(r"\D*0*\d{1,5}")


def with_added(samples: pd.DataFrame, added: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The cohort's `samples`, and below them the added studies of patients that it can train on.

    Their films follow the cohort's own. Another source's ids begin with its name, as in `nih/5`.
    """
    held_out = set(samples["patient_id"][samples["split"] != "train"])
    # In another source, such as a later export, only a record number shows the same patient.
    record_numbers = {patient for patient in held_out if not SERIAL_NUMBER.fullmatch(patient)}
    parts, first_row = [samples], len(samples)
    for table in (table for table in added if len(table)):
        (source,) = table["source"].fillna("").unique()
        prefix, patients = (f"{source}/", record_numbers) if source else ("", held_out)
        part = table.assign(
            study_id=prefix + table["study_id"],
            patient_id=prefix + table["patient_id"],
            image_row=first_row + table["image_row"],
            split=np.where(has_text(table, "findings"), "train", LABELS_ONLY),
            **samples.filter(["fold"]).iloc[0],
        )
        parts.append(part[~table["patient_id"].isin(patients)])
        first_row += len(table)
    return pd.concat(parts, ignore_index=True)


def by_source(samples: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each source's studies under their own ids. The cohort's source has the empty name."""
    parts = {}
    for source, part in samples.groupby(samples["source"].fillna(""), sort=False):
        ids = {
            name: part[name].str.removeprefix(f"{source}/") for name in ("study_id", "patient_id")
        }
        parts[str(source)] = part.assign(**ids) if source else part
    return parts
