"""How a model folder refers to the cohort that trained it, since it holds nothing of any patient.

Each digest here is of a whole set of studies, so no id can be found by guessing at it.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel

from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.cohorts.added import by_source
from cxrgen.cohorts.schemas import EXCLUDED, SAMPLES, SELECTED
from cxrgen.runtime.digests import digest
from cxrgen.runtime.shards import present_array
from cxrgen.runtime.store.entries import Entry, published_id
from cxrgen.runtime.store.inputs import input_digest

COHORT_FILE = "cohort.json"
FORMAT_VERSION = 1
_SAMPLES_FILE = "samples.parquet"
_MIN_DIGESTED = 20  # A smaller set of ids could be guessed whole.


class CohortReference(BaseModel):
    samples: Path  # Where its table of studies lay when the model was fitted.
    images: list[Path]  # The arrays that the model was fitted on, relative to that table's folder.
    films: Path | None  # The packed films, likewise.
    seen: str  # A digest of the training and validation studies.
    test_patients: str | None  # A digest of the patients that the cohort kept out.
    collection: list[str]  # The `collection_marks` of its cohort.

    @classmethod
    def of(cls, samples: Path, images: Sequence[Path], films: Path | None) -> Self:
        table = SAMPLES.read(samples)
        return cls(
            samples=samples.resolve(),
            images=[Path(os.path.relpath(file, samples.parent)) for file in images],
            films=films and Path(os.path.relpath(films, samples.parent)),
            seen=_seen_digest(table),
            test_patients=ids_digest(table["patient_id"][table["split"] == "test"]),
            collection=sorted(collection_marks(samples)),
        )

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a folder of format 1 or 2."""
        file = folder / COHORT_FILE
        if not file.is_file():
            return None
        with read_json(file, FORMAT_VERSION, "Copy the whole folder again.") as (_, fields):
            return cls(**fields)

    def write(self, folder: Path) -> None:
        write_json(self.model_dump(mode="json"), FORMAT_VERSION, folder / COHORT_FILE)

    def find(self, folder: Path) -> Path | None:
        """The table of studies: around the folder, where it was, or in the working folder."""
        for samples in (_samples_around(folder), self.samples, *_local_samples()):
            if os.access(samples, os.R_OK) and _seen_digest(SAMPLES.read(samples)) == self.seen:
                return samples
        return None

    @property
    def absence(self) -> str:
        return (
            f"The cohort that trained it is not there: {self.samples} is missing, or has other "
            "studies. Copy that cohort's folder into results/cohorts/ of the working folder, "
            "and for `nearest` its source's cache/ too."
        )


def find_cohort(folder: Path) -> tuple[Path, Path | None] | None:
    """The studies and the packed films of the cohort that trained a model of any format."""
    samples: Path | None
    if reference := CohortReference.read(folder):
        samples, films = reference.find(folder), reference.films
    else:  # An older folder may still lie in its cohort, which its provenance can confirm.
        samples, films = _samples_around(folder), Path("images/films.npy")
        inputs = Entry.read(folder).inputs if published_id(folder) else None
        if not (inputs and samples.is_file() and inputs.get("samples") == input_digest(samples)):
            samples = None
    if samples is None:
        return None
    return samples, films and present_array(samples.parent / films)


def collection_marks(samples: Path) -> set[str]:
    """Digests, of which two cohorts of one collection are likely to share one.

    They are of all the source's studies, which a cohort either keeps or excludes, and of the folder
    that has the films, which stays when a manifest is edited or cut in two.
    """
    table, marks = by_source(with_full_paths(samples))[""], []
    if table["patient_id"].nunique() >= _MIN_DIGESTED:  # Or it might be one patient's folder.
        marks.append(digest(os.path.commonpath(list(table["frontal"]))))
    # A fold's table lies two folders below its cohort's.
    for cohort in samples.resolve().parents[:3]:
        if (excluded := cohort / "excluded.parquet").is_file():
            kept = SELECTED.read(cohort / "selected.parquet")
            marks.append(
                ids_digest([*kept["study_id"], *EXCLUDED.read(excluded)["study_id"]]) or ""
            )
    return set(filter(None, marks))


def with_full_paths(samples: Path) -> pd.DataFrame:
    """A cohort gives its films' paths from the working folder, in which results/ lies."""
    working_folder = str(samples.resolve()).rpartition("/results/cohorts/")[0] or "/"
    table = SAMPLES.read(samples)
    paths = [os.path.normpath(Path(working_folder, film)) for film in table["frontal"]]
    return table.assign(frontal=paths)


def ids_digest(ids: Iterable[str]) -> str | None:
    distinct = sorted(set(ids))
    return digest(distinct) if len(distinct) >= _MIN_DIGESTED else None


def _seen_digest(table: pd.DataFrame) -> str:
    """The labels are left out, so that a cohort is still known after a change of labeler."""
    seen = table[table["split"] != "test"]
    columns = ("study_id", "patient_id", "split", "findings", "indication")
    return digest([list(seen[name]) for name in columns])


def _samples_around(folder: Path) -> Path:
    return (folder / "../../..").resolve() / _SAMPLES_FILE


def _local_samples() -> Iterator[Path]:
    for cohort in ("*", "*/folds/*"):
        yield from sorted(Path("results/cohorts").glob(f"{cohort}/{_SAMPLES_FILE}"))
