"""The report for one study's films, or a table of reports for a manifest's studies."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
from tqdm import tqdm

from cxrgen.api.arguments import FilePath, check_outputs, require_paths, validated, writing
from cxrgen.artifacts.atomic import copy_permissions
from cxrgen.artifacts.table_formats import (
    TABLE_SUFFIXES,
    check_writable,
    read_table,
    table_suffix,
    write_table,
)
from cxrgen.artifacts.text_files import UTF8
from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import UnreadableRadiographError
from cxrgen.images.screening.verdict import RefusedFilmError
from cxrgen.images.study_films import StudyFilms, read_study, read_views
from cxrgen.images.view_names import OTHER, OTHER_VIEW
from cxrgen.methods.interface import Prediction
from cxrgen.results.predictions import as_cells, as_record, draw_evidence, file_name
from cxrgen.sources.manifest import read_manifest
from cxrgen.sources.settings import ManifestLayout
from cxrgen.training.packed import in_batches

if TYPE_CHECKING:
    from cxrgen.methods.predictor import Predictor

LEADING_COLUMNS = ["study_id", "report", "error", "warning", "frontal", "lateral", "not_assessed"]
DECIMALS = 4
# The file is replaced whole, so that it never holds half a row. A long one is saved less often.
PAUSE_PER_SECOND_OF_SAVING = 30


@dataclass
class _ListedStudy:
    indication: str
    views: dict[Path, str] = field(default_factory=dict)


def predict(
    model: FilePath,
    *films: FilePath,
    frontal: FilePath | None = None,
    lateral: FilePath | None = None,
    indication: str = "",
    output: FilePath | None = None,
    evidence: FilePath | None = None,
    force: bool = False,
    trust_code: bool = False,
    strictness: float | None = None,
    denials: Literal["seen", "benchmark"] | None = None,
    columns: Mapping[str, str | None] | None = None,
    encoding: str = UTF8,
) -> dict[str, Any] | pd.DataFrame:
    """For a study's films, what `cxrgen predict --json` prints. For a manifest, its table.

    Only `output` and `evidence` write to disk. This is a research tool: not for diagnosis.
    """

    def load() -> "Predictor":
        from cxrgen.methods.predictor import Predictor  # Late, so bad input is refused at once.

        predictor = Predictor(model, trust_code=trust_code, strictness=strictness, denials=denials)
        if evidence and not predictor.gives_evidence:
            raise CxrgenError(
                f"{model} gives no evidence. A `grounded` does, unless the first release fitted it."
            )
        if indication and predictor.reads_indication is False:
            raise CxrgenError(f"{model} reads no indication. Leave out --indication.")
        return predictor

    require_paths(*films, frontal, lateral)
    layout = validated(ManifestLayout, columns=columns or {}, encoding=encoding)
    pictures = Path(evidence) if evidence else None
    # Pictures of an earlier run would pass for findings of this one.
    if pictures and pictures.exists() and (not pictures.is_dir() or any(pictures.iterdir())):
        raise CxrgenError(f"{evidence} is not an empty folder. Choose another --evidence.")
    named = {Path(film) for film in (*films, frontal, lateral) if film}
    if any(map(is_manifest, films)):
        if len(named) > 1 or indication:
            raise CxrgenError("Give a manifest alone, with no films or --indication.")
        table = Path(output) if output else None
        return predict_manifest(load, Path(films[0]), table, force, layout, pictures)
    if output:
        raise CxrgenError(
            f"--output is for a manifest ({', '.join(TABLE_SUFFIXES)}). For one study's "
            "films, redirect what the command prints."
        )
    if len(named) > 2:
        raise CxrgenError(
            f"{len(named)} films were given. Give one or two of a single study, or a manifest."
        )
    study = read_study(*films, frontal=frontal, lateral=lateral, force=force)
    predictor = load()
    if size := predictor.image_size:
        study = replace(study, prepared=study.pixels(size))
    prediction = predictor.predict(study, indication)
    return _record(prediction, study, predictor.warnings(study, indication), pictures)


def is_manifest(file: FilePath) -> bool:
    return table_suffix(Path(file)) in TABLE_SUFFIXES


def _record(
    prediction: Prediction, films: StudyFilms, warnings: list[str], evidence: Path | None
) -> dict[str, Any]:
    if evidence:
        with writing(evidence, "--evidence"):
            draw_evidence(films, prediction.evidence, evidence)
        if unmapped := [name for name, found in prediction.evidence.items() if found.map is None]:
            reason = "The model is not shown to place these better than a fixed point would"
            warnings = [*warnings, f"{reason}, so they have no map: {', '.join(unmapped)}."]
    return as_record(prediction, films, warnings)


def predict_manifest(
    load: Callable[[], "Predictor"],
    manifest: Path,
    output: Path | None,
    force: bool,
    layout: ManifestLayout | None = None,
    evidence: Path | None = None,
) -> pd.DataFrame:
    films = read_manifest(manifest, for_training=False, layout=layout)
    studies: dict[str, _ListedStudy] = {}
    columns = ["study_id", "path", "view", "indication"]
    for study, path, view, indication in films[columns].to_numpy():
        views = studies.setdefault(study, _ListedStudy(indication)).views
        if view != OTHER:
            views[Path(path)] = view
    if output:
        check_writable(output)
        check_outputs([(output, "--output")], [manifest, *films["path"]])
    table, predictor, listed = GrowingTable(output), load(), list(studies.items())
    try:
        with table, tqdm(total=len(listed), desc="Predicting", unit="study", disable=None) as bar:
            for places in in_batches(len(listed)):
                batch = dict(listed[place] for place in places)
                for row in _rows(predictor, batch, force, evidence):
                    table.rows.append(row)
                    bar.update()
                table.save_if_due()
    except BaseException as stop:
        if table.saved:
            stop.add_note(f"Stopped. {table.whereabouts()} {table.saved} of {len(listed)} studies.")
        raise
    if all(row["error"] for row in table.rows):
        reasons = f" {table.whereabouts()} each study's reason." if output else ""
        raise CxrgenError(
            f"No study of {manifest} could be read: {table.rows[0]['error']}. Paths start at the "
            f"manifest's folder.{reasons}"
        )
    table.finish()
    return table.frame()


def _rows(
    predictor: "Predictor", studies: Mapping[str, _ListedStudy], force: bool, evidence: Path | None
) -> Iterator[dict[str, object]]:
    readable, errors = {}, {}
    for study, listed in studies.items():
        if not listed.views:
            errors[study] = f"each film is {OTHER_VIEW}"
            continue
        try:
            readable[study] = read_views(listed.views, force=force, size=predictor.image_size)
        except RefusedFilmError as error:
            errors[study] = f"{error.path} is refused: {error.cause} (--force overrides)"
        except UnreadableRadiographError as error:
            errors[study] = f"{error.path}: {error.cause}"
    indications = [studies[study].indication for study in readable]
    predictions = (
        predictor.predict_all(list(readable.values()), indications) if readable else iter(())
    )
    for study in studies:
        row: dict[str, object] = {**dict.fromkeys(LEADING_COLUMNS, ""), "study_id": study}
        if films := readable.get(study):
            warnings = predictor.warnings(films, studies[study].indication)
            pictures = evidence and evidence / file_name(study)
            yield row | as_cells(_record(next(predictions), films, warnings, pictures))
        else:
            yield row | {"error": errors[study]}


class GrowingTable:
    """Rows that are saved as they come, and on leaving the `with` block for whatever cause.

    A table that was at `output` stays until `finish`. Until then, the rows go to a file beside it.
    Without an output, nothing is saved.
    """

    def __init__(self, output: Path | None) -> None:
        self._output, self._due = output, 0.0
        self.rows: list[dict[str, object]] = []
        self.saved = 0
        self.path: Path | None = None  # Where the saved rows are.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if len(self.rows) > self.saved:
            self._save()

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows).round(DECIMALS)

    def save_if_due(self) -> None:
        if (start := time.monotonic()) >= self._due:
            self._save()
            self._due = start + PAUSE_PER_SECOND_OF_SAVING * (time.monotonic() - start)

    def finish(self) -> None:
        """Put the saved rows in the old table's place, unless failures would cost it reports."""
        if self._output and self.path and self.path != self._output:
            if loss := self._loss(self._output):
                raise CxrgenError(
                    f"{loss}. {self.whereabouts()} this run's rows. Mend the cause and run "
                    "again, or move that file over the old one."
                )
            with writing(self._output, "--output"):
                self.path.replace(self._output.resolve())
            self.path = self._output

    def _loss(self, output: Path) -> str:
        """Which reports of the old table would be lost to this run's failures, if any."""
        failed = {str(row["study_id"]): row["error"] for row in self.rows if row["error"]}
        if not failed:
            return ""
        try:
            old = read_table(output, ["report"], optional=["study_id"])
        except CxrgenError:  # It is no table of reports.
            return ""
        listed = set(old.get("study_id", ()))
        old = old[old["report"].str.strip() != ""]
        reported = set(old.get("study_id", ()))
        if lost := [study for study in failed if study in reported]:
            return (
                f"Studies that failed and have a report in {output}: {len(lost)}, such as "
                f"{lost[0]} ({failed[lost[0]]})"
            )
        written = len(self.rows) - len(failed)
        # If the old table does not list a study that failed, only the counts can be compared.
        if len(old) > written and not listed.issuperset(failed):
            return (
                f"Studies that failed: {len(failed)}, which leaves fewer reports ({written}) than "
                f"{output} has ({len(old)})"
            )
        return ""

    def whereabouts(self) -> str:
        """The start of a sentence that says what the saved table has."""
        kept = "" if self.path == self._output else f"{self._output} is as it was, and "
        return f"{kept}{self.path} has"

    def _save(self) -> None:
        if not (output := self._output):
            return
        with writing(output, "--output"):
            self.path = self.path or (_new_file_beside(output) if output.exists() else output)
            write_table(self.frame(), self.path)
        self.saved = len(self.rows)


def _new_file_beside(output: Path) -> Path:
    """Such as reports.partial1.csv. The rows of an earlier run that stopped keep their file."""
    suffix = "".join(output.suffixes[-2:]) if output.suffix.lower() == ".gz" else output.suffix
    number = 0
    while True:
        number += 1
        name = f"{output.name.removesuffix(suffix)}.partial{number}{suffix}"
        with suppress(FileExistsError):
            (path := output.resolve().with_name(name)).touch(0o600, exist_ok=False)
            copy_permissions(output, path)
            return path
