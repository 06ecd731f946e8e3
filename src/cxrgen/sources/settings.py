"""Settings of a source's files."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Discriminator, Field, HttpUrl, PositiveInt, Tag

from cxrgen.artifacts.table_header import fold_name
from cxrgen.artifacts.text_files import UTF8, Encoding
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.settings_base import Fraction, Seed, Settings, UserPath

OPEN_I = "https://openi.nlm.nih.gov/imgs/collections"


def _location_kind(value: Any) -> str:
    is_url = not isinstance(value, Path) and "://" in str(value)
    return "[url]" if is_url else "[path]"


# An archive, a folder, or the URL of an archive.
Location = Annotated[
    Annotated[HttpUrl, Tag("[url]")] | Annotated[UserPath, Tag("[path]")],
    Discriminator(_location_kind),
]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]


class BadInputLimits(Settings):
    max_bad_share: Fraction = 0.2
    max_share_without_findings: Fraction = 0.5


class IuFiles(Settings):
    reader: Literal["iu"] = "iu"
    reports: Location = HttpUrl(f"{OPEN_I}/NLMCXR_reports.tgz")
    images: Location = HttpUrl(f"{OPEN_I}/NLMCXR_png.tgz")
    reports_sha256: Sha256 | None = None
    images_sha256: Sha256 | None = None
    views: UserPath | None = None


class MimicFiles(Settings):
    reader: Literal["mimic"] = "mimic"
    root: UserPath | None = None
    reports: UserPath | None = None
    tables: UserPath | None = None
    official_split: bool = False


def _observation(written: str) -> str:
    for name in OBSERVATIONS:
        if name.casefold() == written.replace("_", " ").casefold():
            return name
    raise ValueError(f"'{written}' is not one of {', '.join(OBSERVATIONS)}")


# A manifest's columns, each with its other names.
MANIFEST_COLUMNS = {
    "study_id": ("study",),
    "patient_id": ("patient",),
    "path": ("image", "image_path", "file"),
    "view": (),
    "split": (),
    "report": ("findings",),
    "impression": (),
    "indication": (),
    "labels": (),
}


def _column(written: str) -> str:
    for name, others in MANIFEST_COLUMNS.items():
        if fold_name(written) in map(fold_name, (name, *others)):
            return name
    raise ValueError(f"'{written}' is not one of the columns {', '.join(MANIFEST_COLUMNS)}")


def _check_headings(columns: dict[str, str | None]) -> dict[str, str | None]:
    headings = [fold_name(heading) for heading in columns.values() if heading]
    if len(set(headings)) < len(headings):
        raise ValueError("a heading can stand for only one column")
    if not (columns.get("study_id", True) and columns.get("path", True)):
        raise ValueError("study_id and path cannot be left out")
    return columns


class ManifestLayout(Settings):
    """How a manifest was exported."""

    columns: Annotated[
        dict[Annotated[str, AfterValidator(_column)], str | None], AfterValidator(_check_headings)
    ] = Field(default={})
    encoding: Encoding = UTF8
    parse_sections: bool = True


class ListedFilms(Settings):
    """What a user's manifest has in common with one that a reader makes."""

    use_split: bool = True
    label_names: dict[str, Annotated[str, AfterValidator(_observation)] | None] = Field(default={})


class ManifestFiles(ManifestLayout, ListedFilms):
    reader: Literal["manifest"] = "manifest"
    file: UserPath | None = None


PublicReader = Literal["nih", "chexpert-plus", "rexgradient"]
PUBLIC_READERS: tuple[str, ...] = get_args(PublicReader)


class PublicFiles(ListedFilms):
    reader: PublicReader
    root: UserPath | None = None
    views: UserPath | None = None


Difficulty = Literal["easy", "hard"]


class PhantomFiles(Settings):
    reader: Literal["phantom"] = "phantom"
    studies: PositiveInt = 800
    size: Annotated[int, Field(ge=32)] = 96
    difficulty: Difficulty = "easy"
    seed: Seed = 0
    views: UserPath | None = None
