"""`cxrgen check`: every problem of a manifest and its films, at once."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import typer
from pydantic import ValidationError

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import MISPLACED_FILM, NO_FINDINGS, Limit, of_kinds
from cxrgen.images.film_check import films_of_study, read_thumbnails
from cxrgen.images.positions import place_films
from cxrgen.images.screening.verdict import FilmVerdict
from cxrgen.images.study_films import choose_films
from cxrgen.images.views.view_names import OTHER
from cxrgen.labels.outside.collection_labels import has_reports, read_collection_labels
from cxrgen.sources.collection import ParsedCollection
from cxrgen.sources.manifest import inspect_manifest
from cxrgen.sources.manifest_source import existing_films, parse_manifest
from cxrgen.sources.problems import Problems, Severity
from cxrgen.sources.settings import BadInputLimits, ManifestLayout

_THUMBNAIL_SIZE = 32
_THREADS = min(8, os.cpu_count() or 1)


def manifest_layout(
    columns: Sequence[str], encoding: str, parse_sections: bool = True
) -> ManifestLayout:
    """From the options --column NAME=HEADING, --encoding and --parse-sections."""
    if bare := [own for own in columns if "=" not in own]:
        raise CxrgenError(
            f"--column takes NAME=HEADING, such as study_id=Accession, not {bare[0]}."
        )
    mapped = {name: heading or None for name, _, heading in (c.partition("=") for c in columns)}
    try:
        return ManifestLayout(columns=mapped, encoding=encoding, parse_sections=parse_sections)
    except ValidationError as error:
        faults = (fault["msg"].removeprefix("Value error, ") for fault in error.errors())
        raise CxrgenError(f"{'; '.join(faults)}.") from error


def check_manifest(
    path: Path, layout: ManifestLayout, *, for_training: bool = True, decode: bool = True
) -> bool:
    """Print its problems, and say whether it has neither errors nor bad input."""
    if for_training:
        parsed = parse_manifest(path, layout)
        rows, problems = parsed.rows, parsed.problems
        _check_content(parsed.collection, layout, problems)
    else:
        rows, problems = inspect_manifest(path, False, layout)
    films = existing_films(rows[rows["view"] != OTHER], problems)
    if decode:
        _decode(films, problems)
    errors, bad = problems.count(Severity.ERROR), problems.count(Severity.BAD_INPUT)
    verdict = f"Errors: {errors}, bad input: {bad}." if errors or bad else "It can be used."
    if described := problems.describe(limit=None):
        typer.echo(described)
    typer.echo(f"{path}: {rows['study_id'].nunique()} studies, {len(rows)} films. {verdict}")
    return not errors and not bad


def _check_content(
    collection: ParsedCollection, layout: ManifestLayout, problems: Problems
) -> None:
    """What would stop a run with the default settings once the table has been read."""
    studies = collection.studies
    limit = Limit(
        BadInputLimits().max_share_without_findings, "the source's max_share_without_findings"
    )
    try:
        limit.check(of_kinds(collection.set_aside, (NO_FINDINGS,)), len(studies), "reports")
        if len(studies) and not has_reports(studies):
            read_collection_labels(problems.path, studies, {}, layout.encoding, layout.columns)
    except CxrgenError as error:
        problems.add(Severity.ERROR, str(error))


def _decode(films: pd.DataFrame, problems: Problems) -> None:
    paths = films["path"].tolist()
    verdicts: dict[Path, FilmVerdict] = {}
    thumbnails = read_thumbnails(paths, _THUMBNAIL_SIZE, _THREADS, films_of_study(films), verdicts)
    for row, film, (_, reason) in zip(films.index, paths, thumbnails, strict=True):
        if reason:
            problems.add(Severity.BAD_INPUT, f"{film}: {reason}", [row])
    sound = films[[Path(path) in verdicts for path in paths]] if paths else films
    for _, study in sound.groupby("study_id"):
        given = dict(zip(map(Path, study["path"]), study["view"], strict=True))
        chosen = choose_films(given, {path: verdicts[path] for path in given})
        placement = place_films(*chosen, verdicts, given)
        if placement.misplaced and not any(study.get("split", ())):  # A given split stays whole.
            for path, refusal in placement.misplaced.items():
                problems.add(
                    Severity.BAD_INPUT, f"{path}: {MISPLACED_FILM}: {refusal}", study.index
                )
        else:
            for remark in placement.remarks():
                problems.add(Severity.NOTE, remark, study.index)
