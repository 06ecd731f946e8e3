"""`cxrgen predict`: the report for one study's films, or a table for a manifest's studies."""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import typer
from PIL import Image
from tqdm import tqdm

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.spreadsheet import write_csv
from cxrgen.artifacts.table_formats import TABLE_SUFFIXES, table_suffix
from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import UnreadableRadiographError
from cxrgen.images.study_films import StudyFilms, read_study, read_views
from cxrgen.images.views.view_names import OTHER, OTHER_VIEW
from cxrgen.sources.manifest import read_manifest
from cxrgen.sources.settings import ManifestLayout
from cxrgen.training.packed import in_batches

if TYPE_CHECKING:
    from cxrgen.methods.interface import Prediction
    from cxrgen.methods.predictor import Predictor

NOTICE = "cxrgen is a research tool. Its reports are not for diagnosis."
LEADING_COLUMNS = ["study_id", "report", "error", "warning", "frontal", "lateral"]
LIKELY, DECIMALS = 0.5, 4


def run_prediction(
    model: Path,
    files: Sequence[Path],
    *,
    frontal: Path | None,
    lateral: Path | None,
    output: Path | None,
    as_json: bool,
    trust_code: bool,
    strictness: float | None = None,
    layout: ManifestLayout | None = None,
) -> None:
    def load() -> "Predictor":
        from cxrgen.methods.predictor import Predictor  # Late, so bad input is refused at once.

        return Predictor(model, trust_code=trust_code, strictness=strictness)

    # Such a film is refused with a message of its own.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    named = {*files, *filter(None, (frontal, lateral))}
    if any(table_suffix(file) in TABLE_SUFFIXES for file in files):
        if len(named) > 1 or output is None or as_json:
            raise CxrgenError("Give a manifest with --output OUT.csv, and no films or --json.")
        _predict_manifest(load, files[0], output, layout)
    elif output:
        raise CxrgenError(
            f"--output is for a manifest ({', '.join(TABLE_SUFFIXES)}). For one study's "
            "films, redirect what the command prints."
        )
    elif len(named) > 2:
        raise CxrgenError(
            f"{len(named)} films were given. Give one or two of a single study, or a manifest."
        )
    else:
        films = read_study(*files, frontal=frontal, lateral=lateral)
        prediction = load().predict(films)
        typer.echo(_as_json(prediction, films) if as_json else _as_text(prediction, films))
        for warning in films.warnings:
            typer.echo(f"Warning: {warning}", err=True)
    typer.echo(NOTICE, err=True)


def _as_json(prediction: "Prediction", films: StudyFilms) -> str:
    given = {name: getattr(prediction, name) for name in ("observations", "mesh")}
    found = {"report": prediction.report} | {name: given[name] for name in given if given[name]}
    if prediction.findings is not None:  # Stating none is an answer too.
        found["findings"] = prediction.findings
    return json.dumps({**found, **_paths(films), "warnings": films.warnings}, indent=2)


def _as_text(prediction: "Prediction", films: StudyFilms) -> str:
    ranked = sorted(prediction.observations.items(), key=lambda item: -item[1])
    stated = prediction.findings or {}
    blocks = [
        prediction.report or "(The system wrote no sentence.)",
        "\n".join(
            f"{chance:.2f}  {name}{' (stated)' if name in stated else ''}"
            for name, chance in ranked
        ),
        f"MeSH: {terms}" if (terms := _likely_terms(prediction)) else "",
        "\n".join(f"{view}: {path}" for view, path in _paths(films).items()),
    ]
    return "\n\n".join(filter(None, blocks))


def _paths(films: StudyFilms) -> dict[str, str]:
    return {"frontal": str(films.frontal), "lateral": str(films.lateral)}


def _likely_terms(prediction: "Prediction") -> str:
    return ";".join(sorted(term for term, chance in prediction.mesh.items() if chance >= LIKELY))


def _predict_manifest(
    load: Callable[[], "Predictor"], manifest: Path, output: Path, layout: ManifestLayout | None
) -> None:
    films = read_manifest(manifest, for_training=False, layout=layout)
    studies = [study for _, study in films.groupby("study_id", sort=False)]
    try:
        _check_output(output, [str(manifest), *films["path"]])
        # Opened first, so that an output that cannot be written costs no wait.
        with atomic_path(output.resolve()) as draft:
            predictor, rows = load(), []
            with tqdm(
                total=len(studies), desc="Predicting", unit="study", disable=None
            ) as progress:
                for batch in in_batches(len(studies)):
                    rows += _rows(predictor, [studies[row] for row in batch])
                    progress.update(len(batch))
            table = pd.DataFrame(rows)
            write_csv(table.round(DECIMALS), draft)
    except OSError as error:
        raise CxrgenError(
            f"{output} cannot be written: {error.strerror}. Choose another --output."
        ) from error
    failed, warned = ((table[name] != "").sum() for name in ("error", "warning"))
    if failed == len(table):
        raise CxrgenError(
            f"No study of {manifest} could be read: {table['error'][0]}. Paths start at the "
            f"manifest's folder. {output} has each study's reason."
        )
    typer.echo(
        f"Wrote {output}. Studies: {len(table)}, with an error: {failed}, "
        f"with a warning: {warned}.",
        err=True,
    )


def _check_output(output: Path, inputs: Sequence[str]) -> None:
    if output.exists() and not output.is_file():
        raise CxrgenError(f"{output} is not a regular file. Give --output the name of a CSV file.")
    if output.exists() and os.path.realpath(output) in map(os.path.realpath, inputs):
        raise CxrgenError(f"{output} is an input, which would be lost. Choose another --output.")


def _rows(predictor: "Predictor", studies: Sequence[pd.DataFrame]) -> list[dict[str, object]]:
    rows, readable = [], {}
    for place, study in enumerate(studies):
        row: dict[str, object] = dict.fromkeys(LEADING_COLUMNS, "")
        rows.append(row | {"study_id": study["study_id"].iloc[0]})
        study = study[study["view"] != OTHER]
        if study.empty:
            rows[place]["error"] = f"each film is {OTHER_VIEW}"
            continue
        try:
            views = zip(map(Path, study["path"]), study["view"], strict=True)
            readable[place] = read_views(dict(views))
        except UnreadableRadiographError as error:
            rows[place]["error"] = f"{error.path}: {error.cause}"
    indications = [studies[place]["indication"].iloc[0] for place in readable]
    predictions = predictor.predict_all(list(readable.values()), indications)
    for (place, films), prediction in zip(readable.items(), predictions, strict=True):
        rows[place] |= _cells(prediction, films)
    return rows


def _cells(prediction: "Prediction", films: StudyFilms) -> dict[str, object]:
    return {
        "report": prediction.report,
        "warning": " ".join(films.warnings),
        **_paths(films),
        **prediction.observations,
        **({"mesh": _likely_terms(prediction)} if prediction.mesh else {}),
        **({} if prediction.findings is None else {"findings": ";".join(prediction.findings)}),
    }
