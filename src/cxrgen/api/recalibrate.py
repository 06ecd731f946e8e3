"""A copy of a `grounded` model whose probabilities suit another hospital."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from tqdm import tqdm

from cxrgen.api.arguments import FilePath, require_paths, validated, writing
from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.text_files import UTF8
from cxrgen.cohorts.schemas import LABELS_ONLY
from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import UnreadableRadiographError
from cxrgen.images.screening.verdict import RefusedFilmError
from cxrgen.images.study_films import read_views
from cxrgen.labels.observation_methods import label_source
from cxrgen.labels.observations import OBSERVATIONS, binarize
from cxrgen.labels.outside.collection_labels import lacks_report
from cxrgen.labels.settings import ObservationSettings
from cxrgen.methods.film_summary import SUMMARY_FILE
from cxrgen.methods.recalibration_file import RECALIBRATION_FILE, Recalibration
from cxrgen.methods.training_cohort import COHORT_FILE
from cxrgen.runtime.store.entries import CARD_FILE
from cxrgen.sources.manifest import parse_manifest
from cxrgen.sources.settings import ManifestLayout
from cxrgen.training.packed import PackedStudies, in_batches

if TYPE_CHECKING:
    from cxrgen.methods.grounded.model import Grounded, Seen


def recalibrate(
    model: FilePath,
    manifest: FilePath,
    *,
    output: FilePath,
    columns: Mapping[str, str | None] | None = None,
    encoding: str = UTF8,
) -> pd.DataFrame:
    """Write the copy to `output`, and give each observation's calibration before and after.

    The manifest has labels or reports. Its test split, if it has one, is not read. The table's
    `attrs["left_out"]` has the reason for each study whose films could not be used.
    """
    require_paths(model, manifest, output)
    folder, path, copy = Path(model), Path(manifest), Path(output)
    if copy.exists() and (not copy.is_dir() or any(copy.iterdir())):
        raise CxrgenError(f"{copy} is not an empty folder. Choose another --output.")
    if (folder / RECALIBRATION_FILE).exists():
        raise CxrgenError(f"{folder} is recalibrated already. Give the model that it came from.")
    layout = validated(ManifestLayout, columns=columns or {}, encoding=encoding)
    studies, films = _labelled_studies(path, layout)

    from cxrgen.methods.folder import load_model  # Late, so that bad input is refused at once.
    from cxrgen.methods.grounded import recalibration
    from cxrgen.methods.grounded.model import Grounded
    from cxrgen.methods.grounded.targets import Targets

    if not isinstance(grounded := load_model(folder), Grounded):
        raise CxrgenError(
            f"{folder} cannot be recalibrated. Only a `grounded` of format 2 or later can."
        )
    seen, left_out = _read_films(grounded, studies, films)
    used = studies[~studies["study_id"].isin(left_out)]
    table, patients = pd.DataFrame(), used["patient_id"]
    if len(used):
        targets = Targets.of(PackedStudies(used, []))
        table = recalibration.recalibrate(grounded, seen, targets, patients)
    if table.empty:
        raise CxrgenError(
            f"{path} has usable films and labels of {patients.nunique()} patients outside its test "
            f"split. It needs {recalibration.LEAST_PATIENTS} with both films, or as many with a "
            "frontal film alone. `cxrgen check` lists the films that cannot be used."
        )
    with writing(copy, "--output"), atomic_path(copy) as draft:
        _save(grounded, table, folder, draft)
        Recalibration.of(path, layout).write(draft)
    table.attrs["left_out"] = left_out
    return table


def as_text(table: pd.DataFrame) -> str:
    return table.to_string(index=False, float_format="{:.3f}".format)


def _labelled_studies(path: Path, layout: ManifestLayout) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The studies outside the test split, with labels as in a cohort's samples, and the films."""
    parsed = parse_manifest(path, layout)
    parsed.problems.stop_at_errors()
    studies = parsed.collection.studies
    labels, _ = label_source(studies, ObservationSettings(), path, {}, layout.model_dump())
    is_bare = lacks_report(studies)
    unknown = labels[list(OBSERVATIONS)].isna().to_numpy() & is_bare.to_numpy()[:, None]
    present = pd.DataFrame(binarize(labels), studies.index, OBSERVATIONS, float).mask(unknown)
    studies = studies.join(present).assign(split=is_bare.map({True: LABELS_ONLY, False: "train"}))
    tested = parsed.rows["patient_id"][parsed.rows["split"] == "test"]
    # An impression alone is not labelled, so its study would pass for one without findings.
    has_labels = ~unknown.all(axis=1) & (is_bare | (studies["findings"] != ""))
    return studies[has_labels & ~studies["patient_id"].isin(tested)], parsed.collection.films


def _read_films(
    model: "Grounded", studies: pd.DataFrame, films: pd.DataFrame
) -> tuple[list["Seen"], dict[str, str]]:
    """What the model makes of each study, and why it could not read the others."""
    from cxrgen.methods.predictor import studies_of

    views: dict[str, dict[Path, str]] = {study: {} for study in studies["study_id"]}
    for study, film, view in films[["study_id", "path", "given_view"]].to_numpy():
        views.get(study, {})[Path(film)] = view
    left_out = {study: "it has no film" for study in views if not views[study]}
    ids, seen = [study for study in views if views[study]], list["Seen"]()
    for places in tqdm(list(in_batches(len(ids))), "Reading films", unit="batch", disable=None):
        readable = []
        for study in (ids[place] for place in places):
            try:
                readable.append(read_views(views[study], size=model.image_size))
            except (RefusedFilmError, UnreadableRadiographError) as error:
                left_out[study] = f"{error.path}: {error.cause}"
        seen += [study.without_evidence() for study in model.see_all(studies_of(readable))]
    return seen, left_out


def _save(model: "Grounded", table: pd.DataFrame, original: Path, folder: Path) -> None:
    from cxrgen.methods.folder import save_model
    from cxrgen.methods.grounded.settings import CURVE
    from cxrgen.methods.overlap import SEEN_FILE

    model.curve = pd.DataFrame(columns=list(CURVE.columns))  # The old one no longer holds.
    model.card = (
        "# A recalibrated model of cxrgen\n\nIts probabilities and thresholds were moved to the "
        "rates of a labelled table, for these films and observations. The figures after that are "
        "cross-validated by patient. The card that follows is of the model before.\n\n"
        f"```\n{as_text(table)}\n```\n\n{(original / CARD_FILE).read_text('utf-8')}"
    )
    save_model(model, "grounded", folder)
    for name in (COHORT_FILE, SUMMARY_FILE, SEEN_FILE):
        if (original / name).is_file():
            shutil.copyfile(original / name, folder / name)
