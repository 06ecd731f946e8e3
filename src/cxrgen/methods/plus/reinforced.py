"""`arl-plus` as a method. See docs/arl-plus.md."""

from collections.abc import Sequence

from cxrgen.methods.interface import Inputs, Model, Needs
from cxrgen.methods.plus.settings import ReinforcedPlusSettings
from cxrgen.methods.plus.supervised import RULES, PlusMethod, PlusNeeds
from cxrgen.training.packed import PackedStudies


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
