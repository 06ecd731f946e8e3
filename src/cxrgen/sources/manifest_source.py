"""A manifest as a collection to train or test on."""

import os
from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import MISSING_FILM, SetAside
from cxrgen.images.schemas import FRONTAL
from cxrgen.sources.collection import Film, ParsedCollection, Report, assemble
from cxrgen.sources.manifest import read_manifest


def parse_manifest(path: Path) -> tuple[ParsedCollection, pd.DataFrame]:
    """And the `split` of each study that has one."""
    rows = read_manifest(path, for_training=True)
    studies = rows.drop_duplicates("study_id")
    reports = [
        Report(study, patient, str(path), {"findings": report})
        for study, patient, report in studies[["study_id", "patient_id", "report"]].to_numpy()
    ]
    # Path.is_file raises for a folder that may not be entered.
    exists = rows["path"].map(os.path.isfile)
    if not exists.any():
        raise CxrgenError(
            f"{path}: none of its films exists, such as {rows['path'].iloc[0]}. Write each path "
            "in full, or from the manifest's own folder."
        )
    found, missing = rows[exists], rows[~exists]
    # A study's only film stands for both views or for neither, so its own does not matter.
    alone = ~found["study_id"].duplicated(keep=False)
    views = found["view"].mask(alone & (found["view"] == ""), FRONTAL)
    collection = assemble(
        reports,
        map(Film, found["study_id"], found["path"], found["path"], views),
        (
            SetAside(study, film, MISSING_FILM)
            for study, film in missing[["study_id", "path"]].values
        ),
        has_reports=bool((studies["report"] != "").any()),
    )
    return collection, studies.loc[studies["split"] != "", ["study_id", "split"]]
