"""What a phantom study shows."""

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
