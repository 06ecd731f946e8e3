"""A model folder's summary of its training films, by which `predict` tells an unfamiliar one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.screening.training_films import FilmSummary
from cxrgen.methods.training_cohort import find_cohort
from cxrgen.training.packed import PackedStudies

SUMMARY_FILE = "film_summary.parquet"
_VALUES = ("edges", "means", "deviations")
SUMMARY = Artifact(
    "film-summary",
    {
        "view": pa.string(),
        "image_size": pa.int64(),
        **dict.fromkeys(_VALUES, pa.list_(pa.float64())),
    },
)
MIN_PATIENTS, MAX_STUDIES = 20, 400


def summarize_films(samples: Path, films: Path | None) -> pd.DataFrame:
    """Of one training study for each patient. Empty for so few that a mean would show them."""
    train = PackedStudies.read(samples, "train", [films] if films else []).with_labels_only()
    studies, rows = np.flatnonzero(~train.table["patient_id"].duplicated()), []
    if films and len(studies) >= MIN_PATIENTS:
        spread = np.linspace(0, len(studies) - 1, min(len(studies), MAX_STUDIES)).astype(int)
        (pixels,) = train.images(studies[spread].tolist())
        for place, view in enumerate((FRONTAL, LATERAL)):
            summary = FilmSummary.of(list(pixels[:, place]))
            rows.append({"view": view, "image_size": pixels.shape[-1], **vars(summary)})
    return pd.DataFrame(rows, columns=list(SUMMARY.columns))


def read_summaries(folder: Path) -> tuple[int, dict[str, FilmSummary]] | None:
    """The size of the training films and each view's summary, if they are known."""
    if (folder / SUMMARY_FILE).is_file():
        table = SUMMARY.read(folder / SUMMARY_FILE)
    elif cohort := find_cohort(folder):  # The first release wrote no summary.
        table = summarize_films(*cohort)
    else:
        return None
    summaries = {
        row["view"]: FilmSummary(*(np.asarray(row[name]) for name in _VALUES))
        for row in table.to_dict("records")
    }
    return (int(table["image_size"].iloc[0]), summaries) if summaries else None
