"""Every problem of a manifest and its films, at once."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.api.arguments import FilePath, require_paths, validated
from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import MISPLACED_FILM, NO_FINDINGS, Limit, of_kinds
from cxrgen.images.film_check import FilmScreener, place_films
from cxrgen.images.study_films import choose_films
from cxrgen.images.view_names import OTHER
from cxrgen.labels.outside.collection_labels import has_reports, read_collection_labels
from cxrgen.sources.collection import ParsedCollection
from cxrgen.sources.manifest import existing_films, inspect_manifest, parse_manifest
from cxrgen.sources.problems import Problems, Severity
from cxrgen.sources.settings import BadInputLimits, ManifestLayout

_THREADS = min(8, os.cpu_count() or 1)


def check(
    manifest: FilePath,
    *,
    columns: Mapping[str, str | None] | None = None,
    encoding: str = UTF8,
    parse_sections: bool = True,
    for_predict: bool = False,
    quick: bool = False,
) -> dict[str, Any]:
    """The manifest's `errors`, `bad_input` and `notes`, and the `text` that `cxrgen check` prints.

    It is `usable` if it has only notes. `columns` maps a column's usual name to its heading.
    """
    require_paths(manifest)
    path = Path(manifest)
    layout = validated(
        ManifestLayout, columns=columns or {}, encoding=encoding, parse_sections=parse_sections
    )
    if for_predict:
        rows, problems = inspect_manifest(path, False, layout)
    else:
        parsed = parse_manifest(path, layout)
        rows, problems = parsed.rows, parsed.problems
        _check_content(parsed.collection, layout, problems)
    films = existing_films(rows[rows["view"] != OTHER], problems)
    if not quick:
        _decode(films, problems)
    levels = Severity.ERROR, Severity.BAD_INPUT, Severity.NOTE
    errors, bad, notes = (problems.lines(level, limit=None) for level in levels)
    is_usable = not errors and not bad
    verdict = "It can be used." if is_usable else f"Errors: {len(errors)}, bad input: {len(bad)}."
    summary = f"{path}: {rows['study_id'].nunique()} studies, {len(rows)} films. {verdict}"
    text = "\n".join(filter(None, [problems.describe(limit=None), summary]))
    return {"usable": is_usable, "errors": errors, "bad_input": bad, "notes": notes, "text": text}


def _check_content(
    collection: ParsedCollection, layout: ManifestLayout, problems: Problems
) -> None:
    """Add what would stop a run with the default settings once the table has been read."""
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
    screener = FilmScreener(films, _THREADS)
    thumbnails, verdicts = screener.thumbnails(paths), screener.verdicts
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
