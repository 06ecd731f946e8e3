"""A prediction as JSON, as text and as a table's row, and its evidence drawn over the film."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from PIL import Image

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.images.radiographs import trimmed_radiograph
from cxrgen.images.study_films import StudyFilms
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.methods.interface import Evidence, Prediction

LIKELY = 0.5
LONGEST_SIDE = 768
_COLOUR = (255, 140, 0)
_MOST_OPAQUE = 0.55  # The film must show through.


def as_record(prediction: Prediction, films: StudyFilms, warnings: list[str]) -> dict[str, Any]:
    """What `cxrgen predict --json` prints. It has no key for what the model does not predict."""
    given = {"observations": prediction.observations, "mesh": prediction.mesh}
    record: dict[str, Any] = {"report": prediction.report}
    record |= {name: probabilities for name, probabilities in given.items() if probabilities}
    if prediction.findings is not None:  # Stating none is an answer too.
        record["findings"] = prediction.findings
    record["not_assessed"] = prediction.not_assessed
    if prediction.evidence:
        record["evidence"] = {
            name: {"probability": evidence.probability, "hedged": evidence.hedged}
            for name, evidence in prediction.evidence.items()
        }
    paths = {"frontal": str(films.frontal), "lateral": str(films.lateral)}
    return record | paths | {"warnings": warnings}


def as_text(record: Mapping[str, Any]) -> str:
    ranked = sorted(record.get("observations", {}).items(), key=lambda item: -item[1])
    # A low probability of what the model cannot see is only its rarity, and must not reassure.
    unseen = (lexicon().findings.get(name) for name in record["not_assessed"])
    marks = {finding.observation: " (not assessed)" for finding in unseen if finding}
    marks |= dict.fromkeys(record.get("findings", ()), " (stated)")
    blocks = [
        record["report"] or "(The system wrote no sentence.)",
        f"Not assessed: {', '.join(record['not_assessed'])}" if record["not_assessed"] else "",
        "\n".join(
            f"{'Hedged' if found['hedged'] else 'Stated'} at {found['probability']:.2f}: {name}"
            for name, found in record.get("evidence", {}).items()
        ),
        "\n".join(
            f"{probability:.2f}  {name}{marks.get(name, '')}" for name, probability in ranked
        ),
        f"MeSH: {terms}" if (terms := _likely_terms(record)) else "",
        f"frontal: {record['frontal']}\nlateral: {record['lateral']}",
    ]
    return "\n\n".join(filter(None, blocks))


def as_cells(record: Mapping[str, Any]) -> dict[str, object]:
    return {
        **{name: record[name] for name in ("report", "frontal", "lateral")},
        "not_assessed": ";".join(record["not_assessed"]),
        "warning": " ".join(record["warnings"]),
        **record.get("observations", {}),
        **({"mesh": _likely_terms(record)} if "mesh" in record else {}),
        **({"findings": ";".join(record["findings"])} if "findings" in record else {}),
    }


def _likely_terms(record: Mapping[str, Any]) -> str:
    terms = record.get("mesh", {})
    return ";".join(sorted(term for term, probability in terms.items() if probability >= LIKELY))


def file_name(text: str) -> str:
    """A study's id or a finding's name, quoted so that it cannot lead out of its folder."""
    return quote(text, safe=" ").replace(".", "%2E")


def draw_evidence(films: StudyFilms, evidence: Mapping[str, Evidence], folder: Path) -> None:
    maps = {name: found.map for name, found in evidence.items() if found.map is not None}
    if not maps:
        return
    film = trimmed_radiograph(films.frontal, LONGEST_SIDE, films.corrections[0]).grey
    film.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    tint, film = Image.new("RGB", film.size, _COLOUR), film.convert("RGB")
    for name, heat in maps.items():
        cells = Image.fromarray(np.rint(255 * _MOST_OPAQUE * heat).astype(np.uint8))
        drawn = Image.composite(tint, film, cells.resize(film.size, Image.Resampling.BILINEAR))
        with atomic_path(folder / f"{file_name(name)}.png") as draft:
            drawn.save(draft, "PNG")
