"""Which reports may leave the machine. PhysioNet's terms forbid sending MIMIC-CXR to a service."""

import re

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.settings import LOCAL_MESH_METHODS, refuse_private_reader

# Its mask, the mask of MIMIC's other notes, and the banner above its reports.
_MIMIC_TEXT = re.compile(r"___|\[\*\*|FINAL\s+REPORT")
_MIMIC_STUDY_ID = re.compile(r"(?:CXR|s)?5\d{7}")
_TEXT_COLUMNS = ["findings", "impression", "indication", "comparison"]


def require_public(studies: pd.DataFrame, reader: str) -> None:
    """One marked study stops all of them: most MIMIC-CXR findings bear no mark of their own."""
    try:
        refuse_private_reader(reader)
    except ValueError as error:
        raise CxrgenError(str(error)) from error
    for study_id, *texts in studies[["study_id", *_TEXT_COLUMNS]].itertuples(index=False):
        mark = _MIMIC_TEXT.search(" ".join(texts))
        if mark or _MIMIC_STUDY_ID.fullmatch(study_id):
            raise CxrgenError(
                f"Study {study_id} looks like MIMIC-CXR, by its {repr(mark[0]) if mark else 'id'}. "
                "PhysioNet's terms forbid sending that text to an online service, so nothing was "
                f"sent to MTI. {LOCAL_MESH_METHODS}"
            )
