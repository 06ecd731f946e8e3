"""A saved model is never tested on the studies or the patients that it has learnt from."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.cohorts.added import SERIAL_NUMBER, by_source
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Films, Studies
from cxrgen.methods.recalibration_file import Recalibration
from cxrgen.methods.training_cohort import (
    CohortReference,
    collection_marks,
    find_cohort,
    ids_digest,
    with_full_paths,
)
from cxrgen.runtime.digests import digest
from cxrgen.runtime.shards import IndexedArray, open_array, row_digest

# A folder of format 2 lists its studies here, as digests. They can be guessed, so none is written.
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


def check_overlap(folder: Path, studies: Studies, samples: Path) -> list[str]:
    """Raises if the model has seen a study or a patient, and warns where that cannot be told.

    `samples` is the table of the cohort that the studies are from.
    """
    return _check_training(folder, studies, samples) + _check_recalibration(
        folder, studies, samples
    )


def _check_recalibration(folder: Path, studies: Studies, samples: Path) -> list[str]:
    if not (recalibration := Recalibration.read(folder)):
        return []
    if (films := recalibration.studies()) is None:
        return [
            "The table that recalibrated it is gone or has changed, so its studies could not be "
            "compared with these."
        ]
    used = films.assign(frontal=films["path"].map(os.path.normpath), findings="")
    is_same = bool(_film_folders(used) & _film_folders(with_full_paths(samples)))
    return _compare(folder, studies, _digests(used).assign(split="val", image_size=0), is_same)


def _check_training(folder: Path, studies: Studies, samples: Path) -> list[str]:
    if cohort := find_cohort(folder):
        warnings = []
        for trained in by_source(with_full_paths(cohort[0])).values():
            seen, is_same = (
                _seen_studies(trained, cohort[1]),
                _same_collection(trained, cohort[0], samples),
            )
            warnings += _compare(folder, studies, seen, is_same)
        return warnings
    if (folder / SEEN_FILE).is_file():
        seen = SEEN.read(folder / SEEN_FILE)
        namesakes = _digests(SAMPLES.read(samples)).merge(seen, on="study")
        return _compare(folder, studies, seen, _mostly_same(namesakes, "report"))
    return _check_without_cohort(folder, studies, samples)


def _compare(
    folder: Path, studies: Studies, seen: pd.DataFrame, same_collection: bool
) -> list[str]:
    if set(studies.table["split"]) == {"val"}:  # Scores there are known to be optimistic.
        seen = seen[seen["split"] != "val"]
    size = int(max(seen["image_size"], default=0))
    tested = _digests(studies.table, _film_digests(studies.films(size)) if size else ())
    seen_films = set(seen["films"].explode().dropna())
    overlap = tested["films"].map(lambda films: not seen_films.isdisjoint(films))
    overlap |= tested["study"].isin(seen["study"]) & same_collection
    if overlap.any():
        raise _void(folder, "", studies, "study_id", overlap)
    shared = tested["patient"].isin(seen["patient"])
    serial = [bool(SERIAL_NUMBER.fullmatch(name)) for name in studies.table["patient_id"]]
    if (known := shared & (same_collection | ~pd.Series(serial))).any():
        raise _void(folder, "the patients of ", studies, "patient_id", known)
    if shared.any():
        return [
            "It was trained on another collection, whose patients are numbered as those of "
            f"{shared.sum()} of these studies. If they are the same people, its scores are too "
            "high."
        ]
    return []


def _same_collection(trained: pd.DataFrame, trained_samples: Path, samples: Path) -> bool:
    """Whether one source's studies in a model's cohort are of the same collection as `samples`."""
    tested = by_source(with_full_paths(samples))[""]
    namesakes = _with_content(trained).merge(_with_content(tested), on="study_id")
    if namesakes.empty:
        is_own = trained["source"].isna().all()
        return bool(
            _film_folders(trained) & _film_folders(tested)
            or (is_own and collection_marks(trained_samples) & collection_marks(samples))
        )
    return _mostly_same(namesakes, "content") or _mostly_same(namesakes, "frontal")


def _with_content(studies: pd.DataFrame) -> pd.DataFrame:
    """A study is known by its report, or if it has none, by its patient and its film's name."""
    stand_in = studies["patient_id"] + "/" + studies["frontal"].map(lambda film: Path(film).stem)
    return studies.assign(content=studies["findings"].mask(studies["findings"] == "", stand_in))


def _film_folders(studies: pd.DataFrame) -> set[Path]:
    """Each film's folder, and its patient's where the collection has one for each."""
    return {
        folder
        for film, patient in studies[["frontal", "patient_id"]].to_numpy()
        for depth, folder in enumerate(Path(film).parents)
        if depth == 0 or folder.name == patient
    }


def _mostly_same(namesakes: pd.DataFrame, column: str) -> bool:
    """Two collections can share ids such as 1 and 2, and here and there a stock report too."""
    return bool((namesakes[f"{column}_x"] == namesakes[f"{column}_y"]).mean() > 0.5)


def _check_without_cohort(folder: Path, studies: Studies, samples: Path) -> list[str]:
    reference = CohortReference.read(folder)
    if reference and collection_marks(samples).intersection(reference.collection):
        tested = ids_digest(studies.table["patient_id"])
        if tested and tested == reference.test_patients:
            return []
        raise CxrgenError(
            f"{folder} was trained on this collection under another split, so it may have seen "
            f"these patients. {reference.absence}"
        )
    return [
        "The cohort that trained it is not there, so its studies could not be compared with these."
    ]


def _seen_studies(trained: pd.DataFrame, films: Path | None) -> pd.DataFrame:
    table = trained.query("split != 'test'")
    size, film_digests = 0, list[list[str]]()
    if films:
        array, rows = open_array(films), table["image_row"].to_numpy()
        size = array.shape[-1]
        if isinstance(array, IndexedArray):  # It needs no pixels, which a copied cohort lacks.
            film_digests = array.pixel_digests[rows].tolist()
        else:
            film_digests = _film_digests(array[[row]] for row in rows)
    return _digests(table, film_digests).assign(split=list(table["split"]), image_size=size)


def _film_digests(batches: Iterable[Films]) -> list[list[str]]:
    return [list(map(row_digest, study)) for batch in batches for study in batch]


def _digests(table: pd.DataFrame, films: Sequence[list[str]] = ()) -> pd.DataFrame:
    columns = {"study": "study_id", "patient": "patient_id", "report": "findings"}
    digests = {name: list(map(digest, table[column])) for name, column in columns.items()}
    return pd.DataFrame(digests).assign(films=pd.Series(films or [[]] * len(table), dtype=object))


def _void(
    folder: Path, what: str, studies: Studies, column: str, seen: "pd.Series[bool]"
) -> CxrgenError:
    named = ", ".join(studies.table[column][seen.to_numpy()].unique()[:_NAMED])
    return CxrgenError(
        f"{folder} was trained or validated on {what}{seen.sum()} of these {len(seen)} studies, "
        f"such as {named}, so its scores would be void. Test it on another collection, or on the "
        "cohort's own split."
    )
