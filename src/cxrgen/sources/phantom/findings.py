"""What a phantom study shows, and the report that describes it, one statement a sentence."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

CARDIOMEGALY = "Cardiomegaly"
EFFUSION = "Pleural Effusion"
OPACITY = "Lung Opacity"
NODULE = "Lung Lesion"
TUBE = "Support Devices"
PNEUMOTHORAX = "Pneumothorax"
DRAWN_OBSERVATIONS = (CARDIOMEGALY, EFFUSION, OPACITY, NODULE, TUBE, PNEUMOTHORAX)

# Independent findings at this rate leave a third of the studies normal.
PREVALENCE = 0.165
RARE_PREVALENCE = 0.07

Side = Literal["right", "left"]
SIDES: tuple[Side, Side] = ("right", "left")

PRESENT = {
    CARDIOMEGALY: (
        "The heart is enlarged.",
        "There is moderate cardiomegaly.",
        "Marked cardiomegaly is present.",
    ),
    OPACITY: (
        "There is a patchy opacity in the {side} lung.",
        "A hazy opacity is seen in the {side} lung.",
        "The {side} lung shows a broad opacity.",
    ),
    NODULE: (
        "There is a round nodule in the {side} lung.",
        "A dense nodule is seen in the {side} lung.",
        "The {side} lung contains a single nodule.",
    ),
    EFFUSION: (
        "There is a {side} pleural effusion.",
        "A pleural effusion fills the {side} base.",
        "A moderate {side} pleural effusion is present.",
    ),
    PNEUMOTHORAX: (
        "There is a large {side} pneumothorax.",
        "A pneumothorax is seen at the {side} apex.",
        "A {side} apical pneumothorax is present.",
    ),
    TUBE: (
        "A {side} chest tube is in place.",
        "There is a chest tube on the {side}.",
        "A tube runs along the {side} chest wall.",
    ),
}
NORMAL_HEART = (
    "The heart size is normal.",
    "The heart is not enlarged.",
    "There is no cardiomegaly.",
)
CLEAR_LUNGS = ("Both lungs are clear.", "The lungs appear clear.", "There is no lung opacity.")
ABSENT = {
    EFFUSION: (
        "There is no pleural effusion.",
        "No pleural effusion is seen.",
        "No pleural effusion is present.",
    ),
    PNEUMOTHORAX: (
        "There is no pneumothorax.",
        "No pneumothorax is seen.",
        "No pneumothorax is present.",
    ),
}
NORMAL_BONES = ("The bones are intact.", "The ribs appear normal.", "No fracture is seen.")
BONES_MENTIONED = 0.3

# Reporters have a habit and stray from it, so that a model has a most likely wording to learn.
PHRASING_SHARES = (0.5, 0.3, 0.2)

SUMMARY = {
    CARDIOMEGALY: "Cardiomegaly.",
    OPACITY: "{side} lung opacity.",
    NODULE: "{side} lung nodule.",
    EFFUSION: "{side} pleural effusion.",
    PNEUMOTHORAX: "{side} pneumothorax.",
    TUBE: "{side} chest tube in place.",
}
NORMAL_SUMMARY = ("Normal chest.", "Normal study.", "The examination is normal.")
MESH_CODES = {
    CARDIOMEGALY: "Cardiomegaly",
    OPACITY: "Opacity/lung/{side}",
    NODULE: "Nodule/lung/{side}",
    EFFUSION: "Pleural Effusion/{side}",
    PNEUMOTHORAX: "Pneumothorax/{side}",
    TUBE: "Tube, Inserted/{side}",
}
INDICATIONS = ("Cough.", "Short of breath.", "Check before an operation.")
COMPARISONS = ("None.", "No earlier film.", "")


@dataclass(frozen=True)
class DrawnFindings:
    """The patient's side of each finding that is present."""

    large_heart: bool = False
    effusion: Side | None = None
    opacity: Side | None = None
    nodule: Side | None = None
    tube: Side | None = None
    pneumothorax: Side | None = None

    @property
    def sides(self) -> dict[str, Side | None]:
        return {
            EFFUSION: self.effusion,
            OPACITY: self.opacity,
            NODULE: self.nodule,
            TUBE: self.tube,
            PNEUMOTHORAX: self.pneumothorax,
        }

    @property
    def observations(self) -> list[str]:
        heart = [CARDIOMEGALY] if self.large_heart else []
        return heart + [name for name, side in self.sides.items() if side]


def sample_findings(rng: np.random.Generator, prevalence: float = PREVALENCE) -> DrawnFindings:
    def side() -> Side | None:
        return SIDES[rng.integers(2)] if rng.random() < prevalence else None

    return DrawnFindings(
        large_heart=rng.random() < prevalence,
        effusion=side(),
        opacity=side(),
        nodule=side(),
        tube=side(),
        pneumothorax=side(),
    )


@dataclass(frozen=True)
class PhantomReport:
    sentences: list[str]
    impression: str
    indication: str
    comparison: str
    mesh_major: list[str]


def write_report(findings: DrawnFindings, rng: np.random.Generator) -> PhantomReport:
    def pick(phrasings: tuple[str, str, str]) -> str:
        return phrasings[rng.choice(len(phrasings), p=PHRASING_SHARES)]

    def with_side(name: str, text: str) -> str:
        return text.format(side=findings.sides.get(name))

    drawn = findings.observations
    stated = {name: with_side(name, pick(PRESENT[name])) for name in drawn}
    sentences = [stated.get(CARDIOMEGALY) or pick(NORMAL_HEART)]
    lungs = [stated[name] for name in (OPACITY, NODULE) if name in stated]
    sentences += lungs or [pick(CLEAR_LUNGS)]
    sentences += [stated.get(name) or pick(ABSENT[name]) for name in (EFFUSION, PNEUMOTHORAX)]
    if TUBE in stated:
        sentences.append(stated[TUBE])
    if rng.random() < BONES_MENTIONED:
        sentences.append(pick(NORMAL_BONES))
    summary = " ".join(with_side(name, SUMMARY[name]).capitalize() for name in drawn)
    return PhantomReport(
        sentences=sentences,
        impression=summary or pick(NORMAL_SUMMARY),
        indication=pick(INDICATIONS),
        comparison=pick(COMPARISONS),
        mesh_major=[with_side(name, MESH_CODES[name]) for name in drawn] or ["normal"],
    )
