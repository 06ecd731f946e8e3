"""Hou et al.'s two stages, repaired, as methods. See docs/arl.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs, S
from cxrgen.methods.plus.settings import ReinforcedPlusSettings, SupervisedPlusSettings
from cxrgen.methods.probes.settings import ProbeSettings
from cxrgen.training.packed import PackedStudies

RULES = ("labeler", "contradictions.yaml")


class PlusNeeds(Needs):
    """Marks a system that can be the base of `reinforced-plus`."""


class PlusMethod(Method[S]):
    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        from cxrgen.methods.plus.model import PlusModel

        return PlusModel.load(folder, description)


class SupervisedPlus(PlusMethod[SupervisedPlusSettings]):
    Settings = SupervisedPlusSettings

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        probes = {name: cohort["grounded"][name] for name in ProbeSettings.model_fields}
        return {"image_size": cohort["image_size"], "probes": probes}

    def needs(self, settings: SupervisedPlusSettings) -> Needs:
        return PlusNeeds(settings.image_size, settings.probes.readers, resources=RULES)

    def fit(
        self,
        settings: SupervisedPlusSettings,
        train: PackedStudies,
        val: PackedStudies,
        inputs: Inputs,
    ) -> Model:
        from cxrgen.methods.plus.cross_entropy import train_supervised

        return train_supervised(settings, train, val, inputs)


class ReinforcedPlus(PlusMethod[ReinforcedPlusSettings]):
    Settings = ReinforcedPlusSettings
    figures = ("rewards",)

    def needs(self, settings: ReinforcedPlusSettings) -> Needs:
        return PlusNeeds(base=settings.base, parts=[settings.reward_part], resources=RULES)

    def accepts_base(self, chain: Sequence[Needs]) -> bool:
        return isinstance(chain[0], PlusNeeds)

    def fit(
        self,
        settings: ReinforcedPlusSettings,
        train: PackedStudies,
        val: PackedStudies,
        inputs: Inputs,
    ) -> Model:
        from cxrgen.methods.plus.policy_gradient import train_reinforced

        return train_reinforced(settings, train, val, inputs)
