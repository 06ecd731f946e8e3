"""A synthetic collection in IU X-Ray's file format, so that it goes through the real readers."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
from PIL import Image

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.parquet import Artifact
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, made_faint, sample_anatomy
from cxrgen.sources.phantom.findings import (
    DRAWN_OBSERVATIONS,
    PREVALENCE,
    RARE_PREVALENCE,
    DrawnFindings,
    PhantomReport,
    sample_findings,
    write_report,
)

# Faults of real collections, each in this share of the studies, for selection to deal with.
ONE_FILM, THIRD_FILM = "one film", "third film"
NO_FINDINGS, TWO_SENTENCES = "no findings section", "two sentences"
QUIRKS = (ONE_FILM, THIRD_FILM, NO_FINDINGS, TWO_SENTENCES)
QUIRK_SHARE = 0.015

# `sides` has the patient's side of each finding in `observations`, or "" for the heart.
TRUTH = Artifact(
    "phantom-truth",
    {
        "study_id": pa.string(),
        **dict.fromkeys(DRAWN_OBSERVATIONS, pa.bool_()),
        "observations": pa.list_(pa.string()),
        "sides": pa.list_(pa.string()),
        "frontal_images": pa.list_(pa.string()),
        "lateral_images": pa.list_(pa.string()),
        "quirk": pa.string(),
    },
)


def draw_collection(
    reports: Path,
    images: Path,
    truth: Path,
    *,
    studies: int,
    size: int,
    seed: int,
    hard: bool = False,
) -> None:
    """Write the two folders, and a TRUTH table of what was drawn."""
    with atomic_path(reports) as report_draft, atomic_path(images) as image_draft:
        xml_folder = report_draft / "ecgen-radiology"
        xml_folder.mkdir(parents=True)
        image_draft.mkdir()
        rows = [
            _draw_study(number, xml_folder, image_draft, size, seed, hard)
            for number in range(1, studies + 1)
        ]
    TRUTH.write(pd.DataFrame(rows, columns=list(TRUTH.columns)), truth)


def _draw_study(
    number: int, reports: Path, images: Path, size: int, seed: int, hard: bool
) -> dict[str, object]:
    # Each study has a generator and draws pixels last, so `studies` and `size` change no report.
    rng = np.random.default_rng([seed, number])
    study_id = f"CXR{number}"
    findings = sample_findings(rng, RARE_PREVALENCE if hard else PREVALENCE)
    report = write_report(findings, rng)
    slot = int(rng.random() / QUIRK_SHARE)
    quirk = QUIRKS[slot] if slot < len(QUIRKS) else ""
    views = {
        f"{study_id}_IM-{number % 10_000:04d}-{series}001": view
        for series, view in enumerate(_shuffled_views(quirk, rng), start=1)
    }
    kept = {NO_FINDINGS: 0, TWO_SENTENCES: 2}.get(quirk, len(report.sentences))
    xml = _to_xml(study_id, report, " ".join(report.sentences[:kept]), list(views))
    xml.write(reports / f"{number}.xml", encoding="utf-8", xml_declaration=True)
    anatomy = sample_anatomy(findings, rng)
    anatomy = made_faint(anatomy, findings, rng) if hard else anatomy
    for image_id, view in views.items():
        draw = draw_frontal if view == FRONTAL else draw_lateral
        film = Image.fromarray(draw(findings, anatomy, size, rng))
        film.save(images / f"{image_id}.png", compress_level=1)
    return {"study_id": study_id, "quirk": quirk, **_truth(findings, views)}


def _shuffled_views(quirk: str, rng: np.random.Generator) -> list[str]:
    views = {ONE_FILM: [FRONTAL], THIRD_FILM: [FRONTAL, LATERAL, LATERAL]}.get(
        quirk, [FRONTAL, LATERAL]
    )
    return [views[index] for index in rng.permutation(len(views))]


def _truth(findings: DrawnFindings, views: dict[str, str]) -> dict[str, object]:
    drawn = findings.observations
    return {
        **{name: name in drawn for name in DRAWN_OBSERVATIONS},
        "observations": drawn,
        "sides": [findings.sides.get(name) or "" for name in drawn],
        "frontal_images": [image_id for image_id, view in views.items() if view == FRONTAL],
        "lateral_images": [image_id for image_id, view in views.items() if view == LATERAL],
    }


def _to_xml(
    study_id: str, report: PhantomReport, findings_text: str, image_ids: list[str]
) -> ElementTree.ElementTree:
    add = ElementTree.SubElement
    root = ElementTree.Element("eCitation")
    add(root, "uId", id=study_id)
    add(root, "note").text = "Synthetic study drawn by cxrgen. It shows no real patient."
    abstract = add(add(add(root, "MedlineCitation"), "Article"), "Abstract")
    sections = {
        "COMPARISON": report.comparison,
        "INDICATION": report.indication,
        "FINDINGS": findings_text,
        "IMPRESSION": report.impression,
    }
    for label, text in sections.items():
        add(abstract, "AbstractText", Label=label).text = text
    mesh = add(root, "MeSH")
    for code in report.mesh_major:
        add(mesh, "major").text = code
    for image_id in image_ids:
        add(root, "parentImage", id=image_id)
    ElementTree.indent(root)
    return ElementTree.ElementTree(root)
