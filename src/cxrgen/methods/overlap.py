"""Which studies a model has learnt from, so that it is never tested on them.

A folder keeps only digests: of each study's id, patient, report and films.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Films, Studies
from cxrgen.provenance.digests import digest
from cxrgen.store.entries import Entry, published_id
from cxrgen.store.inputs import input_digest
from cxrgen.training.packed import PackedStudies

SEEN_FILE = "seen.parquet"
SEEN = Artifact(
    "seen-studies",
    {
        **dict.fromkeys(("split", "study", "patient", "report"), pa.string()),
        "image_size": pa.int64(),  # At which the films were digested. 0 if they were not.
        "films": pa.list_(pa.string()),
    },
)
_NAMED = 3


def seen_studies(samples: Path, films: Path | None) -> pd.DataFrame:
    tables = []
    for split in ("train", "val"):
        studies = PackedStudies.read(samples, split, [films] if films else [])
        batches = (own for rows in studies.batches() for own in studies.images(rows))
        size = studies.arrays[0].shape[-1] if films else 0
        tables.append(_digests(studies.table, batches).assign(split=split, image_size=size))
    return pd.concat(tables)


def check_overlap(folder: Path, studies: Studies) -> list[str]:
    """Raises if a study is one that the model has seen. Warns where that cannot be told."""
    seen = _read_seen(folder)
    if seen is None:
        return ["Its folder does not list its training studies. Check that none is among these."]
    if set(studies.table["split"]) == {"val"}:  # Scores there are known to be optimistic.
        seen = seen[seen["split"] == "train"]
    size = int(seen["image_size"].max())
    ours = _digests(studies.table, studies.films(size) if size else ())
    seen_films = set(seen["films"].explode().dropna())
    overlap = ours["films"].map(lambda films: not seen_films.isdisjoint(films))
    # Two collections can share ids such as 1 and 2, and here and there a stock report with them.
    namesakes = ours.merge(seen, on="study")
    if (namesakes["report_x"] == namesakes["report_y"]).mean() > 0.5:
        overlap |= ours["study"].isin(namesakes["study"])
    if overlap.any():
        raise CxrgenError(
            f"{folder} was trained or validated on {overlap.sum()} of these {len(ours)} studies, "
            f"such as {_named(studies, 'study_id', overlap)}, so its scores would be void. Test "
            "it on another collection, or on the cohort's own split."
        )
    if (shared := ours["patient"].isin(seen["patient"])).any():
        return [
            f"It was trained on patients with the same ids as those of {shared.sum()} of these "
            f"studies, such as {_named(studies, 'patient_id', shared)}. If they are the same "
            "people, its scores are too high."
        ]
    return []


def _read_seen(folder: Path) -> pd.DataFrame | None:
    if (folder / SEEN_FILE).is_file():
        return SEEN.read(folder / SEEN_FILE)
    # A folder of format 1 has no list, but may still lie in the cohort that it was trained on.
    cohort = (folder / "../../..").resolve()
    samples, films = cohort / "samples.parquet", cohort / "images/films.npy"
    inputs = Entry.read(folder).inputs if published_id(folder) else None
    if inputs and samples.is_file() and inputs.get("samples") == input_digest(samples):
        return seen_studies(samples, films if films.is_file() else None)
    return None


def _digests(table: pd.DataFrame, batches: Iterable[Films]) -> pd.DataFrame:
    films = [
        [hashlib.sha256(film.tobytes()).hexdigest()[:16] for film in study]
        for batch in batches
        for study in batch
    ]
    columns = {"study": "study_id", "patient": "patient_id", "report": "findings"}
    digests = pd.DataFrame({name: list(map(digest, table[own])) for name, own in columns.items()})
    return digests.assign(films=pd.Series(films or [[]] * len(table), dtype=object))


def _named(studies: Studies, column: str, chosen: "pd.Series[bool]") -> str:
    return ", ".join(studies.table[column][chosen.to_numpy()].unique()[:_NAMED])
