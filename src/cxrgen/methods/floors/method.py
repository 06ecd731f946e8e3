"""Floors: systems that hand out training reports as they are, and learn no language."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.model import (
    ByIndication,
    CrossValidatedConstant,
    Floor,
    FloorDescription,
    FloorKind,
)
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs
from cxrgen.methods.training_cohort import COHORT_FILE, CohortReference
from cxrgen.models.settings import FrozenBackboneSettings, ImageSize
from cxrgen.runtime.shards import present_array
from cxrgen.settings_base import Settings
from cxrgen.text.constant_report import choose_constant
from cxrgen.training.packed import PackedStudies

# Folders of formats 1 and 2 hold these tables. A later one reads them from its cohort.
_REPORTS_FILE = "reports.parquet"
FLOOR_REPORTS = Artifact("floor-reports", {"report": pa.string()})
INDICATIONS = Artifact("floor-indications", {"indication": pa.string()})


class FloorSettings(Settings):
    floor: FloorKind
    image_size: ImageSize
    backbone: FrozenBackboneSettings | None = None  # Of `nearest`. None compares thumbnails.
    report: str | None = None  # Of `constant`. None chooses a training report.
    cross_validated: bool = False  # `constant` has no training split to choose from.


class Floors(Method[FloorSettings]):
    Settings = FloorSettings
    is_floor = True

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        defaults = super().defaults(cohort, entry)
        for name, floor in (("backbone", "nearest"), ("report", "constant")):
            if entry.get(name) is not None and entry.get("floor") != floor:
                raise ValueError(f"only the floor '{floor}' reads {name}")
        if entry.get("floor") == "nearest":
            defaults["backbone"] = cohort["nearest_backbone"]
        if entry.get("floor") == "constant" and not cohort["split"]["train"]:
            defaults["cross_validated"] = True
        return defaults

    def needs(self, settings: FloorSettings) -> Needs:
        if settings.floor == "indication":
            return Needs(context=True)
        backbones = [(settings.backbone, 2)] if settings.backbone else []
        learns = settings.report is None and not settings.cross_validated
        return Needs(settings.image_size, backbones, learns=learns, runs=None if learns else 1)

    def fit(
        self, settings: FloorSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        described = settings.model_dump(exclude={"report", "cross_validated"})
        description = FloorDescription(**described, seed=inputs.seed)
        if settings.report is not None:
            return Floor(description, [settings.report])
        if settings.cross_validated:
            return CrossValidatedConstant()
        if settings.floor == "nearest":
            from cxrgen.methods.floors.nearest import Nearest  # Late, since it imports torch.

            return Nearest.fit(description, train, inputs.file("backbones"))
        if settings.floor != "random":
            reports = list(train.table["findings"])
            row = reports.index(choose_constant(reports, list(val.table["findings"])))
            description = description.model_copy(update={"constant_row": row})
        return _handing_out(description, train.table)

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        floor = FloorDescription(**description["floor"])
        if (folder / _REPORTS_FILE).is_file():
            reports = list(FLOOR_REPORTS.read(folder / _REPORTS_FILE)["report"])
            if floor.floor == "indication":
                indications = INDICATIONS.read(folder / "indications.parquet")["indication"]
                return ByIndication(floor, reports, list(indications))
            train = PackedStudies(pd.DataFrame({"findings": reports}), [])
        else:
            train = _from_cohort(floor, folder)
        if floor.floor == "nearest":
            from cxrgen.methods.floors.nearest import Nearest

            return Nearest.load(floor, train, folder)
        return _handing_out(floor, train.table)


def _handing_out(description: FloorDescription, train: pd.DataFrame) -> Floor:
    reports = list(train["findings"])
    if description.constant_row is None:
        return Floor(description, reports)
    constant = reports[description.constant_row]
    if description.floor == "indication":
        return ByIndication(description, [*reports, constant], list(train["indication"]))
    return Floor(description, [constant])


def _from_cohort(description: FloorDescription, folder: Path) -> PackedStudies:
    reference = CohortReference.read(folder)
    if reference is None:
        raise CxrgenError(f"{folder} is not a whole model folder: {COHORT_FILE} is missing.")
    samples = reference.find(folder)
    if samples is None:
        raise CxrgenError(
            f"{folder} is a floor, which hands out its cohort's reports and holds none itself. "
            f"{reference.absence}"
        )
    images = [samples.parent / file for file in reference.images if description.floor == "nearest"]
    if missing := [file for file in images if not present_array(file)]:
        raise CxrgenError(f"{folder} compares films with {missing[0]}, which is not there.")
    return PackedStudies.read(samples, "train", filter(None, map(present_array, images)))
