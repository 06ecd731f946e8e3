"""The studies that the page's script shows, each with its films and every system's report."""

import io
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, field_validator

from cxrgen.errors import CxrgenError
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.finding_errors import outcomes
from cxrgen.metrics.schemas import RETRIEVED
from cxrgen.results.marks import mark_sentences, mark_sides
from cxrgen.results.settings import PageSettings
from cxrgen.runtime.shards import StudyArray
from cxrgen.text.sentences import split_sentences

# Each study's positive observations.
Findings = Mapping[str, list[str]]
_Share = Annotated[float, Field(ge=0, le=1)]


class _StoredEvidence(BaseModel):
    """Where a model sees a finding: a grid over the whole frontal film, rows from the top."""

    probability: _Share
    map: list[list[_Share]] | None

    @field_validator("map")
    @classmethod
    def _check_square(cls, rows: list[list[float]] | None) -> list[list[float]] | None:
        if rows is not None and {len(row) for row in rows} != {len(rows)}:
            raise ValueError("it is not square")
        return rows


_EVIDENCE = TypeAdapter(dict[str, _StoredEvidence])


@dataclass(frozen=True)
class SystemReports:
    reports: pd.DataFrame  # With `study_id`, `sentences`, `origins`, and any of REPORTS' others.
    findings: Findings


def browsed_studies(
    test: pd.DataFrame,
    films: StudyArray | None,
    true: Findings,
    systems: Mapping[str, SystemReports],
    settings: PageSettings,
    true_labels: pd.DataFrame | None = None,
) -> list[dict[str, Any]]:
    """The data of the page's script. With more studies than the limit, it is a random sample.

    An observation that is blank for all studies in `true_labels` is absent, if the labels were read
    from reports. In a collection of labels alone, nobody looked for it, so it is not judged.
    """
    unlabelled = set()
    if true_labels is not None and not test["findings"].str.strip().any():
        unlabelled = {name for name in OBSERVATIONS if true_labels[name].isna().all()}
    shown = test.sample(min(len(test), settings.max_studies), random_state=0).sort_index()
    rows = {name: systems[name].reports.set_index("study_id").to_dict("index") for name in systems}
    studies = []
    for study in shown.to_dict("records"):
        study_id, reference = study["study_id"], split_sentences(study["findings"])
        reports, true_reading = [], read_findings(study["findings"])
        for name, system in systems.items():
            written, stated = rows[name][study_id], system.findings[study_id]
            judged = set(stated) - unlabelled
            marks = mark_sentences(written["sentences"], judged, true[study_id])
            marks, misplaced = mark_sides(study["findings"], written["sentences"], marks)
            retrieved = [origin == RETRIEVED for origin in written["origins"]]
            sentences = list(zip(written["sentences"], marks, retrieved, strict=True))
            unseen = written.get("not_assessed")
            reports.append(
                {
                    "system": name,
                    "sentences": sentences,
                    "findings": stated,
                    "sides": misplaced,
                    "errors": outcomes(true_reading, read_findings(_text(written))),
                    "evidence": _evidence(written.get("evidence"), name, study_id),
                    "not_assessed": [] if unseen is None else list(unseen),
                }
            )
        marks = mark_sentences(reference, true[study_id], true[study_id])
        study_films = [] if films is None else list(films[study["image_row"]])
        studies.append(
            {
                "id": study_id,
                "films": [_jpeg(film, settings.film_size) for film in study_films],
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


def _text(written: Mapping[Any, Any]) -> str:
    return str(written.get("generated", " ".join(written["sentences"])))


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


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
            "probability": round(seen.probability, 3),
            "map": b64encode(np.rint(np.multiply(seen.map, 255)).astype("u1").data).decode(),
        }
        for name, seen in sorted(findings.items(), key=lambda item: -item[1].probability)
        if seen.map is not None
    ]
