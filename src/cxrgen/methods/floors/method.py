"""Floors: systems that hand out training reports as they are, and learn no language."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cxrgen.methods.floors.model import (
    FLOOR_REPORTS,
    REPORTS_FILE,
    Floor,
    FloorDescription,
    FloorKind,
)
from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs
from cxrgen.models.settings import FrozenBackboneSettings, ImageSize
from cxrgen.settings_base import Settings
from cxrgen.text.cider import Cider, similarity
from cxrgen.text.normal_report import NORMAL_REPORT
from cxrgen.text.tokens import r2gen_tokens
from cxrgen.training.packed import PackedStudies

# The commonest training reports. Trying all of MIMIC-CXR's would take hours.
CONSTANT_CANDIDATES = 500


class FloorSettings(Settings):
    floor: FloorKind
    image_size: ImageSize
    backbone: FrozenBackboneSettings | None = None  # Of `nearest`. None compares thumbnails.
    report: str | None = None  # Of `constant`. None chooses a training report.


class Floors(Method[FloorSettings]):
    Settings = FloorSettings
    is_floor = True

    def defaults(self, cohort: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        defaults = super().defaults(cohort, own)
        for name, floor in (("backbone", "nearest"), ("report", "constant")):
            if own.get(name) is not None and own.get("floor") != floor:
                raise ValueError(f"only the floor '{floor}' reads {name}")
        if own.get("floor") == "nearest":
            defaults["backbone"] = cohort["nearest_backbone"]
        if own.get("floor") == "constant" and not cohort["split"]["train"]:
            defaults["report"] = NORMAL_REPORT
        return defaults

    def needs(self, settings: FloorSettings) -> Needs:
        if settings.floor == "indication":
            return Needs(context=True)
        backbones = [(settings.backbone, 2)] if settings.backbone else []
        return Needs(settings.image_size, backbones, learns=settings.report is None)

    def fit(
        self, settings: FloorSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        description = FloorDescription(**settings.model_dump(exclude={"report"}), seed=inputs.seed)
        if settings.report is not None:
            return Floor(description, [settings.report])
        reports = list(train.table["findings"])
        if settings.floor == "nearest":
            from cxrgen.methods.floors.nearest import Nearest

            return Nearest.fit(description, train, inputs.file("backbones"))
        if settings.floor == "random":
            return Floor(description, reports)
        constant = choose_constant(reports, list(val.table["findings"]))
        if settings.floor == "indication":
            from cxrgen.methods.floors.indication import ByIndication

            return ByIndication(description, [*reports, constant], list(train.table["indication"]))
        return Floor(description, [constant])

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        own = FloorDescription(**description["floor"])
        reports = list(FLOOR_REPORTS.read(folder / REPORTS_FILE)["report"])
        if own.floor == "nearest":
            from cxrgen.methods.floors.nearest import Nearest

            return Nearest.load(own, reports, folder)
        if own.floor == "indication":
            from cxrgen.methods.floors.indication import ByIndication

            return ByIndication.load(own, reports, folder)
        return Floor(own, reports)


def choose_constant(candidates: Sequence[str], references: Sequence[str]) -> str:
    """By CIDEr, which also chooses each trained system's epoch."""
    corpus = [r2gen_tokens(text) for text in references]
    cider = Cider(corpus)
    weighed = [cider.weigh(tokens) for tokens in corpus]

    def total(candidate: str) -> float:
        ours = cider.weigh(r2gen_tokens(candidate))
        return sum(similarity(ours, reference) for reference in weighed)

    commonest = Counter(candidates).most_common(CONSTANT_CANDIDATES)
    return max((candidate for candidate, _ in commonest), key=total)
