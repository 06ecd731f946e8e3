"""ChestX-ray14, CheXpert Plus and ReXGradient, as their publishers ship them, whole or in part.

Each reader turns its collection's tables into a manifest, which is then read like a user's own.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.artifacts.table_formats import read_numbered, read_table
from cxrgen.artifacts.table_header import Columns
from cxrgen.artifacts.text_files import read_json_documents, read_lines
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import SetAside
from cxrgen.images.image_names import IMAGE_SUFFIXES
from cxrgen.images.view_names import read_view
from cxrgen.runtime.digests import digest, file_state
from cxrgen.sources.archives import walk_files
from cxrgen.sources.mimic import NO_FILM
from cxrgen.sources.schemas import SPLIT_NAMES

# `sex` and `projection` are for `scoring.by`.
MANIFEST = Artifact(
    "listed-films",
    dict.fromkeys(
        (
            *("study_id", "patient_id", "path", "view", "split"),
            *("report", "impression", "indication", "labels", "sex", "projection"),
        ),
        pa.string(),
    ),
)
# Where a collection has no validation split, it gets one at the papers' ratio of 7 to 1.
VALIDATION_SHARE, MOST_VALIDATION_PATIENTS = 1 / 8, 2000
_FILM_FOLDERS = [
    above + name
    for above in ("", "*/")
    for name in ("images", "images_*/images", "train", "valid", "deid_png")
]
_PROJECTIONS = {"POSTERO_ANTERIOR": "PA", "ANTERO_POSTERIOR": "AP"}


class Layout(NamedTuple):
    title: str
    tables: Sequence[str]  # For each table, a pattern of its name.
    list_films: Callable[..., pd.DataFrame]  # From the tables' paths, to columns of MANIFEST.
    telling_parts: int  # How many of a path's last parts name a film.


def _list_nih(entries: Path, train_val: Path, test: Path) -> pd.DataFrame:
    names = {
        "Image Index": "path",
        "Finding Labels": "labels",
        "Patient ID": "patient_id",
        "View Position": "projection",
    }
    columns = Columns(list(names), ["sex"], {"sex": ("Patient Gender", "Patient Sex")})
    films = read_numbered(entries, columns).whole(entries).rename(columns=names)
    studies = films["path"].map(_film_name)
    splits = {
        _film_name(film): split
        for split, listing in (("train", train_val), ("test", test))
        for film in read_lines(listing)
        if film.strip()
    }
    # The collection has only frontal films, and does not say which were taken together.
    return films.assign(study_id=studies, view="frontal", split=studies.map(splits))


def _list_chexpert_plus(table: Path) -> pd.DataFrame:
    names = {
        "path_to_image": "path",
        "deid_patient_id": "patient_id",
        "frontal_lateral": "view",
        "split": "split",
        "section_findings": "report",
        "section_impression": "impression",
    }
    histories = ["section_clinical_history", "section_history"]
    films = read_table(table, list(names), optional=[*histories, "ap_pa", "sex"])
    films = films.rename(columns=names | {"ap_pa": "projection"})
    return films.assign(
        study_id=["_".join(_film_name(path, 3).split("/")[:2]) for path in films["path"]],
        indication=[" ".join(texts) for texts in films.filter(histories).to_numpy()],
        # Its test split was never published, so papers test on the one that it calls `valid`.
        split=films["split"].str.strip().str.lower().map(SPLIT_NAMES).replace("val", "test"),
    )


def _list_rexgradient(*tables: Path) -> pd.DataFrame:
    films = []
    for split, table in zip(("train", "val", "test"), tables, strict=True):
        try:
            (studies,) = read_json_documents(table)
            films += [
                {
                    "study_id": study_id,
                    "patient_id": study["PatientID"],
                    "path": path,
                    "projection": _PROJECTIONS.get(position, position),
                    "split": split,
                    "report": study["Findings"],
                    "impression": study["Impression"],
                    "indication": study.get("Indication"),
                    "sex": study.get("PatientSex"),
                }
                for study_id, study in studies.items()
                for path, position in zip(
                    study["ImagePath"], study["ImageViewPosition"], strict=True
                )
            ]
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise CxrgenError(
                f"{table} is not in ReXGradient's layout: studies by their ids, each with "
                "a PatientID, Findings, Impression, and an ImageViewPosition for each ImagePath. "
                f"({type(error).__name__}: {error})"
            ) from error
    listed = pd.DataFrame(films, columns=list(MANIFEST.columns)).astype("string").fillna("")
    # Many hospitals named these views. A name that is not known is left to the pixels.
    return listed.assign(view=listed["projection"].map(read_view))


LAYOUTS = {
    "nih": Layout(
        "ChestX-ray14",
        ["Data_Entry_2017*.csv", "train_val_list.txt", "test_list.txt"],
        _list_nih,
        telling_parts=1,
    ),
    "chexpert-plus": Layout(
        "CheXpert Plus", ["df_chexpert_plus_*.csv"], _list_chexpert_plus, telling_parts=3
    ),
    "rexgradient": Layout(
        "ReXGradient",
        [f"metadata/{split}_metadata_view_position.json" for split in ("train", "valid", "test")],
        _list_rexgradient,
        telling_parts=1,
    ),
}


def find_tables(reader: str, root: Path) -> list[Path]:
    """The newest edition of each of the collection's tables."""
    layout, tables = LAYOUTS[reader], []
    for pattern in layout.tables:
        if not (editions := list(root.glob(pattern))):
            raise CxrgenError(
                f"{root} has no {pattern}. Point the source's `root` at the folder of "
                f"{layout.title}, or download that table into it."
            )
        tables.append(max(editions))
    return tables


def outline_digest(reader: str, root: Path) -> str:
    """A digest that walks no tree: a newly unpacked archive changes a folder near the top."""
    folders = [path for pattern in _FILM_FOLDERS for path in sorted(root.glob(pattern))]
    times = [(str(folder.relative_to(root)), folder.stat().st_mtime_ns) for folder in folders]
    return digest([*map(file_state, find_tables(reader, root)), times])


def list_films(reader: str, root: Path) -> tuple[pd.DataFrame, list[SetAside]]:
    """A manifest of the films that are there, and those that were not downloaded."""
    layout = LAYOUTS[reader]
    films = layout.list_films(*find_tables(reader, root))
    films = _with_validation(
        films.reindex(columns=list(MANIFEST.columns)).astype("string").fillna("")
    )
    names = films["path"].map(lambda path: _film_name(path, layout.telling_parts))
    paths = names.map(_find_films(root, set(names), layout.telling_parts))
    if paths.isna().all():
        raise CxrgenError(
            f"{root} has none of the {len(films):,} films that the tables of {layout.title} list. "
            "Unpack its archives of images into that folder."
        )
    absent = films.loc[paths.isna(), ["study_id", "path"]].to_numpy()
    set_aside = [SetAside(study, path, NO_FILM) for study, path in absent]
    return films.assign(path=paths).dropna(), set_aside


def _with_validation(films: pd.DataFrame) -> pd.DataFrame:
    """Draw the validation patients from the tables, so that a partial download has the same."""
    if (films["split"] == "val").any():
        return films
    is_training = films["split"] == "train"
    patients = sorted(
        set(films["patient_id"][is_training]),
        key=lambda patient: hashlib.sha256(patient.encode()).digest(),
    )
    count = min(round(len(patients) * VALIDATION_SHARE), MOST_VALIDATION_PATIENTS)
    is_drawn = is_training & films["patient_id"].isin(patients[:count])
    return films.assign(split=films["split"].mask(is_drawn, "val"))


def _find_films(root: Path, names: set[str], parts: int) -> dict[str, str]:
    """Mirrors use other folders and formats, so a film is known by the end of its path."""
    found: dict[str, str] = {}
    # Of a film in two formats, the one that is quicker to decode is kept.
    for path in sorted(walk_files(root, IMAGE_SUFFIXES), key=_is_dicom):
        if (name := _film_name(path, parts)) in names:
            kept = found.setdefault(name, path)
            if (
                kept != path
                and _is_dicom(kept) == _is_dicom(path)
                and not Path(kept).samefile(path)
            ):
                raise CxrgenError(
                    f"{kept} and {path} are both the film {name}. Move one copy of the "
                    f"collection out of {root}."
                )
    return found


def _is_dicom(path: str) -> bool:
    return path.lower().endswith(".dcm")


def _film_name(path: str, parts: int = 1) -> str:
    """The last parts of a path, without the suffix."""
    return "/".join(re.split(r"[/\\]", path.strip().lower())[-parts:]).rpartition(".")[0]
