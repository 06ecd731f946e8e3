"""`cxrgen predict`: the report for one study's films, or a table for a manifest's studies."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import typer
from PIL import Image
from tqdm import tqdm

from cxrgen.artifacts.table_formats import TABLE_SUFFIXES, table_suffix
from cxrgen.cli.predict_evidence import check_evidence_folder, draw_evidence, file_name
from cxrgen.cli.predict_table import GrowingTable
from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import UnreadableRadiographError
from cxrgen.images.screening.verdict import RefusedFilmError
from cxrgen.images.study_films import StudyFilms, read_study, read_views
from cxrgen.images.views.view_names import OTHER, OTHER_VIEW
from cxrgen.sources.manifest import read_manifest
from cxrgen.sources.settings import ManifestLayout
from cxrgen.training.packed import in_batches

if TYPE_CHECKING:
    from cxrgen.methods.interface import Prediction
    from cxrgen.methods.predictor import Predictor

NOTICE = "cxrgen is a research tool. Its reports are not for diagnosis."
LEADING_COLUMNS = ["study_id", "report", "error", "warning", "frontal", "lateral", "not_assessed"]
LIKELY = 0.5


@dataclass
class _Listed:
    """A manifest's study."""

    indication: str
    views: dict[Path, str] = field(default_factory=dict)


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
    denials: Literal["seen", "benchmark"] | None = None,
    force: bool = False,
    layout: ManifestLayout | None = None,
    evidence: Path | None = None,
    indication: str = "",
) -> None:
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

    if evidence:
        check_evidence_folder(evidence)
    # Such a film is refused with a message of its own.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    named = {*files, *filter(None, (frontal, lateral))}
    if any(table_suffix(file) in TABLE_SUFFIXES for file in files):
        if len(named) > 1 or output is None or as_json or indication:
            raise CxrgenError(
                "Give a manifest with --output TABLE, and no films or --json or --indication."
            )
        predict_manifest(load, files[0], output, force, layout, evidence)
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
        films = read_study(*files, frontal=frontal, lateral=lateral, force=force)
        predictor = load()
        if size := predictor.image_size:
            films = replace(films, prepared=films.pixels(size))
        prediction = predictor.predict(films, indication)
        notes = predictor.warnings(films, indication)
        if evidence:
            draw_evidence(films, prediction.evidence, evidence)
        typer.echo(_as_json(prediction, films, notes) if as_json else _as_text(prediction, films))
        for warning in notes:
            typer.echo(f"Warning: {warning}", err=True)
    typer.echo(NOTICE, err=True)


def _as_json(prediction: "Prediction", films: StudyFilms, notes: list[str]) -> str:
    given = {name: getattr(prediction, name) for name in ("observations", "mesh")}
    found = {"report": prediction.report} | {name: given[name] for name in given if given[name]}
    if prediction.findings is not None:  # Stating none is an answer too.
        found["findings"] = prediction.findings
    found["not_assessed"] = prediction.not_assessed
    if prediction.evidence:
        found["evidence"] = {
            name: {"probability": own.probability, "hedged": own.hedged}
            for name, own in prediction.evidence.items()
        }
    return json.dumps({**found, **_paths(films), "warnings": notes}, indent=2)


def _as_text(prediction: "Prediction", films: StudyFilms) -> str:
    from cxrgen.labels.findings.lexicon import lexicon

    ranked = sorted(prediction.observations.items(), key=lambda item: -item[1])
    # A low probability of what the model cannot see is only its rarity, and must not reassure.
    unseen = (lexicon().findings.get(name) for name in prediction.not_assessed)
    marks = {finding.observation: " (not assessed)" for finding in unseen if finding}
    marks |= dict.fromkeys(prediction.findings or (), " (stated)")
    blocks = [
        prediction.report or "(The system wrote no sentence.)",
        f"Not assessed: {', '.join(prediction.not_assessed)}" if prediction.not_assessed else "",
        "\n".join(
            f"{'Hedged' if own.hedged else 'Stated'} at {own.probability:.2f}: {name}"
            for name, own in prediction.evidence.items()
        ),
        "\n".join(f"{chance:.2f}  {name}{marks.get(name, '')}" for name, chance in ranked),
        f"MeSH: {terms}" if (terms := _likely_terms(prediction)) else "",
        "\n".join(f"{view}: {path}" for view, path in _paths(films).items()),
    ]
    return "\n\n".join(filter(None, blocks))


def _paths(films: StudyFilms) -> dict[str, str]:
    return {"frontal": str(films.frontal), "lateral": str(films.lateral)}


def _likely_terms(prediction: "Prediction") -> str:
    return ";".join(sorted(term for term, chance in prediction.mesh.items() if chance >= LIKELY))


def predict_manifest(
    load: Callable[[], "Predictor"],
    manifest: Path,
    output: Path,
    force: bool,
    layout: ManifestLayout | None = None,
    evidence: Path | None = None,
) -> None:
    films = read_manifest(manifest, for_training=False, layout=layout)
    studies: dict[str, _Listed] = {}
    for study, path, view, indication in films[
        ["study_id", "path", "view", "indication"]
    ].to_numpy():
        views = studies.setdefault(study, _Listed(indication)).views
        if view != OTHER:
            views[Path(path)] = view
    table = GrowingTable(output, [str(manifest), *films["path"]])
    predictor = load()
    try:
        with table, tqdm(total=len(studies), desc="Predicting", unit="study", disable=None) as bar:
            listed = list(studies.items())
            for batch in in_batches(len(listed)):
                for row in _rows(
                    predictor, dict(listed[place] for place in batch), force, evidence
                ):
                    table.rows.append(row)
                    bar.update()
                table.save_if_due()
    except BaseException:
        if table.saved:
            typer.echo(
                f"Stopped. {table.whereabouts()} {table.saved} of {len(studies)} studies.", err=True
            )
        raise
    failed, warned = (sum(bool(row[name]) for row in table.rows) for name in ("error", "warning"))
    if failed == len(studies):
        raise CxrgenError(
            f"No study of {manifest} could be read: {table.rows[0]['error']}. Paths start at the "
            f"manifest's folder. {table.whereabouts()} each study's reason."
        )
    table.finish()
    typer.echo(
        f"Wrote {output}. Studies: {len(studies)}, with an error: {failed}, "
        f"with a warning: {warned}.",
        err=True,
    )


def _rows(
    predictor: "Predictor", studies: Mapping[str, _Listed], force: bool, evidence: Path | None
) -> Iterator[dict[str, object]]:
    readable, errors = {}, {}
    for study, own in studies.items():
        if not own.views:
            errors[study] = f"each film is {OTHER_VIEW}"
            continue
        try:
            readable[study] = read_views(own.views, force=force, size=predictor.image_size)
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
            prediction = next(predictions)
            if evidence:
                draw_evidence(films, prediction.evidence, evidence / file_name(study))
            notes = predictor.warnings(films, studies[study].indication)
            yield row | _cells(prediction, films, notes)
        else:
            yield row | {"error": errors[study]}


def _cells(prediction: "Prediction", films: StudyFilms, notes: list[str]) -> dict[str, object]:
    return {
        "report": prediction.report,
        "not_assessed": ";".join(prediction.not_assessed),
        "warning": " ".join(notes),
        **_paths(films),
        **prediction.observations,
        **({"mesh": _likely_terms(prediction)} if prediction.mesh else {}),
        **({} if prediction.findings is None else {"findings": ";".join(prediction.findings)}),
    }
