"""index.html: one offline page with a cohort's tables, figures, settings and test studies."""

import base64
import io
from collections.abc import Mapping, Sequence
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
    films: NDArray[np.uint8],
    true: Findings,
    systems: Mapping[str, SystemReports],
    settings: PageSettings,
) -> list[dict[str, Any]]:
    """What the page's script shows. Past the limit, a random sample."""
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
            marks = marker.marks(written["sentences"], stated, true[study_id])
            retrieved = [origin == RETRIEVED for origin in written["origins"]]
            sentences = list(zip(written["sentences"], marks, retrieved, strict=True))
            reports.append({"system": name, "sentences": sentences, "findings": stated})
        marks = marker.marks(reference, true[study_id], true[study_id])
        studies.append(
            {
                "id": study_id,
                "films": [_jpeg(film, settings.film_size) for film in films[study["image_row"]]],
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
    """`tables` are JSON files, of which the first heads the page, and `figures` are PNG files."""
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
        settings=yaml.safe_dump(dict(settings), sort_keys=False, allow_unicode=True),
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
