"""The studies that the page's script shows, each with its films and every system's report."""

import base64
import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, field_validator

from cxrgen.errors import CxrgenError
from cxrgen.metrics.schemas import RETRIEVED
from cxrgen.results.marks import Marker
from cxrgen.results.settings import PageSettings
from cxrgen.text.sentences import split_sentences

# Each study's positive observations.
Findings = Mapping[str, list[str]]
_Share = Annotated[float, Field(ge=0, le=1)]


class _Evidence(BaseModel):
    """Where a model sees a finding: a grid over the whole frontal film, rows from the top."""

    probability: _Share
    map: list[list[_Share]]

    @field_validator("map")
    @classmethod
    def _check_square(cls, rows: list[list[float]]) -> list[list[float]]:
        if {len(row) for row in rows} != {len(rows)}:
            raise ValueError("it is not square")
        return rows


_EVIDENCE = TypeAdapter(dict[str, _Evidence])


@dataclass(frozen=True)
class SystemReports:
    reports: pd.DataFrame  # With `study_id`, `sentences`, `origins`, and any of REPORTS' others.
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
            unseen = written.get("not_assessed")
            reports.append(
                {
                    "system": name,
                    "sentences": sentences,
                    "findings": stated,
                    "sides": misplaced,
                    "evidence": _evidence(written.get("evidence"), name, study_id),
                    "not_assessed": [] if unseen is None else list(unseen),
                }
            )
        marks = marker.marks(reference, true[study_id], true[study_id])
        own_films = [] if films is None else list(films[study["image_row"]])
        studies.append(
            {
                "id": study_id,
                "films": [_jpeg(film, settings.film_size) for film in own_films],
                "fold": None if pd.isna(study.get("fold")) else int(study["fold"]),
                # The samples have it only if the cohort's systems may read it.
                "indication": "" if pd.isna(study.get("indication")) else study["indication"],
                "unlabelled": sorted(unlabelled),
                "reference": list(zip(reference, marks, strict=True)),
                "findings": true[study_id],
                "reports": reports,
            }
        )
    return studies


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _jpeg(film: NDArray[np.uint8], size: int) -> str:
    image, buffer = Image.fromarray(np.asarray(film)), io.BytesIO()
    image.thumbnail((size, size))
    image.save(buffer, "JPEG", quality=85)
    return data_url("image/jpeg", buffer.getvalue())


def _evidence(text: object, system: str, study_id: str) -> list[dict[str, Any]]:
    """The likeliest finding first. A map takes a byte for each cell, in base64."""
    if not isinstance(text, str) or not text:
        return []
    try:
        findings = _EVIDENCE.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise CxrgenError(
            f"The evidence of {system} for the study {study_id} cannot be drawn: "
            f"{' '.join(map(str, fault['loc'][:2])) or 'its text'}: {fault['msg']}."
        ) from error
    return [
        {
            "finding": name.replace("_", " "),
            "probability": round(own.probability, 3),
            "map": base64.b64encode(np.rint(np.multiply(own.map, 255)).astype("u1").data).decode(),
        }
        for name, own in sorted(findings.items(), key=lambda each: -each[1].probability)
    ]
