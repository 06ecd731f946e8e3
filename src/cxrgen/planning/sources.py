"""Where each kind of source keeps its reports, labels and split."""

from pathlib import Path
from typing import Any

from cxrgen.errors import CxrgenError
from cxrgen.images.film_watch import current_mark
from cxrgen.labels.settings import ObservationSettings
from cxrgen.planning.config.tree import Config, ManifestSource, MimicSource, PublicSource, Source
from cxrgen.planning.paths import LISTED_FILMS, SOURCE, fill
from cxrgen.sources import mimic, public
from cxrgen.sources.settings import ManifestLayout


def check_source(name: str, source: Source) -> None:
    """Stop early if a path without a default is not set, or if a needed table is missing."""
    if isinstance(source, ManifestSource) and source.file is None:
        raise CxrgenError(f"sources.{name}.file is not set. Point it at your manifest.")
    if isinstance(source, PublicSource):
        if source.root is None:
            title = public.LAYOUTS[source.reader].title
            raise CxrgenError(f"sources.{name}.root is not set. Point it at your copy of {title}.")
        public.find_tables(source.reader, source.root)
    if isinstance(source, MimicSource):
        if source.root is None:
            raise CxrgenError(
                f"sources.{name}.root is not set. Point it at your copy of MIMIC-CXR-JPG or "
                "MIMIC-CXR: the folder that has files/ in it."
            )
        observation_settings(source)
        _official_split(source)


def manifest_file(config: Config, name: str) -> Path | None:
    """The user's manifest, or the one that the reader of a public collection writes."""
    source = config.sources[name]
    if isinstance(source, PublicSource):
        return fill(LISTED_FILMS, source=name)
    return source.file if isinstance(source, ManifestSource) else None


def public_digest(source: Source) -> str:
    assert isinstance(source, PublicSource)
    assert source.root
    return public.outline_digest(source.reader, source.root)


def manifest_layout(source: Source) -> dict[str, Any]:
    """The arguments of a ManifestLayout. Other readers have none."""
    return source.model_dump(include=set(ManifestLayout.model_fields))


def manifest_films_mark(source: str) -> str:
    return current_mark(fill(SOURCE, source=source))


def selected_films_mark(source: Source, folder: Path) -> str | None:
    """A large collection's films are watched once selected. Other readers watch all of theirs."""
    return current_mark(folder) if isinstance(source, MimicSource | PublicSource) else None


def mimic_places(source: Source) -> dict[str, str]:
    assert isinstance(source, MimicSource)
    assert source.root
    return {
        "root": str(source.root),
        "reports": str(mimic.locate_reports(source.reports or source.root)),
        "tables": str(source.tables or source.root),
    }


def mimic_digest(source: Source) -> str:
    root, reports, tables = map(Path, mimic_places(source).values())
    metadata = mimic.find_table(tables, mimic.METADATA)
    return mimic.outline_digest(root, reports, *([metadata] if metadata else []))


def observation_settings(source: Source) -> ObservationSettings:
    if source.observations.method != "official":
        return source.observations
    return ObservationSettings(method="file", file=_mimic_table(source, mimic.LABELS))


def given_split(config: Config, cohort: str) -> tuple[Path | None, dict[str, str]]:
    """The file that replaces a cohort's random split, and how messages speak of it."""
    split_file, name = config.cohorts[cohort].split_file, config.cohorts[cohort].source
    source = config.sources[name]
    if split_file:
        return split_file, {"file": str(split_file), "undo": f"cohorts.{cohort}.split_file=null"}
    if _official_split(source):
        return own_split(config, name)
    # A user who sets folds, or tests all of a manifest, overrules `use_split`, which is a default.
    trains, folds = config.cohorts[cohort].split.train, config.cohorts[cohort].folds
    if isinstance(source, PublicSource) or (isinstance(source, ManifestSource) and trains):
        return own_split(config, name) if source.use_split and not folds else (None, {})
    return None, {}


def own_split(config: Config, name: str) -> tuple[Path | None, dict[str, str]]:
    """As `given_split`, for the split that comes with a source, whether or not it is used."""
    source, undo = config.sources[name], f"sources.{name}.use_split=false"
    if isinstance(source, MimicSource):
        table = _mimic_table(source, mimic.SPLIT)
        return table, {"file": str(table), "undo": f"sources.{name}.official_split=false"}
    if isinstance(source, ManifestSource | PublicSource):
        file = source.file if isinstance(source, ManifestSource) else source.root
        return fill(SOURCE / "split.parquet", source=name), {"file": str(file), "undo": undo}
    return None, {}


def _official_split(source: Source) -> Path | None:
    asked = isinstance(source, MimicSource) and source.official_split
    return _mimic_table(source, mimic.SPLIT) if asked else None


def _mimic_table(source: Source, kind: str) -> Path:
    return mimic.require_table(Path(mimic_places(source)["tables"]), kind)
