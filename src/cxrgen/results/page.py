"""index.html: one offline page with tables and test studies, and any figures and settings."""

import base64
import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from numpy.typing import NDArray
from PIL import Image

from cxrgen import bundle
from cxrgen.artifacts.atomic import atomic_path
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.schemas import RETRIEVED
from cxrgen.results.marks import Marker
from cxrgen.results.settings import PageSettings
from cxrgen.results.table import parts
from cxrgen.results.table_files import read_table
from cxrgen.text.sentences import split_sentences

# Each study's positive observations.
Findings = Mapping[str, list[str]]


@dataclass(frozen=True)
class SystemReports:
    reports: pd.DataFrame
    findings: Findings


def browsed_studies(
    test: pd.DataFrame,
    films: NDArray[np.uint8] | None,
    true: Findings,
    systems: Mapping[str, SystemReports],
    settings: PageSettings,
    blank: Collection[str] = (),
) -> list[dict[str, Any]]:
    """What the page's script shows. Past the limit, a random sample.

    `blank` are the observations for which no study has a true label. Where the labels were read
    from reports, these are absent. In a collection of labels alone, nobody looked for them.
    """
    unlabelled = set() if test["findings"].str.strip().any() else set(blank)
    shown = test.sample(min(len(test), settings.max_studies), random_state=0).sort_index()
    rows = {
        name: own.reports.set_index("study_id").to_dict("index") for name, own in systems.items()
    }
    marker, studies = Marker(), []
    for study in shown.to_dict("records"):
        study_id, reference = study["study_id"], split_sentences(study["findings"])
        reports = []
        for name, own in systems.items():
            written, stated = rows[name][study_id], own.findings[study_id]
            judged = set(stated) - unlabelled
            marks = marker.marks(written["sentences"], judged, true[study_id])
            marks, misplaced = marker.with_sides(study["findings"], written["sentences"], marks)
            retrieved = [origin == RETRIEVED for origin in written["origins"]]
            sentences = list(zip(written["sentences"], marks, retrieved, strict=True))
            reports.append(
                {"system": name, "sentences": sentences, "findings": stated, "sides": misplaced}
            )
        marks = marker.marks(reference, true[study_id], true[study_id])
        own_films = [] if films is None else list(films[study["image_row"]])
        studies.append(
            {
                "id": study_id,
                "films": [_jpeg(film, settings.film_size) for film in own_films],
                "fold": None if pd.isna(study.get("fold")) else int(study["fold"]),
                "unlabelled": sorted(unlabelled),
                "reference": list(zip(reference, marks, strict=True)),
                "findings": true[study_id],
                "reports": reports,
            }
        )
    return studies


def write_page(
    tables: Sequence[Path],
    figures: Sequence[Path],
    studies: Sequence[Mapping[str, Any]],
    settings: Mapping[str, Any],
    path: Path,
) -> None:
    """`tables` are JSON files, of which the first heads the page, and `figures` are PNG files.

    Without `settings`, the page is of reports that no workflow made.
    """
    environment = Environment(
        loader=FileSystemLoader(bundle.RESOURCES / "page"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    read = {file.stem: read_table(file) for file in tables}
    page = environment.get_template("index.html").render(
        heading=read[tables[0].stem][1],
        tables=read,
        parts=parts,
        figures={file.stem: _data_url("png", file.read_bytes()) for file in figures},
        studies=studies,
        observations=OBSERVATIONS,
        settings=settings and yaml.safe_dump(dict(settings), sort_keys=False, allow_unicode=True),
    )
    with atomic_path(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _jpeg(film: NDArray[np.uint8], size: int) -> str:
    image, buffer = Image.fromarray(np.asarray(film)), io.BytesIO()
    image.thumbnail((size, size))
    image.save(buffer, "JPEG", quality=85)
    return _data_url("jpeg", buffer.getvalue())


def _data_url(kind: str, image: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
